"""Text files and tables as people save them, read into plain strings."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import chardet

from sensing import limits
from sensing.delimited import delimited_rows
from sensing.errors import SensingError
from sensing.headers import Rows, column_name, extent, header_place
from sensing.spreadsheets import sheet_rows

SPREADSHEET_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})

# Left to choose among all that it knows, chardet misreads short Western text ten times as often.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 latin1 latin2"
# Mac Roman's quotes and dashes, and its ä, é, ü and the like. Its other letters are Windows' quotes
# and dashes, so without one of these it is no candidate: "it’s" would come out as "itís".
_MAC_SIGN = re.compile(rb"[\x81-\x84\x86-\x90\x98-\x9f\xd0-\xd5]")
_PAGE_BREAKS = bytes.maketrans(b"\v\f", b"\n\n")  # common in OCR; chardet takes them for binary
_HEADER_ROWS = 100  # the header is among these


def read_text(path: Path | str, megabytes: int | None = None) -> str:
    """The text of a Unicode, Western or Central European file, with its line ends untouched."""
    limits.check(path, Path(path).stat().st_size / 1e6, megabytes or limits.MEGABYTES, "MB")
    return decode(Path(path).read_bytes(), str(path))


def decode(content: bytes, name: str) -> str:
    """The text in these bytes. `name` is for the error message."""
    candidates = _ENCODINGS.split() + ["macroman"] * bool(_MAC_SIGN.search(content))
    encoding = chardet.detect(
        content.translate(_PAGE_BREAKS),
        max_bytes=len(content) + 1,
        include_encodings=candidates,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise SensingError(f"{name}: is not text, or its encoding is unknown; save it as UTF-8")
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        raise SensingError(f"{name}: is damaged or cut off ({error})") from error


def read_rows(path: Path | str, expected: Collection[str] = (), most: int | None = None) -> Rows:
    """The stripped cells of a delimited file or a spreadsheet, or of its first `most` rows.

    Empty rows, and empty columns at either side, are dropped. A short row stays short.
    """
    path = Path(path)
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        cells = sheet_rows(path)
    else:
        cells = delimited_rows(read_text(path), path, expected)
    rows: Rows = []
    width = 0
    for row in islice(filter(any, (list(map(str.strip, row)) for row in cells)), most):
        rows.append(row)
        if len(row) > width or len(rows) * width > limits.CELLS:
            width = max(width, len(row))
            limits.check_shape(path, len(rows), width)
    return _without_margins(rows, width)


def read_table(path: Path | str, expected: Collection[str] = ()) -> list[dict[str, str]]:
    """The rows below the header, keyed by its case-folded names. Title rows are passed over.

    `expected` names columns of which the header should have one. They tell a header from a title
    where the shape of the table cannot.
    """
    return by_header(read_rows(path, expected), path, expected)


def by_header(rows: Rows, path: Path | str, expected: Collection[str]) -> list[dict[str, str]]:
    """As `read_table`, for rows that have been read."""
    if not rows:
        raise SensingError(f"{path}: is empty")
    top = header_place(rows[:_HEADER_ROWS], expected)
    names = [column_name(cell) or f"column {n}" for n, cell in enumerate(rows[top], 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise SensingError(f"{path}: {count} columns are called {name!r}; rename all but one")
    table = []
    for row in rows[top + 1 :]:
        if extent(row) > len(names):
            raise SensingError(
                f"{path}: the row that starts {row[0][:40]!r} has {extent(row)} cells and the "
                f"header has {len(names)}; put quotes around a cell that holds the separator"
            )
        if row != rows[top]:  # files that were joined repeat their header
            table.append(dict(zip(names, row + [""] * len(names), strict=False)))
    return table


def _without_margins(rows: Rows, width: int) -> Rows:
    if any(row[0] for row in rows) and any(len(row) == width and row[-1] for row in rows):
        return rows
    left = min((len(row) - extent(row[::-1]) for row in rows), default=0)
    right = max(map(extent, rows), default=0)
    return [row[left:right] for row in rows]
