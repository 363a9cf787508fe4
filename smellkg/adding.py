"""Stores analysed files, each in one transaction. A bad file spoils only itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from smellkg.errors import one_line
from smellkg.progress import progress
from smellkg.records import Description, Item, Kind, Observation, Problem
from smellkg.sources import Source
from smellkg.storage.database import Analysed, Database, Origin
from smellkg.storage.files import content_digest, record_digest, written_whole

if TYPE_CHECKING:
    from smellkg.collection import Collection
    from smellkg.outcomes import Outcome, Work


@dataclass
class Report:
    """How many files were added or already there, and what was passed over."""

    added: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return sum(problem.failed for problem in self.problems)


class Adder:
    def __init__(self, collection: "Collection", tell: Callable[[Problem], None]) -> None:
        self.collection, self.tell = collection, tell
        self.database, self.files = collection.database, collection.files
        self.analyst = collection.analyst
        self.report = Report()
        self._digests: dict[str, str] = {}

    def add(
        self, inputs: Iterable[Source | Problem], scheduler: str | None, step: Callable[[], None]
    ) -> Report:
        new: dict[str, Source] = {}
        rdf: list[Source] = []
        for each in inputs:
            if isinstance(each, Problem):
                self._note(each)
            elif each.kind == "rdf":
                rdf.append(each)
            elif source := self._if_new(each):
                new[source.origin] = source
        outcomes = self._analyse([*new.values()], scheduler) if new else ()
        for outcome in progress(outcomes, "Adding", "file", len(new)):
            if isinstance(outcome, Problem):
                self._note(outcome)
            else:
                self._store(new[outcome.origin], outcome)
            step()
        if rdf:
            self._import(rdf)
        return self.report

    def _if_new(self, source: Source) -> Source | None:
        try:
            digest = self._digests[source.origin] = content_digest(source.path)
        except OSError as error:
            self._note(Problem(one_line(error)))
            return None
        if source.description == Description():  # no catalogue this time: keep the last one's
            source = replace(source, description=self.database.catalogued(source.origin))
        held = self.database.holds(source.origin, self._fingerprint(source))
        if held and self.files.is_intact(digest):
            self.report.unchanged += 1
            return None
        return source

    def _analyse(
        self, sources: list[Source], scheduler: str | None
    ) -> Iterator["Outcome | Problem"]:
        if scheduler:
            from smellkg.cluster import analyse_on

            return analyse_on(scheduler, sources, self.analyst)
        from smellkg.outcomes import analyse

        return analyse(sources, self.analyst)

    def _import(self, sources: list[Source]) -> None:
        from smellkg.imports.importer import Importer

        for stored in Importer(self.collection).store(sources):
            if isinstance(stored, Exception):
                self._note(Problem(one_line(stored)))
            else:
                self.report.added += stored
                self.report.unchanged += not stored

    def _store(self, source: Source, outcome: "Outcome") -> None:
        """A file with problems is read again next time, so that they are told again."""
        for problem in outcome.problems:
            self._note(problem)
        analysed = [self._analysed(source, work) for work in outcome.works]
        if not analysed:
            if not outcome.problems:
                self._note(Problem(f"{source.location}: holds no text"))
            return
        digest = self._digests[source.origin]
        fingerprint = "" if outcome.problems else self._fingerprint(source)
        with self.database.transaction(writing=True):  # so that no purge comes between the steps
            if rival := next(filter(None, (self._rival(source, e.item) for e in analysed)), None):
                cause = (
                    f"its id, {source.description.catalogue_id or 'its path'}, belongs to {rival}"
                )
                advice = "Give it another, or remove that first."
                self._note(Problem(f"{source.location}: {cause}. {advice}"))
                return
            if not self.files.keep(source.path, digest):
                self._note(Problem(f"{source.location}: changed while it was read; add it again"))
                return
            if outcome.preview:
                with written_whole(self.files.preview(digest)) as file:
                    file.write(outcome.preview)
            self.database.replace(Origin(source.origin, fingerprint, source.description), analysed)
        self.report.added += 1

    def _analysed(self, source: Source, work: "Work") -> Analysed:
        kind: Kind = "text" if source.kind == "text" else "picture"
        item_id = record_digest([kind, source.description.catalogue_id or source.origin, work.row])
        file, models = self._digests[source.origin], self.analyst.models_for(source.kind)
        item = Item(item_id, kind, source.name, work.description, file, models, work.row)
        return Analysed(item, work.findings, work.text, work.embedding)

    def _rival(self, source: Source, item: Item) -> str | None:
        """Another file under this catalogue id: two catalogues may both count from 1."""
        if imported := self.database.import_describing(f"{self.collection.base_url}item/{item.id}"):
            return imported
        held = self.database.item(item.id)
        if held is None or held.file == item.file:  # then it has at most been moved
            return None
        origin: str = self.database.value("SELECT origin FROM items WHERE id = ?", item.id)
        return None if origin == source.origin else origin

    def _fingerprint(self, source: Source) -> str:
        digest = self._digests[source.origin]
        return record_digest([digest, source.description, self.analyst.models_for(source.kind)])

    def _note(self, problem: Problem) -> None:
        self.report.problems.append(problem)
        self.tell(problem)


def observation_id(observation: Observation) -> str:
    return record_digest(["observation", observation.recording, observation.observed])


def attach(database: Database, description: Description, observation: Observation) -> bool:
    """Store a prediction in place of any earlier one of its recording. False if nothing changed."""
    item_id = observation_id(observation)
    fingerprint, held = record_digest([description, observation]), database.item(item_id)
    if database.holds(item_id, fingerprint) or (held and held.is_in_imported_rdf):
        return False
    item = Item(item_id, "observation", description.title or observation.instrument, description)
    database.replace(Origin(item_id, fingerprint, description), [Analysed(item, [observation])])
    return True
