"""Reads many files, several at a time, so that short ones still fill the tagger's batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from smellkg.analysis import Analyst
from smellkg.errors import USER_ERRORS, one_line
from smellkg.records import Passage, Problem
from smellkg.sources import Document, Source, read_documents
from smellkg.texts.languages import UnsupportedLanguageError, language_of
from smellkg.texts.reader import Text

CHARACTERS_AT_ONCE = 200_000


@dataclass
class ReadDocument:
    document: Document
    language: str
    problem: Problem | None = None  # then it has no passages
    passages: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class ReadFile:
    source: Source
    documents: list[ReadDocument]


def read_files(
    sources: Iterable[Source], analyst: Analyst, language: str | None = None
) -> Iterator[ReadFile | Problem]:
    """One result for each file. `language` is for the documents that do not give their own."""
    waiting: list[ReadFile] = []
    characters = 0
    for source in sources:
        try:
            documents = read_documents(source, keep_faulty=True)
        except USER_ERRORS as error:
            yield Problem(one_line(error))
            continue
        waiting.append(
            ReadFile(source, [_with_language(source, each, language) for each in documents])
        )
        characters += sum(len(document.text) for document in documents)
        if characters >= CHARACTERS_AT_ONCE:
            yield from _read(waiting, analyst)
            waiting, characters = [], 0
    yield from _read(waiting, analyst)


def _with_language(source: Source, document: Document, default: str | None) -> ReadDocument:
    given = document.description.language or default
    if document.fault:
        problem = Problem(f"{source.location}: {document.fault}")
        return ReadDocument(document, given or "und", problem)
    try:
        return ReadDocument(document, language_of(document.text, given))
    except UnsupportedLanguageError as error:
        where = f"{source.location}, row {document.part}" if document.part else source.location
        return ReadDocument(document, error.language, Problem(f"{where}: {error}"))


def _read(files: list[ReadFile], analyst: Analyst) -> list[ReadFile]:
    readable = [each for file in files for each in file.documents if not each.problem]
    texts = [Text(each.document.text, each.language, each.document.pages) for each in readable]
    for each, passages in zip(readable, analyst.reader.read(texts), strict=True):
        each.passages = passages
    return files
