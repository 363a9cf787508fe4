"""Which row of a table is its header, below any titles."""

import re
from collections import Counter
from collections.abc import Collection

from sensing.numerals import is_number

Rows = list[list[str]]


def column_name(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def names_one(row: list[str], expected: Collection[str]) -> bool:
    return bool(expected) and any(column_name(cell) in expected for cell in row)


def filled(row: list[str]) -> int:
    return len(row) - row.count("")


def extent(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    count = len(row)
    while count and not row[count - 1]:
        count -= 1
    return count


def header_place(rows: Rows, expected: Collection[str]) -> int:
    """The first row that is as wide as the table, and is more than a title."""
    wide = [n for n, row in enumerate(rows) if filled(row) > 1]
    named = [n for n, row in enumerate(rows) if names_one(row, expected)]
    if not wide:
        return named[0] if named else 0
    extents = Counter(extent(rows[n]) for n in wide)
    width = max(extents, key=lambda extent: (extents[extent], extent))
    full = [n for n in wide if extent(rows[n]) >= width and 2 * filled(rows[n]) >= width]
    first_full = (full or wide)[0]
    candidates = [n for n in named if n in wide] or named
    below = first_full + 1
    if (
        below in candidates
        and below in full
        and _names_groups(rows[first_full], rows[below], expected)
    ):
        return below
    if above := [n for n in candidates if n <= first_full]:
        return above[-1]  # if the rows below are wider, the fault is theirs
    # Further down, an expected name is just a value, unless all above is like "Saved:, 1 May".
    is_title = re.search(r"[\d:]", "".join(rows[first_full]))
    return candidates[0] if candidates and is_title else first_full


def _names_groups(above: list[str], row: list[str], expected: Collection[str]) -> bool:
    """Whether `above` only groups the columns that `row` names, as "Panel" over subject and age."""
    if any(is_number(cell) for cell in row if cell):
        return False
    ours, theirs = (len({*map(column_name, one)} & {*expected}) for one in (row, above))
    has_spans = len(set(filter(None, above))) < filled(row)  # merged cells are empty or repeated
    return ours > theirs or (ours == theirs and has_spans)
