"""Analyses files and stores them, each in one transaction. A bad file spoils only itself."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import msgspec
from tqdm import tqdm

from smellkg.analysis import Analyst
from smellkg.database import Analysed, Database, Origin
from smellkg.errors import one_line
from smellkg.files import Files, content_digest, written_whole
from smellkg.pictures.viewer import Viewed
from smellkg.records import Description, Item, Model, Observation, Problem
from smellkg.sources import Source
from smellkg.texts.documents import ReadFile, read_files

PREVIEW_SIZE = 1200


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
    def __init__(
        self, database: Database, files: Files, analyst: Analyst, tell: Callable[[Problem], None]
    ) -> None:
        self.database, self.files, self.analyst, self.tell = database, files, analyst, tell
        self.report = Report()
        self._digests: dict[str, str] = {}

    def add(self, inputs: Iterable[Source | Problem]) -> Report:
        new = list(self._new(inputs))
        texts = [source for source in new if source.kind == "text"]
        pictures = [source for source in new if source.kind == "picture"]
        with tqdm(
            total=len(new), desc="Adding", unit="file", delay=1, leave=False, disable=None
        ) as bar:
            for read in read_files(texts, self.analyst) if texts else ():
                if isinstance(read, Problem):
                    self._note(read)
                else:
                    whole = not any(each.problem for each in read.documents)
                    self._store(read.source, list(self._documents(read)), whole=whole)
                bar.update()
            for viewed in self.analyst.viewer.view_files(pictures) if pictures else ():
                if isinstance(viewed, Problem):
                    self._note(viewed)
                else:
                    self._store(viewed.source, [self._picture(viewed)])
                bar.update()
        return self.report

    def _new(self, inputs: Iterable[Source | Problem]) -> Iterator[Source]:
        for source in inputs:
            if isinstance(source, Problem):
                self._note(source)
                continue
            try:
                digest = self._digests[source.origin] = content_digest(source.path)
            except OSError as error:
                self._note(Problem(one_line(error)))
                continue
            if source.description == Description():  # no catalogue this time: keep the last one's
                source = replace(source, description=self.database.catalogued(source.origin))
            held = self.database.holds(source.origin, self._fingerprint(source))
            if held and self.files.is_intact(digest):
                self.report.unchanged += 1
            else:
                yield source

    def _documents(self, read: ReadFile) -> Iterator[Analysed]:
        for each in read.documents:
            if each.problem:
                self._note(each.problem)
            elif each.document.text.strip():
                description = replace(each.document.description, language=each.language)
                item = self._item(read.source, description, each.document.part)
                yield Analysed(item, each.passages, text=each.document.text)

    def _picture(self, viewed: Viewed) -> Analysed:
        source = viewed.source
        viewed.image.thumbnail((PREVIEW_SIZE, PREVIEW_SIZE))
        with written_whole(self.files.preview(self._digests[source.origin])) as file:
            viewed.image.save(file, "JPEG", quality=85, comment=b"")
        embedding = self.analyst.viewer.encoder.name, viewed.embedding.astype("<f2").tobytes()
        return Analysed(self._item(source, source.description), [viewed.picture], None, embedding)

    def _item(self, source: Source, description: Description, part: str | None = None) -> Item:
        identity = [source.kind, source.description.catalogue_id or source.origin, part]
        file, models = self._digests[source.origin], self._models(source)
        return Item(_digest(identity), source.kind, source.name, description, file, models, part)

    def _store(self, source: Source, analysed: list[Analysed], *, whole: bool = True) -> None:
        """A file that is not `whole` is read again next time, and its faults told again."""
        if rival := next(filter(None, (self._rival(source, each.item) for each in analysed)), None):
            self._note(
                Problem(
                    f"{source.location}: its id, {source.description.catalogue_id}, belongs to "
                    f"{rival}. Give it another, or remove that item first."
                )
            )
        elif analysed:
            self.files.keep(source.path, self._digests[source.origin])
            fingerprint = self._fingerprint(source) if whole else ""
            self.database.replace(Origin(source.origin, fingerprint, source.description), analysed)
            self.report.added += 1
        elif whole:
            self._note(Problem(f"{source.location}: holds no text"))

    def _rival(self, source: Source, item: Item) -> str | None:
        """Another file under this catalogue id: two catalogues may both count from 1."""
        held = self.database.item(item.id)
        if held is None or held.file == item.file:  # then it has at most been moved
            return None
        [origin] = self.database.column("SELECT origin FROM items WHERE id = ?", item.id)
        return None if origin == source.origin else str(origin)

    def _models(self, source: Source) -> tuple[Model, ...]:
        return self.analyst.text_models if source.kind == "text" else self.analyst.picture_models

    def _fingerprint(self, source: Source) -> str:
        return _digest([self._digests[source.origin], source.description, self._models(source)])

    def _note(self, problem: Problem) -> None:
        self.report.problems.append(problem)
        self.tell(problem)


def attach(database: Database, description: Description, observation: Observation) -> bool:
    """Store a prediction in place of any earlier one of its recording. False if nothing changed."""
    item_id = _digest(["observation", observation.recording, observation.observed])
    fingerprint = _digest([description, observation])
    if database.holds(item_id, fingerprint):
        return False
    item = Item(item_id, "observation", description.title or observation.instrument, description)
    database.replace(Origin(item_id, fingerprint, description), [Analysed(item, [observation])])
    return True


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:20]
