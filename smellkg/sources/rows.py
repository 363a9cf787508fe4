"""Tables and JSON Lines with a text in each row."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sensing.tables import read_table, read_text
from smellkg.errors import SmellKGError
from smellkg.sources.descriptions import describe, find_column, spellings
from smellkg.sources.source import Document, printable

_TEXT_LABELS = [
    *("text", "full text", "fulltext", "sentence", "passage", "excerpt", "quote", "quotation"),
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
    return _documents(rows)


def read_json_lines(path: Path) -> list[Document]:
    return _documents(_json_rows(read_text(path)))


def _json_rows(content: str) -> Iterator[dict[str, str]]:
    # Not splitlines(): JSON allows U+2028 inside a string.
    for number, line in enumerate(content.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise SmellKGError(f"line {number} is not JSON on its own ({cause})") from error
        key = find_column(row, _TEXT_LABELS) if isinstance(row, dict) else None
        if key is None or isinstance(row[key], list | dict):
            raise SmellKGError(f'line {number} is not an object with a "text"')
        yield {
            printable(name).casefold(): "" if value is None else printable(str(value))
            for name, value in row.items()
            if not isinstance(value, list | dict)
        }


def _documents(rows: Iterable[dict[str, str]]) -> list[Document]:
    documents: dict[str, Document] = {}
    for number, row in enumerate(rows, 1):
        text = row.pop(find_column(row, _TEXT_LABELS) or "text")
        description = describe(row)
        part = description.catalogue_id or str(number)
        while part in documents:
            part = f"{part} (row {number})"
        # A row's id is unique in its file at best, so it cannot identify an item by itself.
        documents[part] = Document(text, replace(description, catalogue_id=None), part)
    if not documents:
        raise SmellKGError("has no rows")
    return list(documents.values())
