"""Tables of spectra, in rows or in columns, and cubes."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sensing import cells
from sensing.cells import Rows
from sensing.errors import SensingError
from sensing.recordings import Array, Recording
from sensing.spectra.envi import find_header, read_cube, references_beside
from sensing.tables import SPREADSHEET_SUFFIXES, read_rows

SUFFIXES = SPREADSHEET_SUFFIXES | {".hdr", ".csv", ".tsv", ".txt", ".dpt"}
MIN_BANDS = 5

_BAND = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)(\D*|\s*\(?cm-1\)?)")  # X400, 400 nm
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
    rows = read_rows(path)
    if not rows:
        raise SensingError(f"{path}: is empty")
    title, rows = cells.split_title(rows) if not _headers(rows[:1]) else ("", rows)
    simulated = cells.is_simulated(title)
    down = _wavelengths_down(rows)
    headers = _headers(rows)
    if down and (not headers or _prefers_columns(rows[0][0], down, headers[min(headers)])):
        axis, (header, *body) = down, cells.transpose(rows)
    elif headers:
        axis, header, body = _choose_table(path, rows, headers, settings.get("table"))
    else:
        return [_bare_spectrum(path, rows)]
    body = [row + [""] * (len(header) - len(row)) for row in body]
    body = [row for row in body if any(cells.is_number(row[n]) for n in axis.positions)]
    if not body:
        raise SensingError(f"{path}: has wavelengths but no spectrum")
    if long := next((n for n, row in enumerate(body, 1) if cells.extent(row) > len(header)), None):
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
    bands = {n: found for n, cell in enumerate(header) if (found := _BAND.fullmatch(cell))}
    styles = Counter((found[1], found[3]) for found in bands.values())
    if not styles:
        return None
    style = styles.most_common(1)[0][0]
    positions = [n for n, found in bands.items() if (found[1], found[3]) == style]
    if len(positions) < max(MIN_BANDS, sum(map(bool, header)) / 2) or "-" in style[0][:1]:
        return None
    # No wavelength has a thousands mark, so a comma is a decimal one.
    wavelengths = np.array([float(bands[n][2].replace(",", ".")) for n in positions])
    steps = np.diff(wavelengths) * np.sign(wavelengths[-1] - wavelengths[0])
    regular = (steps[1:] <= 2.5 * steps[:-1]) & (steps[:-1] <= 2.5 * steps[1:])
    if np.mean(steps > 0) < 0.98 or regular.mean() < 0.6:
        return None
    return _Axis(positions, wavelengths)


def _wavelengths_down(rows: Rows) -> _Axis | None:
    return _axis([row[0] for row in rows]) if max(map(len, rows)) > 1 else None


def _headers(rows: Rows) -> dict[int, _Axis]:
    """The rows that list wavelengths. Tables may be stacked, each under its own."""
    headers: dict[int, _Axis] = {}
    for n, row in enumerate(rows):
        # Below the first header, a spectrum that only rises must not pass for another.
        if headers and not _words_where_numbers_were(row, rows[n - 1], rows[min(headers)]):
            continue
        if (headers or n < 10) and (axis := _axis(row)):
            headers[n] = axis
    return headers


def _words_where_numbers_were(row: list[str], above: list[str], header: list[str]) -> bool:
    changed = any(
        cell and not cells.is_number(cell) and cells.is_number(over)
        for cell, over in zip(row[:10], above, strict=False)
    )
    return changed or row[0] == header[0] or cells.extent(row) != cells.extent(above)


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
    names = ", ".join(f"{number} ({rows[top][0]})" for number, top in enumerate(headers, 1))
    raise StackedTablesError(
        f"{path}: stacks tables with different bands; choose with --table: {names}"
    )


def _bare_spectrum(path: Path, rows: Rows) -> Recording:
    """One row or one column of values, with no wavelengths."""
    given = [cell for row in rows for cell in row]
    if (len(rows) > 1 and max(map(len, rows)) > 1) or sum(map(cells.is_number, given)) < MIN_BANDS:
        raise SensingError(
            f"{path}: has no wavelengths; put at least {MIN_BANDS} in its header or first column"
        )
    values = cells.to_numbers([given if cells.is_number(given[0]) else given[1:]], path)
    return Recording(path, values, ("spectrum",), faults=_faults(values[0]))


def _faults(spectrum: Array) -> tuple[str, ...]:
    if lost := int(np.isnan(spectrum).sum()):
        return (f"{lost} of {len(spectrum)} bands: missing",)
    return (f"flat at {spectrum[0]:g}",) if np.ptp(spectrum) == 0 else ()
