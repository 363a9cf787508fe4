"""The cells of instrument tables: which are numbers, and what their columns are called."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from sensing import headers
from sensing.errors import SensingError
from sensing.headers import Rows, extent, filled
from sensing.numerals import is_number, parse_numbers
from sensing.recordings import SIMULATED, Array
from sensing.tables import read_rows

_OVERLOAD = 1e30  # instruments write 9.9E37 for a reading that is out of range
_ACCOUNTANTS_NEGATIVE = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average|median|std|stdev|sd")
_SAMPLE = re.compile(r"(sample|specimen|recording|measurement)([ _-]?(id|no|number|name))?|id")


def read_cells(path: Path, most: int | None = None) -> Rows:
    """The table's rows, without totals and means at its foot."""
    if not (rows := read_rows(path, most=most)):
        raise SensingError(f"{path}: is empty")
    for _ in range(min(5, len(rows) - 2)):
        word = column_name(rows[-1][0])
        # Among other rows that start alike, "average" is a grade.
        if not _SUMMARY.fullmatch(word) or sum(column_name(row[0]) == word for row in rows) > 1:
            break
        rows.pop()
    return rows


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Judged on up to 100 cells, spread over them all. Empty cells do not count."""
    given = [cell for cell in cells[:: len(cells) // 50 or 1] if cell.lower() not in ("", "nan")]
    return 2 * sum(map(is_number, given)) >= len(given)


def to_numbers(rows: Sequence[Sequence[str]], path: Path) -> Array:
    """Rows of one length as an array, with NaN for whatever is not a reading."""
    try:
        numbers = np.fromiter(map(_or_nan, chain.from_iterable(rows)), float)
    except ValueError:
        numbers = _parse_typed(list(chain.from_iterable(rows)), path)
    return readable(numbers.reshape(len(rows), -1))


def readable(numbers: Array) -> Array:
    """The same array, with NaN in place of infinities and overloads."""
    numbers[(numbers > _OVERLOAD) | (numbers < -_OVERLOAD)] = np.nan
    return numbers


def _parse_typed(cells: list[str], path: Path) -> Array:
    words = {cell for cell in set(cells) if not is_number(cell)}
    # To pass over these as missing would leave only the positive readings.
    if negative := min(filter(_ACCOUNTANTS_NEGATIVE.fullmatch, words), default=None):
        raise SensingError(f"{path}: write {negative[:40]!r} with a minus sign before the number")
    return np.array(parse_numbers(["" if cell in words else cell for cell in cells], path))


def _or_nan(cell: str) -> float:
    return float(cell or "nan")


def transpose(rows: Rows) -> Rows:
    return list(map(list, zip_longest(*rows, fillvalue="")))


def split_title(rows: Rows) -> tuple[str, Rows]:
    """The text of the narrow rows above a table, and the table."""
    width = usual_extent(rows)
    top = next((n for n, row in enumerate(rows) if filled(row) > width / 2), 0)
    return " ".join(cell for row in rows[:top] for cell in row), rows[top:]


def usual_extent(rows: Rows) -> float:
    return float(np.median(np.fromiter(map(extent, rows), int)))


def is_simulated(title: str) -> bool:
    return SIMULATED.casefold() in title.casefold()


def column_name(cell: str) -> str:
    return headers.column_name(cell).rstrip(":")


def spelling_key(cell: str) -> str:
    """Equal for `Like`, `like ` and `LIKE`, and for `1` and `1.0`."""
    key = " ".join(unicodedata.normalize("NFC", cell).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key)


def names_sample(column: str) -> bool:
    return bool(_SAMPLE.fullmatch(column))


def is_counter(numbers: Array) -> bool:
    return len(numbers) > 2 and numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))
