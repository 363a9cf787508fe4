"""Tables and JSON Lines with a text in each row."""

import json
import re
from dataclasses import replace
from pathlib import Path

from sensing.tables import read_table, read_text
from smellkg.errors import SmellKGError
from smellkg.sources.descriptions import describe
from smellkg.sources.labels import find_column, spellings
from smellkg.sources.source import Document, printable

MAX_ROWS = 2_000_000

_TEXT_LABELS = [
    *("text", "full text", "sentence", "passage", "excerpt", "quote", "quotation"),
    *("content", "body", "transcription", "texte", "testo", "tekst", "besedilo"),
]


def read_text_table(path: Path) -> list[Document]:
    rows = read_table(path, expected=spellings(_TEXT_LABELS))
    if rows and find_column(rows[0], _TEXT_LABELS) is None:
        columns = ", ".join(map(repr, list(rows[0])[:8]))
        raise SmellKGError(
            f"has no column called 'text', only {columns}; "
            "if it is a catalogue, give it with --metadata"
        )
    _check_count(len(rows))
    return _numbered([*map(_of_row, rows)])


def read_json_lines(path: Path) -> list[Document]:
    """A line that is no row keeps its place, so that mending it renumbers no other."""
    # Not splitlines(): JSON allows U+2028 inside a string.
    content = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if re.match(r"\s*\[\s*\{", content):
        raise SmellKGError("is one JSON list; write each object on a line of its own, with no [ ]")
    _check_count(content.count("\n"))
    lines = enumerate(content.split("\n"), 1)
    return _numbered([_of_line(line, number) for number, line in lines if line.strip()])


def _check_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise SmellKGError(f"has more than the limit of {MAX_ROWS:,} rows; split it")


def _of_line(line: str, number: int) -> Document:
    try:  # files that were joined have a byte order mark at each seam
        row = json.loads(line.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too deep or too long")
        return Document("", fault=f"line {number} is not JSON on its own ({cause})")
    key = find_column(row, _TEXT_LABELS) if isinstance(row, dict) else None
    if key is None or isinstance(row[key], list | dict):
        return Document("", fault=f'line {number} is not an object with a "text"')
    text = _as_cell(row.pop(key))
    others = {
        printable(name).casefold(): _as_cell(value)
        for name, value in row.items()
        if not isinstance(value, list | dict)
    }
    return Document(text, describe(others))


def _as_cell(value: object) -> str:
    is_missing = value is None or value != value  # pandas writes NaN
    return "" if is_missing else printable(str(value))


def _of_row(row: dict[str, str]) -> Document:
    text = row.pop(find_column(row, _TEXT_LABELS) or "text")
    return Document(text, describe(row))


def _numbered(rows: list[Document]) -> list[Document]:
    documents: dict[str, Document] = {}
    has_ids = any(row.description.catalogue_id for row in rows)
    for number, row in enumerate(rows, 1):
        # A faulty row's id is unknown, and its number may be another row's id.
        unnamed = f"row {number}" if row.fault and has_ids else str(number)
        part = row.description.catalogue_id or unnamed
        while part in documents:
            part = f"{part} (row {number})"
        # A row's id is unique in its file at best, so it cannot identify an item by itself.
        description = replace(row.description, catalogue_id=None)
        documents[part] = replace(row, description=description, part=part)
    if not documents:
        raise SmellKGError("has no rows")
    return list(documents.values())
