"""Takes RDF files into a collection.

A file is first stored whole, or not at all. The graph then loads it, and its items are read from
the graph, since Odeuropa describes a book in one file and its passages in another.
"""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, cast

from filelock import FileLock
from pyoxigraph import NamedNode, Quad, RdfFormat, Store, Triple, serialize

from smellkg.errors import USER_ERRORS
from smellkg.graph.terms import below
from smellkg.imports import concepts
from smellkg.imports.claims import Claims
from smellkg.imports.statements import read_triples
from smellkg.imports.works import Works
from smellkg.progress import progress
from smellkg.records import Description
from smellkg.sources import Source
from smellkg.storage.database import IMPORTED, Origin
from smellkg.storage.files import content_digest, record_digest, written_whole
from smellkg.storage.folder import ADOPTED, CONCEPTS
from smellkg.vocabulary import load_vocabulary
from smellkg.vocabulary.files import read_skos

if TYPE_CHECKING:
    from smellkg.collection import Collection

ITEMS_AT_ONCE = 500


class Importer:
    def __init__(self, collection: "Collection") -> None:
        self._collection, self._database = collection, collection.database
        self._base_url = collection.base_url

    def store(self, sources: list[Source]) -> Iterator[bool | Exception]:
        """Keep each file's statements in place of an earlier version's; False if unchanged."""
        with self._collection.graph.reading() as snapshot:
            store = Store.read_only(str(snapshot))
            for source in progress(sources, "Checking RDF", "file"):
                try:
                    yield self._store(source, Claims(self._database, store, self._base_url, source))
                except USER_ERRORS as error:
                    yield error

    def read_items(self) -> None:
        """Make the imported items and concepts those that the files now describe."""
        collection, database = self._collection, self._database
        with FileLock(collection.folder / "imports.lock"):
            files, path = database.imported_files(), collection.folder / ADOPTED
            own = filter(Path.exists, [collection.folder / CONCEPTS])
            with collection.graph.reading() as snapshot:
                store = Store.read_only(str(snapshot))
                wanted = concepts.wanted_concepts(database, store, load_vocabulary(*own))
            adopted = [quad.triple for quad in read_skos(path)] if path.exists() else []
            # A concept goes only after the items that use it.
            unwanted = concepts.without(adopted, wanted)
            _keep(path, [*wanted, *unwanted])
            self._replace_items()
            _keep(path, [*wanted, *concepts.still_found(database, unwanted)])
            database.note_imports_read(files, collection.vocabulary.version)

    def _store(self, source: Source, claims: Claims) -> bool:
        database, files = self._database, self._collection.files
        digest = content_digest(source.path)
        statement = "SELECT file FROM imports WHERE origin = ? AND digest = ?"
        if (held := database.value(statement, source.origin, digest)) and files.is_intact(held):
            return False
        about_concepts: list[Triple] = []
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "quads")
            with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
                quads = self._quads(source, digest, claims, about_concepts)
                serialize(quads, cast(IO[bytes], packed), RdfFormat.N_QUADS)
            kept, stated = content_digest(path), "".join(f"{each} .\n" for each in about_concepts)
            with database.transaction(writing=True):
                statement = "INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?)"
                database.execute(statement, source.origin, digest, kept, stated)
                claims.record()
                files.keep(path, kept)
        return True

    def _quads(
        self, source: Source, digest: str, claims: Claims, about_concepts: list[Triple]
    ) -> Iterator[Quad]:
        """What the collection says itself is left out, or joins its twin in the shared graph."""
        imported, shared = (below(self._base_url, "graph", name) for name in ("imported", "shared"))
        apparatus = tuple(f"{self._base_url}{kind}/" for kind in ("model", "sensor", "property"))
        for triple in read_triples(source, digest, self._base_url):
            subject, graph = cast(NamedNode, triple.subject), imported
            if concepts.describes_a_concept(triple):
                about_concepts.append(triple)
            if (iri := subject.value).startswith(claims.bases):
                if not claims.is_new(iri, triple):
                    continue
                graph = shared if iri.startswith(apparatus) else imported
            yield Quad(subject, triple.predicate, triple.object, graph)

    def _replace_items(self) -> None:
        collection, database = self._collection, self._database
        statement = "SELECT origin, fingerprint FROM items WHERE origin GLOB ?"
        earlier = dict(database.execute(statement, f"{IMPORTED}*"))
        with collection.graph.reading() as snapshot:
            works = Works(Store.read_only(str(snapshot)), collection.vocabulary, self._base_url)
            found = filter(None, progress(works, "Reading RDF", "work", len(works.kinds)))
            while batch := list(islice(found, ITEMS_AT_ONCE)):
                with database.transaction(writing=True):
                    for each in batch:
                        name, digest = f"{IMPORTED}{each.item.imported_from}", record_digest(each)
                        held = database.item(each.item.id)
                        if earlier.pop(name, None) != digest and (not held or held.imported_from):
                            database.replace(Origin(name, digest, Description()), [each])
        with database.transaction(writing=True):
            for name in earlier:
                database.replace(Origin(name, "", Description()), [])


def _keep(path: Path, triples: list[Triple]) -> None:
    """The file is left alone if it holds them already, since a new vocabulary means a new graph."""
    content = "".join(sorted(f"{triple} .\n" for triple in triples)).encode()
    if not content:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != content:
        with written_whole(path) as file:
            file.write(content)
