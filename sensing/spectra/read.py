"""Tables of spectra, in rows or in columns, and cubes."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np

from sensing import cells, limits
from sensing.errors import SensingError
from sensing.headers import Rows, extent
from sensing.numerals import is_number
from sensing.recordings import Array, Recording
from sensing.spectra.envi import find_header, read_cube, references_beside
from sensing.tables import SPREADSHEET_SUFFIXES

SUFFIXES = SPREADSHEET_SUFFIXES | {".hdr", ".csv", ".tsv", ".txt", ".dpt"}
MIN_BANDS = 5

# As in 400, X400, 400 nm and 1,000.5.
_BAND = re.compile(r"(\D*?)(\d+(?:[.,\s]\d+){0,2}(?:[eE][+-]?\d\d?\d?)?)(\D*|\s*\(?cm[-−]1\)?)")
_THOUSANDS_MARKS = (r"\s(?=\d{3}\b)", r"[,\s](?=\d{3}\b)", r"[.\s](?=\d{3}\b)")
_AXIS_NAME = re.compile(r"wave|lambda|shift|\bnm\b|cm-1|band", re.IGNORECASE)


class StackedTablesError(SensingError):
    """A file holds several tables of spectra, and none was chosen."""


@dataclass(frozen=True)
class _Axis:
    """The cells of a header that name bands, and their wavelengths."""

    positions: list[int]
    wavelengths: Array


def read_spectra(
    path: Path, settings: Mapping[str, str] | None = None, table: bool | None = None
) -> list[Recording]:
    """Every spectrum in a file, whether or not it is known to be a `table`.

    `settings` may give a cube's `white`, `dark` and `region`, or say which `table` to take from a
    file that stacks several.
    """
    settings = settings or {}
    if find_header(path):
        named = {kind: Path(settings[kind]) for kind in ("white", "dark") if settings.get(kind)}
        references = named or references_beside(path)
        return [
            read_cube(path, references.get("white"), references.get("dark"), settings.get("region"))
        ]
    rows = cells.read_cells(path)
    title, rows = cells.split_title(rows) if not _headers(rows[:1]) else ("", rows)
    simulated = cells.is_simulated(title)
    headers = _headers(rows)
    if not headers and _AXIS_NAME.search(rows[0][-1]) and not _AXIS_NAME.search(rows[0][0]):
        last = len(rows[0]) - 1
        rows = [(row[last : last + 1] or [""]) + row[:last] for row in rows]
    down = _wavelengths_down(rows)
    if down and (not headers or _prefers_columns(rows[0][0], down, headers[min(headers)])):
        axis, (header, *body) = down, cells.transpose(rows)
    elif headers:
        axis, header, body = _choose_table(path, rows, headers, settings.get("table"))
    else:
        return [_bare_spectrum(path, rows)]
    limits.check(path, len(body), limits.RECORDINGS, "recordings")
    limits.check(path, len(axis.positions), limits.COLUMNS, "bands")
    body = [row + [""] * (len(header) - len(row)) for row in body]
    body = [row for row in body if any(is_number(row[n]) for n in axis.positions)]
    if not body:
        raise SensingError(f"{path}: has wavelengths but no spectrum")
    if long := next((n for n, row in enumerate(body, 1) if extent(row) > len(header)), None):
        raise SensingError(f"{path}: spectrum {long} has more cells than the header")
    values = cells.to_numbers([[row[n] for n in axis.positions] for row in body], path)
    others = sorted(set(range(len(header))) - set(axis.positions))
    names = {n: cells.column_name(header[n]) or f"column {n + 1}" for n in others}
    return [
        Recording(
            path,
            spectrum[None],
            ("spectrum",),
            axis.wavelengths,
            row=number if len(body) > 1 else None,
            columns={name: row[n] for n, name in names.items() if row[n]},
            faults=_faults(spectrum),
            simulated=simulated,
        )
        for number, (spectrum, row) in enumerate(zip(values, body, strict=True), 1)
    ]


def _axis(header: list[str]) -> _Axis | None:
    """The bands, if most cells are numbers of one style that rise or fall in regular steps."""
    plain = (normalize("NFKC", cell) for cell in header)
    bands = {n: found for n, cell in enumerate(plain) if (found := _BAND.fullmatch(cell))}
    styles = Counter((found[1], found[3]) for found in bands.values())
    if not styles:
        return None
    style = styles.most_common(1)[0][0]
    positions = [n for n, found in bands.items() if (found[1], found[3]) == style]
    if len(positions) < max(MIN_BANDS, sum(map(bool, header)) / 2) or "-" in style[0][:1]:
        return None
    # 1,250 may be micrometres or nanometres: it is read in the first way that makes an axis.
    typed = "|".join(bands[n][2] for n in positions)
    for marks in _THOUSANDS_MARKS:
        with suppress(ValueError):
            wavelengths = np.array(re.sub(marks, "", typed).replace(",", ".").split("|"), float)
            if _is_regular(cells.readable(wavelengths)):
                return _Axis(positions, wavelengths)
    return None


def _is_regular(wavelengths: Array) -> bool:
    steps = np.diff(wavelengths) * np.sign(wavelengths[-1] - wavelengths[0])
    even = (steps[1:] <= 2.5 * steps[:-1]) & (steps[:-1] <= 2.5 * steps[1:])
    return bool(np.isfinite(steps).all() and np.mean(steps > 0) >= 0.98 and even.mean() >= 0.6)


def _wavelengths_down(rows: Rows) -> _Axis | None:
    if max(map(len, rows)) < 2 or len(rows) > 2 * limits.COLUMNS:
        return None
    return _axis([row[0] for row in rows])


def _headers(rows: Rows) -> dict[int, _Axis]:
    """The rows that list wavelengths. Tables may be stacked, each under its own."""
    headers: dict[int, _Axis] = {}
    for n, row in enumerate(rows):
        if not headers and n == 10:
            break
        # Below the first header, a spectrum that only rises must not pass for another.
        if headers and not _words_where_numbers_were(row, rows[n - 1], rows[next(iter(headers))]):
            continue
        if axis := _axis(row):
            headers[n] = axis
    return headers


def _words_where_numbers_were(row: list[str], above: list[str], header: list[str]) -> bool:
    changed = any(
        cell and not is_number(cell) and is_number(over)
        for cell, over in zip(row[:10], above, strict=False)
    )
    return changed or row[0] == header[0] or extent(row) != extent(above)


def _prefers_columns(corner: str, down: _Axis, across: _Axis) -> bool:
    """Both edges count upwards: one numbers the samples, and the other gives the bands."""
    if cells.is_counter(down.wavelengths) != cells.is_counter(across.wavelengths):
        return cells.is_counter(across.wavelengths)
    return bool(_AXIS_NAME.search(corner)) or across.wavelengths.max() < 100


def _choose_table(
    path: Path, rows: Rows, headers: dict[int, _Axis], wanted: str | None
) -> tuple[_Axis, list[str], Rows]:
    first = min(headers)
    if all(rows[n] == rows[first] for n in headers):
        body = [row for n, row in enumerate(rows) if n > first and n not in headers]
        return headers[first], rows[first], body
    ends = [*list(headers)[1:], len(rows)]
    for number, (top, end) in enumerate(zip(headers, ends, strict=True), 1):
        if wanted and cells.column_name(wanted) in (str(number), cells.column_name(rows[top][0])):
            return headers[top], rows[top], rows[top + 1 : end]
    names = ", ".join(f"{n} ({rows[top][0]})" for n, top in enumerate(list(headers)[:20], 1))
    raise StackedTablesError(
        f"{path}: stacks tables with different bands; choose with --table: {names}"
    )


def _bare_spectrum(path: Path, rows: Rows) -> Recording:
    """One row or one column of values, with no wavelengths."""
    is_line = len(rows) == 1 or max(map(len, rows)) == 1
    given = [cell for row in rows for cell in row] if is_line else []
    limits.check(path, len(given), limits.COLUMNS, "bands")
    if sum(map(is_number, given)) < MIN_BANDS:
        raise SensingError(
            f"{path}: has no wavelengths; put at least {MIN_BANDS} in its header or first column"
        )
    values = cells.to_numbers([given if is_number(given[0]) else given[1:]], path)
    return Recording(path, values, ("spectrum",), faults=_faults(values[0]))


def _faults(spectrum: Array) -> tuple[str, ...]:
    if lost := int(np.isnan(spectrum).sum()):
        return (f"{lost} of {len(spectrum)} bands: missing",)
    return (f"flat at {spectrum[0]:g}",) if np.ptp(spectrum) == 0 else ()
