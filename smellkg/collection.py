"""A collection: a folder of added files, what was found in them, and the graph."""

import hmac
import shutil
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from filelock import FileLock
from pyoxigraph import NamedNode, RdfFormat, serialize

from smellkg.analysis import Analyst, Models
from smellkg.curation.corrections import Corrections
from smellkg.curation.lists import Lists
from smellkg.errors import SmellKGError
from smellkg.graph import queries
from smellkg.graph.guarded import Answer, Limits, Request, answer_within
from smellkg.graph.mirror import Mirror
from smellkg.graph.store import Graph
from smellkg.namespaces import DEFAULT_BASE_URL, PREFIXES
from smellkg.records import Description, Finding, Item, Observation, Problem
from smellkg.related import Link, load_learnt, related
from smellkg.search.results import Order, Page, Results
from smellkg.storage import removing
from smellkg.storage.database import Database
from smellkg.storage.files import Files, written_whole
from smellkg.storage.folder import (
    CONCEPTS,
    DATABASE,
    FILES,
    LOCK,
    SETTINGS,
    VOCABULARY_FILES,
    concept_files,
    initialise,
    read_base_url,
)
from smellkg.vocabulary import Vocabulary, load_vocabulary
from smellkg.vocabulary.files import read_skos

if TYPE_CHECKING:
    from detectors.text.meaning import SentenceEncoder
    from smellkg.adding import Report
    from smellkg.curation.publishing import Selection
    from smellkg.curation.training_data import Written
    from smellkg.search.searcher import Searcher
    from smellkg.sources import Source

MOST_RELATED = 8
MIN_RELATED = 0.3  # below it, two smells share no more than a large group, such as drinks

Filters = Mapping[str, str] | None


