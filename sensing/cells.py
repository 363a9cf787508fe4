"""The cells of instrument tables: which are numbers, and what their columns are called."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sensing.recordings import SIMULATED, Array
from sensing.tables import parse_numbers

Rows = list[list[str]]

_NUMBER = re.compile(
    r"[+\-−]?(?=[.,]?\d)(\d*|[1-9]\d{0,2}([.,\s'’]\d{3})+)([.,]\d*)?([eE][+-]?\d+)?"
)
_SAMPLE = re.compile(r"(sample|specimen|recording|measurement)([ _-]?(id|no|number|name))?|id")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Judged on up to 100 cells, spread over them all. Empty cells do not count."""
    given = [cell for cell in cells[:: len(cells) // 50 or 1] if cell.lower() not in ("", "nan")]
    return 2 * sum(map(is_number, given)) >= len(given)


def to_numbers(rows: Sequence[Sequence[str]], path: Path) -> Array:
    """Rows of one length as an array, with NaN for whatever is not a finite number."""
    try:
        numbers = np.array(rows, dtype=float)
    except ValueError:
        cells = [cell if is_number(cell) else "" for row in rows for cell in row]
        numbers = np.reshape(parse_numbers(cells, path), (len(rows), -1))
    return np.where(np.isfinite(numbers), numbers, np.nan)


def transpose(rows: Rows) -> Rows:
    width = max(map(len, rows))
    padded = (row + [""] * (width - len(row)) for row in rows)
    return [list(column) for column in zip(*padded, strict=True)]


def extent(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1]), 0)


def split_title(rows: Rows) -> tuple[str, Rows]:
    """The text of the narrow rows above a table, and the table."""
    width = np.median([extent(row) for row in rows])
    filled = (sum(map(bool, row)) for row in rows)
    top = next((n for n, count in enumerate(filled) if count > width / 2), 0)
    return " ".join(cell for row in rows[:top] for cell in row), rows[top:]


def is_simulated(title: str) -> bool:
    return SIMULATED.casefold() in title.casefold()


def column_name(cell: str) -> str:
    return " ".join(cell.split()).casefold().rstrip(":")


def spelling_key(cell: str) -> str:
    """Equal for `Like`, `like ` and `LIKE`, and for `1` and `1.0`."""
    key = " ".join(unicodedata.normalize("NFC", cell).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key)


def names_sample(column: str) -> bool:
    return bool(_SAMPLE.fullmatch(column))


def is_counter(numbers: Array) -> bool:
    return len(numbers) > 2 and numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))
