"""Numbers as people type them: with a decimal point or comma, and any thousands mark."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from sensing.errors import SensingError

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a"})

_PLAIN_SIGNS = str.maketrans("−－＋．，E", "--+.,e")
_NUMBER = (
    r"[+-]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([{thousands}\s'’]\d{{3}})+)({decimals})?(e[+-]?\d+)?"
)
_WITH_POINT = re.compile(_NUMBER.format(thousands=",", decimals=r"\.\d*"))
_WITH_COMMA = re.compile(_NUMBER.format(thousands=".", decimals=r",\d+"))
_WITH_EITHER = re.compile(f"{_WITH_POINT.pattern}|{_WITH_COMMA.pattern}", re.IGNORECASE)


def is_number(cell: str) -> bool:
    return bool(_WITH_EITHER.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN_SIGNS)))


def parse_numbers(cells: Sequence[str], name: Path | str | None = None) -> list[float]:
    """The cells as numbers, with one decimal mark for them all. An empty cell is NaN.

    `name` says where they come from, for the error message.
    """
    prefix = f"{name}: " if name else ""
    typed = [cell.strip().lower().translate(_PLAIN_SIGNS) for cell in cells]
    given = [cell for cell in dict.fromkeys(typed) if cell not in MISSING]
    not_point = next((cell for cell in given if not _WITH_POINT.fullmatch(cell)), None)
    not_comma = next((cell for cell in given if not _WITH_COMMA.fullmatch(cell)), None)
    if not_point and not_comma:
        if word := next((cell for cell in given if not is_number(cell)), None):
            raise SensingError(f"{prefix}{cells[typed.index(word)][:40]!r} is not a number")
        raise SensingError(f"{prefix}{not_point!r} and {not_comma!r} have different decimal marks")
    if not (not_point or not_comma) and (unclear := next((c for c in given if "," in c), None)):
        raise SensingError(
            f"{prefix}the comma in {unclear!r} may mark decimals or thousands; "
            "save the numbers with decimal points and no thousands marks"
        )
    mark = "," if not_point else "."
    grouping = re.compile(rf"[^\de+\-{mark}]")
    numbers = {cell: float(grouping.sub("", cell).replace(",", ".")) for cell in given}
    if huge := next((cell for cell in given if math.isinf(numbers[cell])), None):
        raise SensingError(f"{prefix}{huge[:40]!r} is too large a number")
    return [numbers.get(cell, math.nan) for cell in typed]
