"""What analysing a file gives. It needs no collection, so it can be done on another machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from detectors.pictures.opening import preview
from smellkg.analysis import Analyst
from smellkg.pictures.viewer import Viewed
from smellkg.records import Description, Finding, Problem
from smellkg.sources import Source
from smellkg.texts.documents import ReadFile, read_files

PREVIEW_SIZE = 1200


@dataclass(frozen=True)
class Work:
    """A picture, a document, or a row of a table of texts."""

    description: Description
    findings: Sequence[Finding]
    row: str | None = None
    text: str | None = None
    embedding: tuple[str, bytes] | None = None  # its encoder, and the vector


@dataclass(frozen=True)
class Outcome:
    origin: str
    works: list[Work]
    problems: list[Problem] = field(default_factory=list)  # of the rows that could not be read
    preview: bytes | None = None


def analyse(sources: Sequence[Source], analyst: Analyst) -> Iterator[Outcome | Problem]:
    """One result for each text and picture."""
    if texts := [source for source in sources if source.kind == "text"]:
        for read in read_files(texts, analyst):
            yield read if isinstance(read, Problem) else _of_text(read)
    if pictures := [source for source in sources if source.kind == "picture"]:
        encoder = analyst.viewer.encoder.name
        for viewed in analyst.viewer.view_files(pictures):
            yield viewed if isinstance(viewed, Problem) else _of_picture(viewed, encoder)


def _of_text(read: ReadFile) -> Outcome:
    works = [
        Work(
            replace(each.document.description, language=each.language),
            each.passages,
            each.document.part,
            each.document.text,
        )
        for each in read.documents
        if not each.problem and each.document.text.strip()
    ]
    return Outcome(read.source.origin, works, [e.problem for e in read.documents if e.problem])


def _of_picture(viewed: Viewed, encoder: str) -> Outcome:
    embedding = encoder, viewed.embedding.astype("<f2").tobytes()
    work = Work(viewed.source.description, [viewed.picture], embedding=embedding)
    return Outcome(viewed.source.origin, [work], preview=preview(viewed.image, PREVIEW_SIZE))
