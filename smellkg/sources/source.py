"""A file that is ready to be read, and a text that was read from one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal, Self

from sensing.tables import SPREADSHEET_SUFFIXES
from smellkg.errors import SmellKGError
from smellkg.records import Description

SourceKind = Literal["text", "picture", "rdf"]

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp"})
PLAIN_SUFFIXES = frozenset({".txt", ".text", ".md", ".markdown"})
HTML_SUFFIXES = frozenset({".html", ".htm", ".xhtml"})
TEI_SUFFIXES = frozenset({".xml", ".tei"})
TABLE_SUFFIXES = SPREADSHEET_SUFFIXES | {".csv", ".tsv"}
JSON_LINES_SUFFIXES = frozenset({".jsonl", ".ndjson"})
TEXT_SUFFIXES = PLAIN_SUFFIXES.union(
    HTML_SUFFIXES, TEI_SUFFIXES, TABLE_SUFFIXES, JSON_LINES_SUFFIXES, {".pdf", ".docx", ".epub"}
)
RDF_SUFFIXES = frozenset({".ttl", ".trig", ".nt", ".nq", ".n3", ".rdf", ".owl", ".jsonld"})
UNSUPPORTED = (
    "is not a supported text (TXT, Markdown, PDF, DOCX, EPUB, HTML, TEI, CSV, Excel, JSON Lines), "
    "picture (JPEG, PNG, TIFF, WebP) or RDF file (Turtle, N-Quads, JSON-LD, RDF/XML)"
)


@dataclass(frozen=True)
class Source:
    """A text, picture or RDF file on this machine, with what is known of it before it is read."""

    kind: SourceKind
    path: Path  # for a URL, the cached download
    origin: str  # the full path or the URL: the item's identity, never published
    name: str  # the file's name as the user knows it
    description: Description = field(default_factory=Description)

    @property
    def location(self) -> str:
        """What the user would call it: its URL, or its path as given."""
        return self.origin if "://" in self.origin else printable(str(self.path))

    @classmethod
    def of(cls, path: Path | str) -> Self:
        """The source for one file, with no catalogue."""
        path = Path(path)
        if not path.is_file():
            cause = "is not a file" if path.exists() else "no such file or folder"
            raise SmellKGError(f"{path}: {cause}")
        kind = kind_of(path)
        if kind is None:
            raise SmellKGError(f"{path}: {UNSUPPORTED}")
        return cls(kind, path, str(path.resolve()), printable(path.name))


@dataclass(frozen=True)
class Document:
    """One text: a whole file, or one row of a table."""

    text: str
    description: Description = field(default_factory=Description)
    part: str | None = None  # which row of its file: the row's id, else its number
    pages: tuple[int, ...] = ()  # the offset at which each page starts
    fault: str | None = None  # why a row could not be read; it then has no text


def kind_of(path: PurePath) -> SourceKind | None:
    suffix = path.suffix.lower()
    if suffix in PICTURE_SUFFIXES:
        return "picture"
    if rdf_suffix(path) in RDF_SUFFIXES:
        return "rdf"
    return "text" if suffix in TEXT_SUFFIXES else None


def rdf_suffix(path: PurePath) -> str:
    """The suffix that names the syntax: ".ttl" of "smells.ttl.gz"."""
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


def too_large(megabytes: int) -> SmellKGError:
    return SmellKGError(f"is larger than the limit of {megabytes:,} MB; split it")


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    """Puts the file's name in front of a cause that a reader gives."""
    try:
        yield
    except SmellKGError as error:
        raise SmellKGError(f"{file}: {error}") from error


def printable(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot store."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
