"""Takes RDF files into a collection.

A file is first stored whole, or not at all. The graph then loads it, and its items are read from
the graph, since Odeuropa describes a book in one file and its passages in another.
"""

import gzip
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, cast

from filelock import FileLock
from pyoxigraph import NamedNode, Quad, RdfFormat, Store, Triple, serialize

from smellkg.errors import SmellKGError
from smellkg.graph.terms import below
from smellkg.imports.statements import read_triples
from smellkg.imports.works import Works
from smellkg.namespaces import PREFIXES
from smellkg.progress import progress
from smellkg.records import Description
from smellkg.sources import Source
from smellkg.storage.database import Origin
from smellkg.storage.files import content_digest, record_digest

if TYPE_CHECKING:
    from smellkg.collection import Collection

ORIGIN = "imported:"  # followed by the item's IRI
ITEMS_AT_ONCE = 500

# Not every SKOS concept is a smell: Odeuropa's also hold emotions and intensities.
_NEW_CONCEPTS = """CONSTRUCT { ?concept ?property ?value } WHERE {
  { SELECT DISTINCT ?concept { GRAPH $imported {
    ?concept a skos:Concept ; skos:prefLabel []
    FILTER EXISTS {
      { ?concept skg:depiction [] } UNION
      { [] od:F3_had_source | od:F4_had_carrier | od:F5_involved_gesture | od:F6_evoked
        | crm:P138_represents | skg:mentions | sosa:isSampleOf ?concept } } } } }
  GRAPH $imported { ?concept ?property ?value } }"""


class Importer:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._database = collection, collection.database
        self._base_url = collection.base_url
        self._imported = below(self._base_url, "graph", "imported")

    def store(self, source: Source) -> bool:
        """Keep the file's statements, in place of an earlier version's. False if unchanged."""
        database, files, digest = (
            self._database,
            self._collection.files,
            content_digest(source.path),
        )
        statement = "SELECT file FROM imports WHERE origin = ? AND digest = ?"
        if (held := database.value(statement, source.origin, digest)) and files.is_intact(held):
            return False
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "quads")
            with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
                triples = read_triples(source, digest, self._base_url)
                serialize(self._quads(triples, source), cast(IO[bytes], packed), RdfFormat.N_QUADS)
            kept = content_digest(path)
            with database.transaction(writing=True):
                files.keep(path, kept)
                statement = "INSERT OR REPLACE INTO imports VALUES (?, ?, ?, FALSE)"
                database.execute(statement, source.origin, digest, kept)
        return True

    def read_items(self) -> None:
        """Make the imported items those that the graph now describes."""
        collection, database = self._collection, self._database
        with FileLock(collection.folder / "imports.lock"):
            files = database.imported_files()
            self._adopt_concepts()
            statement = "SELECT origin, fingerprint FROM items WHERE origin GLOB ?"
            earlier = dict(database.execute(statement, f"{ORIGIN}*"))
            works = Works(self._store(), collection.vocabulary, self._base_url)
            found = filter(None, progress(works, "Reading RDF", "work", len(works.kinds)))
            while batch := list(islice(found, ITEMS_AT_ONCE)):
                with database.transaction(writing=True):
                    for each in batch:
                        name, digest = f"{ORIGIN}{each.item.imported_from}", record_digest(each)
                        if earlier.pop(name, None) != digest:
                            database.replace(Origin(name, digest, Description()), [each])
            with database.transaction(writing=True):
                for name in earlier:
                    database.replace(Origin(name, "", Description()), [])
                for file in files:
                    database.execute("UPDATE imports SET is_read = TRUE WHERE file = ?", file)
                if files == database.imported_files():
                    database.execute("DELETE FROM settings WHERE name = 'imports removed'")

    def _adopt_concepts(self) -> None:
        query = _NEW_CONCEPTS.replace("$imported", str(self._imported))
        known = self._collection.vocabulary
        found: Iterable[Triple] = self._store().query(query, prefixes=PREFIXES)  # type: ignore[assignment]
        if new := [triple for triple in found if str(triple.subject)[1:-1] not in known]:
            self._collection.keep_concepts(sorted(new, key=str))

    def _store(self) -> Store:
        return Store.read_only(str(self._collection.graph.snapshot()))

    def _quads(self, triples: Iterable[Triple], source: Source) -> Iterator[Quad]:
        """What an export of this very collection repeats is left out, or joins its twin."""
        own = f"<{self._base_url}"
        shared = below(self._base_url, "graph", "shared")
        for triple in triples:
            subject, graph = triple.subject, self._imported
            if (iri := str(subject)).startswith(own):
                kind, _, rest = iri.removeprefix(own).removesuffix(">").partition("/")
                if kind in ("model", "sensor", "property"):
                    graph = shared
                elif kind == "item" and self._is_held(triple, rest, source):
                    continue
            yield Quad(subject, triple.predicate, triple.object, graph)

    def _is_held(self, triple: Triple, path: str, source: Source) -> bool:
        item_id = path.replace("#", "/").partition("/")[0]
        if item_id not in self._own_items:
            return False
        graph: NamedNode = below(self._base_url, "graph", item_id)
        if Quad(triple.subject, triple.predicate, triple.object, graph) not in self._before:
            raise SmellKGError(
                f"{source.location}: describes the item {item_id} otherwise than this collection "
                "does. Import it into a collection with another base URL, or remove that item."
            )
        return True

    @cached_property
    def _own_items(self) -> set[str]:
        return set(
            self._database.column("SELECT id FROM items WHERE origin NOT GLOB ?", f"{ORIGIN}*")
        )

    @cached_property
    def _before(self) -> Store:
        return self._store()
