"""Text files and tables as people save them, read into plain strings."""

import csv
import datetime
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from sensing.errors import SensingError

SPREADSHEET_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
MAX_MEGABYTES = 500  # of a file, and of a spreadsheet once it is unpacked

# Left to choose among all that it knows, chardet misreads short Western text ten times as often.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 latin1 latin2"
_PAGE_BREAKS = bytes.maketrans(b"\v\f", b"\n\n")  # common in OCR; chardet takes them for binary
_SEPARATORS = "\t;,"  # a tie goes to the earlier, as cells often hold the later
_SAMPLE_ROWS = 100
_SAMPLE_LENGTH = 2_000_000
_MISSING = frozenset({"", "nan", "na", "n/a", "#n/a"})
_NUMBER = (
    r"[+-]?(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}([{thousands}\s'’]\d{{3}})+)({decimals})?(e[+-]?\d+)?"
)
_WITH_POINT = re.compile(_NUMBER.format(thousands=",", decimals=r"\.\d*"))
_WITH_COMMA = re.compile(_NUMBER.format(thousands=".", decimals=r",\d+"))

csv.field_size_limit(MAX_MEGABYTES * 10**6)  # a cell may hold a whole book


def read_text(path: Path | str) -> str:
    """The text of a Unicode, Western or Central European file, with its line ends untouched."""
    _check_size(path, Path(path).stat().st_size)
    return decode(Path(path).read_bytes(), str(path))