class Collection:
    """Opens an existing collection. Several threads and processes may use one at the same time."""

    def __init__(self, folder: Path | str, models: Models | None = None) -> None:
        self.folder, self._models = Path(folder), models
        try:
            self.base_url = read_base_url((self.folder / SETTINGS).read_bytes(), self.folder)
        except FileNotFoundError:
            raise SmellKGError(f"{folder} is not a collection; `smellkg add` makes one") from None
        self.database = Database(self.folder / DATABASE)
        self.files = Files(self.folder / FILES)
        self.lists = Lists(self.database)
        self._analyst: Analyst | None = None

    @classmethod
    def create(
        cls, folder: Path | str, models: Models | None = None, base_url: str | None = None
    ) -> Self:
        """Open the collection, making it first if need be. Its IRIs are under `base_url`."""
        folder, base = Path(folder), (base_url or DEFAULT_BASE_URL).rstrip("/") + "/"
        try:
            NamedNode(base)
        except ValueError as error:
            raise SmellKGError(f"{base_url} cannot be a base URL: {error}") from error
        if not (folder / SETTINGS).exists():
            initialise(folder, base)
        collection = cls(folder, models)
        if base_url and collection.base_url != base:
            raise SmellKGError(f"{folder} already has the base URL {collection.base_url}")
        return collection

    @classmethod
    def restore(cls, backup: Path | str, folder: Path | str, *, replace: bool = False) -> Self:
        """Make `folder` what the backup holds. A collection with items needs `replace`."""
        from smellkg.storage.backups import base_url_of, make_way, restore_backup

        collection = cls.create(folder, base_url=base_url_of(Path(backup)))
        with FileLock(collection.folder / LOCK):
            make_way(collection.folder, replace=replace)
            collection.mirror.disconnect_for_restore()
            restore_backup(collection.folder, collection.database, Path(backup))
        collection._catch_up()
        return collection

    @property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(*concept_files(self.folder))

    @property
    def analyst(self) -> Analyst:
        """The models, with this collection's concepts as they are now."""
        if self._analyst is None or self._analyst.vocabulary is not self.vocabulary:
            self._analyst = Analyst(self.vocabulary, self._models)
        return self._analyst

    @property
    def corrections(self) -> Corrections:
        # Others read a connected server directly, so it cannot wait for our next query.
        return Corrections(self.database, self.vocabulary, self.mirror.follow)

    @property
    def searcher(self) -> "Searcher":
        """Suggestions, a concept's portrait, its best evidence, and liking."""
        from smellkg.search.searcher import Searcher

        return Searcher(self.database, self.vocabulary)

    @property
    def graph(self) -> Graph:
        concepts, learnt = concept_files(self.folder), load_learnt(self.folder)
        folder = self.folder / "graph"
        return Graph(folder, self.database, self.files, self.base_url, concepts, learnt)

    @property
    def mirror(self) -> Mirror:
        """The copy of the graph on another SPARQL server, for an owner who connects one."""
        return Mirror(self)

    # Adding and removing

    def add(
        self,
        *locations: Path | str,
        metadata: Path | None = None,
        on_problem: Callable[[Problem], None] = lambda _: None,
        scheduler: str | None = None,
    ) -> "Report":
        """Analyse and store files, folders and URLs. What is already there is left as it is.

        `scheduler` is the address of a Dask cluster to analyse them on.
        """
        from smellkg.sources import gather

        return self.add_sources(gather(locations, metadata), on_problem, scheduler)

    def add_sources(
        self,
        sources: Iterable["Source | Problem"],
        on_problem: Callable[[Problem], None] = lambda _: None,
        scheduler: str | None = None,
        on_analysed: Callable[[], None] = lambda: None,
    ) -> "Report":
        from smellkg.adding import Adder

        report = Adder(self, on_problem).add(sources, scheduler, on_analysed)
        self._catch_up()
        return report

    def attach(self, observations: Iterable[tuple[Description, Observation]]) -> int:
        """Store predictions, and return how many were new or changed."""
        from smellkg.adding import attach

        changed = sum(attach(self.database, *each) for each in observations)
        self._catch_up()
        return changed

    def pseudonym(self, participant: str) -> str:
        """Keyed by a secret of this collection, so that trying names reveals nobody."""
        name = " ".join(participant.split()).casefold().encode()
        return (
            "P-" + hmac.digest(self.database.setting("secret").encode(), name, "sha256").hex()[:10]
        )

    def add_concepts(self, path: Path | str) -> int:
        """Add concepts from a table or a SKOS file, and return how many were new.

        Items that are already here are searched for them when they are next added.
        """
        from smellkg.vocabulary.own import merged, read_own_concepts

        before, own = len(self.vocabulary), self.folder / CONCEPTS
        triples = read_own_concepts(Path(path), self.vocabulary, self.base_url)
        with FileLock(self.folder / LOCK):
            kept = [quad.triple for quad in read_skos(own)] if own.exists() else []
            with written_whole(own) as file:
                serialize(merged(kept, triples), file, RdfFormat.TURTLE, prefixes=PREFIXES)
        return len(self.vocabulary) - before

    def embed(self, encoder: str | None = None) -> int:
        """Make passages searchable by meaning, and return how many were not yet. It resumes."""
        from smellkg.search.resemblance import embed_passages

        name = encoder or self.database.setting("sentence encoder")
        return embed_passages(self.database, _sentence_encoder(name))

    def remove(
        self, *names: Path | str, participants: Iterable[str] = (), purge: bool = False
    ) -> int:
        """Remove items by id, catalogue id, file, folder or URL, and participants' observations.

        `purge` also erases all that was ever removed or replaced from the collection's files.
        """
        pseudonyms = {name: self.pseudonym(name) for name in participants}
        with FileLock(self.folder / LOCK):
            removed = removing.remove(self.database, map(str, names), pseudonyms, purging=purge)
        self._catch_up_here()
        self.mirror.follow(must=True)
        return removed

    # Asking

    def items(self) -> list[Item]:
        return list(self.database.items())

    def item(self, item_id: str) -> tuple[Item, list[Finding]] | None:
        with self.database.transaction():
            item = self.database.item(item_id)
            return (item, [*self.database.findings(item).values()]) if item else None

    def text(self, item_id: str, start: int, end: int) -> str:
        """A stretch of a document. It is empty where only the passages are held."""
        statement = "SELECT text FROM texts WHERE item = ?"
        return str(self.database.value(statement, item_id) or "")[max(start, 0) : end]

    def search(
        self,
        query: str,
        filters: Filters = None,
        limit: int = 20,
        offset: int = 0,
        order: Order = "best",
        *,
        with_related: bool = False,
    ) -> Results:
        """`query` is words in any of the six languages, or a concept's IRI."""
        links = self.related if with_related else lambda _: []
        return self.searcher.search(query, filters or {}, Page(limit, offset, order), links)

    def passages_like(
        self,
        text: str,
        filters: Filters = None,
        limit: int = 20,
        offset: int = 0,
        order: Order = "best",
    ) -> Results:
        """The passages that come nearest to `text` in meaning, of those that have been embedded."""
        if not (name := self.database.setting("sentence encoder")):
            raise SmellKGError("no passage can be found by meaning until `smellkg embed` has run")
        [vector] = _sentence_encoder(name).embed([text])
        return self.searcher.by_meaning(vector, filters or {}, Page(limit, offset, order))

    def pictures_like(
        self,
        example: Path | str,
        filters: Filters = None,
        limit: int = 20,
        offset: int = 0,
        order: Order = "best",
    ) -> Results:
        """The pictures that look most like a picture file, or like a description given as text."""
        from detectors.pictures.opening import open_picture
        from detectors.pictures.patches import WHOLE

        encoder = self.analyst.viewer.encoder
        if isinstance(example, Path):
            [vector] = encoder.embed_regions(open_picture(example).image, [WHOLE])
        else:
            [vector] = encoder.embed_phrases([example])
        page = Page(limit, offset, order)
        return self.searcher.by_look(encoder.name, vector, filters or {}, page)

    def related(self, iri: str) -> list[Link]:
        """The smells most like a concept's, by the vocabulary and by what `musti fit` learnt."""
        links = related(self.vocabulary, load_learnt(self.folder), iri)[:MOST_RELATED]
        return [link for link in links if link.weight >= MIN_RELATED or link.basis == "learnt"]

    def sparql(
        self,
        query: str,
        formats: queries.Formats | None = None,
        limits: Limits | None = None,
        dataset: queries.Dataset | None = None,
        *,
        here: bool = False,
    ) -> Answer:
        """The answer, by default as SPARQL JSON or Turtle, and within the default limits.

        A connected server is asked, unless `here` is set or its answer could differ from ours.
        """
        formats, server = formats or queries.Formats(), None if here else self.mirror.server
        with self.graph.reading() as snapshot:
            request = Request(snapshot.resolve(), query, formats, dataset, server)
            return answer_within(limits or Limits(), request)

    # Copies

    def export(self, output: IO[bytes], syntax: str = "turtle") -> None:
        with self.graph.reading() as snapshot:
            queries.export(snapshot, syntax, output)

    def public_copy(self, folder: Path | str, selection: "Selection") -> "Collection":
        """A new collection of the selected findings, to export or to serve."""
        from smellkg.curation.publishing import copy_selected

        if Path(folder).exists() and any(Path(folder).iterdir()):
            raise SmellKGError(f"{folder} is not empty; give the copy a folder of its own")
        copy = Collection.create(folder, base_url=self.base_url)
        try:
            for path in filter(Path.exists, (self.folder / name for name in VOCABULARY_FILES)):
                shutil.copyfile(path, copy.folder / path.name)
            copy_selected(self, copy, selection)
        except BaseException:
            copy.database.connection.close()
            shutil.rmtree(copy.folder)
            raise
        return copy

    def write_training_data(self, folder: Path | str) -> "Written":
        from smellkg.curation.training_data import write_training_data

        return write_training_data(self.database, self.files, self.vocabulary, Path(folder))

    def backup(self, archive: Path | str) -> None:
        from smellkg.storage.backups import write_backup

        with FileLock(self.folder / LOCK):
            write_backup(self.folder, self.database, Path(archive))

    # Upkeep

    def check(self) -> list[str]:
        """What is wrong with the collection: nothing, if it is sound."""
        from smellkg.storage.checking import faults

        return list(faults(self.database, self.files, self.graph))

    def reindex(self) -> None:
        """Rebuild the search tables and the graph from the items."""
        self.database.reindex()
        self._catch_up()

    def _catch_up(self) -> None:
        """Finish what follows from a change, or from one that was interrupted."""
        self._catch_up_here()
        self.mirror.follow()

    def _catch_up_here(self) -> None:
        if self.database.has_unread_imports(self.vocabulary.version):
            from smellkg.imports.importer import Importer

            Importer(self).read_items()
        if self.database.setting(removing.UNFINISHED):
            with FileLock(self.folder / LOCK):
                removing.finish(self.database, self.files, self.graph)
        self.graph.snapshot()


@lru_cache(maxsize=1)
def _sentence_encoder(name: str | None) -> "SentenceEncoder":
    from detectors.text.meaning import MINILM, SentenceEncoder

    return SentenceEncoder(name or MINILM)
