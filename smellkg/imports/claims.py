"""Keeps apart what different collections say of one IRI.

Collections that kept the default base URL, and catalogues that both count from 1, give different
works the same IRIs. Merged, a private text could take on a public one's rights.
"""

import re
import zlib
from collections import Counter
from functools import cached_property

from pyoxigraph import Quad, Store, Triple

from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, RDFS, below
from smellkg.namespaces import DEFAULT_BASE_URL, PREFIXES
from smellkg.sources import Source
from smellkg.storage.database import IMPORTED, Database

_WRITTEN_BY_US = (
    *(PREFIXES[name] for name in ("crm", "dcterms", "ma", "oa", "od", "schema", "skg", "sosa")),
    *(RDF.type.value, RDF.value.value, RDFS.label.value),
)


class Claims:
    """What one file says of items under this collection's base URL, or under the default one."""

    def __init__(self, database: Database, store: Store, base_url: str, source: Source) -> None:
        self._database, self._store, self._source = database, store, source
        self._base_url, self.bases = base_url, (base_url, DEFAULT_BASE_URL)
        self._item = re.compile(rf"({'|'.join(map(re.escape, self.bases))})item/([\w-]+)")
        self._digests = Counter[str]()
        self._described: set[str] = set()

    def is_new(self, iri: str, triple: Triple) -> bool:
        """False for what the collection says itself. `iri` is the triple's subject."""
        if not (item := self._item.match(iri)):
            return True
        is_ours = triple.predicate.value.startswith(_WRITTEN_BY_US)
        if item[1] == self._base_url and item[2] in self._own_items:
            graph = below(self._base_url, "graph", item[2])
            if Quad(triple.subject, triple.predicate, triple.object, graph) in self._store:
                return False
            if is_ours:
                raise self._conflict(item[0], "this collection")
        elif is_ours:
            self._digests[item[0]] += zlib.crc32(str(triple).encode())
            if iri == item[0] and triple.predicate == RDF.type:
                self._described.add(iri)
        return True

    def record(self) -> None:
        """Call it in the transaction that stores the file."""
        for iri in self._described:
            statement = "SELECT origin FROM claims WHERE iri = ? AND digest != ?"
            if rival := self._database.value(statement, iri, self._digests[iri]):
                raise self._conflict(iri, rival)
            claim = iri, self._source.origin, self._digests[iri]
            self._database.execute("INSERT INTO claims VALUES (?, ?, ?)", *claim)

    def _conflict(self, iri: str, rival: str) -> SmellKGError:
        return SmellKGError(
            f"{self._source.location}: describes {iri} otherwise than {rival} does. "
            "Remove that first, or export from a collection with a base URL of its own."
        )

    @cached_property
    def _own_items(self) -> set[str]:
        statement = "SELECT id FROM items WHERE origin NOT GLOB ?"
        return set(self._database.column(statement, f"{IMPORTED}*"))