def decode(content: bytes, name: str) -> str:
    """The text in these bytes. `name` is for the error message."""
    encoding = chardet.detect(
        content.translate(_PAGE_BREAKS),
        max_bytes=len(content) + 1,
        include_encodings=_ENCODINGS.split(),
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise SensingError(f"{name}: is not text, or its encoding is unknown; save it as UTF-8")
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        raise SensingError(f"{name}: is damaged or cut off ({error})") from error


def read_rows(path: Path | str) -> list[list[str]]:
    """The stripped cells of a delimited file, or of a spreadsheet's first sheet.

    Empty rows, and empty columns at either side, are dropped. A short row stays short.
    """
    return _read_rows(Path(path), ())


def read_table(path: Path | str, expected: Collection[str] = ()) -> list[dict[str, str]]:
    """The rows below the header, keyed by its case-folded names. Title rows are passed over.

    `expected` names columns of which the header should have one. They tell a header from a title
    where the shape of the table cannot.
    """
    rows = _read_rows(Path(path), expected)
    if not rows:
        raise SensingError(f"{path}: is empty")
    top = _find_header(rows[:_SAMPLE_ROWS], expected)
    names = [_column_name(cell) or f"column {n}" for n, cell in enumerate(rows[top], 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise SensingError(f"{path}: {count} columns are called {name!r}; rename all but one")
    table = []
    for row in rows[top + 1 :]:
        if _extent(row) > len(names):
            raise SensingError(
                f"{path}: the row that starts {row[0][:40]!r} has {_extent(row)} cells and the "
                f"header has {len(names)}; put quotes around a cell that holds the separator"
            )
        if row != rows[top]:  # files that were joined repeat their header
            table.append(dict(zip(names, row + [""] * len(names), strict=False)))
    return table


def parse_numbers(cells: Sequence[str], name: Path | str | None = None) -> list[float]:
    """The cells as numbers, with one decimal mark for them all. An empty cell is NaN.

    `name` says where they come from, for the error message.
    """
    prefix = f"{name}: " if name else ""
    typed = [cell.strip().lower().replace("−", "-") for cell in cells]
    given = [cell for cell in typed if cell not in _MISSING]
    not_point = next((cell for cell in given if not _WITH_POINT.fullmatch(cell)), None)
    not_comma = next((cell for cell in given if not _WITH_COMMA.fullmatch(cell)), None)
    if not_point and not_comma:
        if word := next((cell for cell in given if not _is_number(cell)), None):
            raise SensingError(f"{prefix}{cells[typed.index(word)][:40]!r} is not a number")
        raise SensingError(f"{prefix}{not_point!r} and {not_comma!r} have different decimal marks")
    if not (not_point or not_comma) and (unclear := next((c for c in given if "," in c), None)):
        raise SensingError(
            f"{prefix}the comma in {unclear!r} may mark decimals or thousands; "
            "save the numbers with decimal points and no thousands marks"
        )
    mark = "," if not_point else "."
    grouping = re.compile(rf"[^\de+\-{mark}]")
    return [
        math.nan if cell in _MISSING else float(grouping.sub("", cell).replace(",", "."))
        for cell in typed
    ]


def _is_number(cell: str) -> bool:
    return bool(_WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell))


def _check_size(path: Path | str, size: int) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise SensingError(f"{path}: holds more than the limit of {MAX_MEGABYTES} MB")


def _read_rows(path: Path, expected: Collection[str]) -> list[list[str]]:
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        cells = _sheet_cells(path)
    else:
        cells = _delimited_cells(path, expected)
    rows = [row for row in ([cell.strip() for cell in row] for row in cells) if any(row)]
    left = min((len(row) - _extent(row[::-1]) for row in rows), default=0)
    right = max(map(_extent, rows), default=0)
    return [row[left:right] for row in rows]


def _sheet_cells(path: Path) -> list[list[str]]:
    _check_size(path, path.stat().st_size)
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except PasswordError as error:
        raise SensingError(f"{path}: is encrypted; save a copy without a password") from error
    except (CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise SensingError(f"{path}: is not a spreadsheet, or is damaged ({error})") from error
    return [[_as_typed(cell) for cell in row] for row in rows]


def _as_typed(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell)


def _delimited_cells(path: Path, expected: Collection[str]) -> list[list[str]]:
    text = read_text(path)
    if text.startswith("```"):  # copied from a Markdown page
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text):  # Excel's own hint
        text, separator = text[declared.end() :], declared[1]
    elif _is_spaced_numbers(text[:_SAMPLE_LENGTH]):
        return [line.split() for line in text.splitlines()]
    else:
        separator = _find_separator(text[:_SAMPLE_LENGTH], expected)
    rows: list[list[str]] = []
    try:
        rows.extend(_split(text, separator, strict=True))
    except csv.Error as error:
        if separator != "\t":
            raise SensingError(f"{path}: row {len(rows) + 1} has a stray quote") from error
        # Tab-separated files and plain lists are often written with no quoting at all.
        return [line.split(separator) for line in io.StringIO(text, newline="")]
    return rows


def _split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _is_spaced_numbers(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()][:_SAMPLE_ROWS]
    spaced = sum(
        " " in line.strip()
        and not re.search(r" \t|\t |\t.*\d \d{3}\b|\d \d{3}\b.*\t", line)  # tabs, padded or grouped
        and all(cell in _MISSING or _is_number(cell) for cell in line.lower().split())
        for line in lines
    )
    return spaced > 0 and 2 * spaced >= len(lines)


def _find_separator(text: str, expected: Collection[str]) -> str:
    """The separator that uncovers an expected header, else that gives most rows one width."""
    samples = {
        separator: list(islice(filter(_extent, _split(text, separator)), _SAMPLE_ROWS))
        for separator in _SEPARATORS
    }

    def fit(separator: str) -> tuple[bool, float]:
        rows = [row for row in samples[separator] if _filled(row) > 1]
        agreeing = max(Counter(map(len, rows)).values(), default=0)
        return any(_names_one(row, expected) for row in rows), agreeing / len(samples[separator])

    if not all(samples.values()):
        return ","
    best = max(_SEPARATORS, key=fit)
    has_header, agreement = fit(best)
    if has_header:
        return best
    # A table of one column is not split at the commas in its sentences.
    is_list = any(_names_one(row, expected) for row in samples["\t"])
    return "\t" if is_list else best if agreement else ","


def _find_header(rows: list[list[str]], expected: Collection[str]) -> int:
    """The first row that is as wide as the table, and is more than a title."""
    wide = [n for n, row in enumerate(rows) if _filled(row) > 1]
    named = [n for n, row in enumerate(rows) if _names_one(row, expected)]
    if not wide:
        return named[0] if named else 0
    extents = Counter(_extent(rows[n]) for n in wide)
    width = max(extents, key=lambda extent: (extents[extent], extent))
    full = [n for n in wide if _extent(rows[n]) >= width and 2 * _filled(rows[n]) >= width]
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
    if any(_is_number(cell) for cell in row if cell):
        return False
    ours, theirs = (len({*map(_column_name, one)} & {*expected}) for one in (row, above))
    has_spans = len(set(filter(None, above))) < _filled(row)  # merged cells are empty or repeated
    return ours > theirs or (ours == theirs and has_spans)


def _column_name(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def _names_one(row: list[str], expected: Collection[str]) -> bool:
    return bool(expected) and any(_column_name(cell) in expected for cell in row)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)
