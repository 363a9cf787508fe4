"""A collection: a folder of added files, what was found in them, and the graph."""

import io
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from filelock import FileLock
from pyoxigraph import NamedNode, RdfFormat, serialize

from smellkg.analysis import Analyst, Models
from smellkg.database import Database
from smellkg.errors import SmellKGError
from smellkg.files import Files, written_whole
from smellkg.graph import queries
from smellkg.graph.guarded import Answer, Limits, answer_within
from smellkg.graph.store import Graph
from smellkg.namespaces import PREFIXES
from smellkg.records import Description, Finding, Item, Observation, Problem
from smellkg.related import Link, load_learnt, related
from smellkg.search import Results, evidence_counts, search
from smellkg.vocabulary import Vocabulary, load_vocabulary
from smellkg.vocabulary.files import read_skos

if TYPE_CHECKING:
    from smellkg.adding import Report
    from smellkg.sources import Source

FORMAT = 1
MOST_RELATED = 8
MIN_RELATED = 0.3  # below it, two smells share no more than a large group, such as drinks
LOCK = "collection.lock"
SETTINGS = "collection.json"
DEFAULT_BASE_URL = "http://localhost:8000/"


class Collection:
    """Opens an existing collection. Several threads and processes may use one at the same time."""

    def __init__(self, folder: Path | str, models: Models | None = None) -> None:
        self.folder, self._models = Path(folder), models
        try:
            settings = json.loads((self.folder / SETTINGS).read_bytes())
            if settings["format"] > FORMAT:
                raise SmellKGError(f"{folder} was made by a newer SmellKG; upgrade to open it")
            self.base_url: str = settings["base_url"]
        except FileNotFoundError:
            raise SmellKGError(f"{folder} is not a collection; `smellkg add` makes one") from None
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise SmellKGError(f"{self.folder / SETTINGS} is damaged: {error}") from error
        self.database = Database(self.folder / "collection.sqlite")
        self.files = Files(self.folder / "files")
        self._own_concepts = self.folder / "concepts.ttl"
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
            _initialise(folder, base)
        collection = cls(folder, models)
        if base_url and collection.base_url != base:
            raise SmellKGError(f"{folder} already has the base URL {collection.base_url}")
        return collection

    @property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(*self._concept_files)

    @property
    def analyst(self) -> Analyst:
        """The models, with this collection's concepts as they are now."""
        if self._analyst is None or self._analyst.vocabulary is not self.vocabulary:
            self._analyst = Analyst(self.vocabulary, self._models)
        return self._analyst

    def add(
        self,
        *locations: Path | str,
        metadata: Path | None = None,
        on_problem: Callable[[Problem], None] = lambda _: None,
    ) -> "Report":
        """Analyse and store files, folders and URLs. What is already there is left as it is."""
        from smellkg.sources import gather

        return self.add_sources(gather(locations, metadata), on_problem)

    def add_sources(
        self,
        sources: Iterable["Source | Problem"],
        on_problem: Callable[[Problem], None] = lambda _: None,
    ) -> "Report":
        from smellkg.adding import Adder

        report = Adder(self.database, self.files, self.analyst, on_problem).add(sources)
        self.graph.snapshot()
        return report

    def attach(self, observations: Iterable[tuple[Description, Observation]]) -> int:
        """Store predictions, and return how many were new or changed."""
        from smellkg.adding import attach

        changed = sum(attach(self.database, *each) for each in observations)
        self.graph.snapshot()
        return changed

    def add_concepts(self, path: Path | str) -> int:
        """Add concepts from a table or a SKOS file, and return how many were new.

        Items that are already here are searched for them when they are next added.
        """
        from smellkg.vocabulary.own import merged, read_own_concepts

        before = len(self.vocabulary)
        triples = read_own_concepts(Path(path), self.vocabulary, self.base_url)
        with FileLock(self.folder / LOCK):
            kept = [quad.triple for file in self._concept_files for quad in read_skos(file)]
            with written_whole(self._own_concepts) as file:
                serialize(merged(kept, triples), file, RdfFormat.TURTLE, prefixes=PREFIXES)
        return len(self.vocabulary) - before

    def remove(self, *names: Path | str) -> int:
        """Remove items by id, catalogue id, file, folder or URL, and return how many there were."""
        ids = []
        for name in names:
            if not (found := self.database.ids_of(str(name))):
                raise SmellKGError(f"{name}: no item has this id or comes from here")
            ids += found
        self.database.remove(ids)
        self.graph.snapshot()
        return len(set(ids))

    def items(self) -> list[Item]:
        return self.database.items()

    def item(self, item_id: str) -> tuple[Item, list[Finding]] | None:
        with self.database.transaction():
            item = self.database.item(item_id)
            return (item, self.database.findings(item_id)) if item else None

    def search(
        self,
        query: str,
        filters: Mapping[str, str] | None = None,
        limit: int = 20,
        offset: int = 0,
        *,
        with_related: bool = False,
    ) -> Results:
        """`query` is words in any of the six languages, or a concept's IRI."""
        links = self.related if with_related else lambda _: []
        return search(self.database, self.vocabulary, links, query, filters or {}, limit, offset)

    def related(self, iri: str) -> list[Link]:
        """The smells most like a concept's, by the vocabulary and by what `musti fit` learnt."""
        links = related(self.vocabulary, load_learnt(self.folder), iri)[:MOST_RELATED]
        return [link for link in links if link.weight >= MIN_RELATED or link.basis == "learnt"]

    def pictures_like(self, example: Path | str, limit: int = 20, offset: int = 0) -> Results:
        """The pictures that look most like a picture file, or like a description given as text."""
        from detectors.pictures.opening import open_picture
        from detectors.pictures.recogniser import WHOLE
        from smellkg.resemblance import nearest_pictures

        encoder = self.analyst.viewer.encoder
        if isinstance(example, Path):
            [vector] = encoder.embed_regions(open_picture(example).image, [WHOLE])
        else:
            [vector] = encoder.embed_phrases([example])
        return nearest_pictures(self.database, encoder.name, vector, limit, offset)

    def evidence_counts(self) -> dict[str, dict[str, int]]:
        """For each concept's IRI, how many findings of each kind do more than mention it."""
        return evidence_counts(self.database)

    def sparql(
        self, query: str, formats: queries.Formats | None = None, limits: Limits | None = None
    ) -> Answer:
        """The answer, by default as SPARQL JSON or Turtle. Give `limits` for a stranger's query."""
        formats = formats or queries.Formats()
        if limits:
            return answer_within(limits, self.graph.snapshot(), query, formats)
        content = io.BytesIO()
        return Answer(
            queries.answer(self.graph.snapshot(), query, formats, content), content.getvalue()
        )

    def export(self, output: IO[bytes], syntax: str = "turtle") -> None:
        queries.export(self.graph.snapshot(), syntax, output)

    def check(self) -> list[str]:
        """What is wrong with the collection: nothing, if it is sound."""
        from smellkg.checking import faults

        return list(faults(self.database, self.files, self.graph))

    def reindex(self) -> None:
        """Rebuild the search tables and the graph from the items."""
        self.database.reindex()
        self.graph.rebuild()

    @property
    def graph(self) -> Graph:
        concepts, learnt = self._concept_files, load_learnt(self.folder)
        return Graph(self.folder / "graph", self.database, self.base_url, concepts, learnt)

    @property
    def _concept_files(self) -> list[Path]:
        return [self._own_concepts] if self._own_concepts.exists() else []


def _initialise(folder: Path, base_url: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ours = ("collection.", ".")
    if any(not path.name.startswith(ours) for path in folder.iterdir()):
        if (folder / SETTINGS).exists():
            return  # another process has just made it
        raise SmellKGError(f"{folder} holds other files; a collection needs a folder of its own")
    with FileLock(folder / LOCK):
        if not (folder / SETTINGS).exists():
            Database(folder / "collection.sqlite").create()
            with written_whole(folder / SETTINGS) as file:
                file.write(json.dumps({"format": FORMAT, "base_url": base_url}).encode())
