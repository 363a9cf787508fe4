"""The texts in a file, whatever its format."""

from dataclasses import replace
from pathlib import Path

from sensing.tables import read_text
from smellkg.errors import USER_ERRORS, SmellKGError, one_line
from smellkg.records import Description
from smellkg.sources.descriptions import filled
from smellkg.sources.rows import read_json_lines, read_text_table
from smellkg.sources.source import (
    HTML_SUFFIXES,
    JSON_LINES_SUFFIXES,
    PLAIN_SUFFIXES,
    TABLE_SUFFIXES,
    TEI_SUFFIXES,
    Document,
    Source,
    too_large,
)

MAX_MEGABYTES = 200
MAX_ILLUSTRATED_MEGABYTES = 2000  # the pictures in these formats are never unpacked
_ILLUSTRATED_SUFFIXES = frozenset({".pdf", ".docx", ".epub"})


def read_documents(source: Source, *, keep_faulty: bool = False) -> list[Document]:
    """The file's text, or one text for each of its rows.

    A row that cannot be read is an error, unless the caller takes it with its `fault` to report.
    """
    try:
        documents = _read(source.path)
    except USER_ERRORS as error:
        cause = one_line(error).removeprefix(f"{source.path}: ")
        raise SmellKGError(f"{source.location}: {cause}") from error
    faults = [document.fault for document in documents if document.fault]
    if faults and (len(faults) == len(documents) or not keep_faulty):
        raise SmellKGError(f"{source.location}: {faults[0]}")
    return [_with_catalogue(document, source.description) for document in documents]


def _with_catalogue(document: Document, catalogued: Description) -> Document:
    if document.part is None:
        return replace(document, description=filled(catalogued, document.description))
    # A row knows its own author and language better than its file's catalogue entry does.
    return replace(document, description=filled(document.description, catalogued))


def _read(path: Path) -> list[Document]:
    suffix, size = path.suffix.lower(), path.stat().st_size
    limit = MAX_ILLUSTRATED_MEGABYTES if suffix in _ILLUSTRATED_SUFFIXES else MAX_MEGABYTES
    if size > limit * 10**6:
        raise too_large(limit)
    if size == 0:
        raise SmellKGError("is empty")
    if suffix in TABLE_SUFFIXES:
        return read_text_table(path)
    if suffix in JSON_LINES_SUFFIXES:
        return read_json_lines(path)
    document = _read_whole(path, suffix)
    if not document.text.strip():
        raise SmellKGError("holds no text")
    return [document]


def _read_whole(path: Path, suffix: str) -> Document:
    if suffix in PLAIN_SUFFIXES:
        return Document(read_text(path))
    if suffix == ".pdf":
        from smellkg.sources.pdf import read_pdf

        return read_pdf(path)
    if suffix in HTML_SUFFIXES:
        from smellkg.sources.web_pages import read_html

        return read_html(path)
    if suffix in TEI_SUFFIXES:
        from smellkg.sources.tei import read_tei

        return read_tei(path)
    if suffix == ".docx":
        from smellkg.sources.word import read_docx

        return read_docx(path)
    if suffix == ".epub":
        from smellkg.sources.epub import read_epub

        return read_epub(path)
    raise SmellKGError("is not a text")
