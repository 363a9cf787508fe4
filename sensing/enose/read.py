"""E-nose files, and the tables among them: of readings, or of ready-made features."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sensing import cells, clocks, limits
from sensing.enose.faults import mark_faults
from sensing.enose.libsvm import is_libsvm, parse_libsvm
from sensing.enose.pen3 import read_pen3
from sensing.errors import SensingError
from sensing.headers import Rows, extent
from sensing.numerals import is_number
from sensing.recordings import Array, Recording
from sensing.tables import SPREADSHEET_SUFFIXES

SUFFIXES = SPREADSHEET_SUFFIXES | {".nos", ".csv", ".tsv", ".txt", ".dat"}

_CLOCK = re.compile(
    r"(t|(elapsed[ _]?)?time([ _]?stamp)?|date[ _]?time|elapsed|seconds?|secs?|millis|zeit|temps)"
    r"([ _]*[(\[]?(?P<unit>ms|s|sec|seconds|min|h)[)\]]?)?"
)


def read_enose(
    path: Path, settings: Mapping[str, str] | None = None, table: bool | None = None
) -> list[Recording]:
    """Every recording in a file. `table` says whether it holds a whole study, if that is known."""
    if path.suffix.lower() == ".nos":
        return [mark_faults(read_pen3(path))]
    rows = cells.read_cells(path)
    if is_libsvm(";".join(rows[0])):
        return list(map(mark_faults, parse_libsvm(list(map(";".join, rows)), path)))
    title, rows = cells.split_title(rows)
    # A header of words runs along the sensors; without one, time is the longer side.
    if not table and cells.mostly_numbers(rows[0]) and len(rows[0]) > len(rows):
        rows = cells.transpose(rows)
    header, body = _split_header(rows, path)
    samples = _split_samples(header, body)
    limits.check(path, len(samples), limits.RECORDINGS, "recordings")
    if len(samples) == 1 and (table or (table is None and _is_labelled(header, body))):
        return [mark_faults(recording) for recording in _features(path, title, header, body)]
    return [
        mark_faults(_curves(path, title, header, readings, n if len(samples) > 1 else None))
        for n, readings in enumerate(samples, 1)
    ]


def _features(path: Path, title: str, header: list[str], body: Rows) -> list[Recording]:
    limits.check(path, len(body), limits.RECORDINGS, "recordings")
    names, values, _ = _readings(path, header, cells.transpose(body))
    columns = [cells.column_name(cell) for cell in header]
    return [
        Recording(
            path,
            features[:, None],
            names,
            row=n,
            columns=dict(zip(columns, row, strict=False)),
            simulated=cells.is_simulated(title),
        )
        for n, (features, row) in enumerate(zip(values.T, body, strict=True), 1)
    ]


def _is_labelled(header: list[str], body: Rows) -> bool:
    """Whether the rows have labels of their own and no clock, and so are samples."""
    names = [cells.column_name(cell) for cell in header]
    return not any(map(_CLOCK.fullmatch, names)) and any(
        len(set(column)) > 1 and (name in ("label", "class") or not cells.mostly_numbers(column))
        for name, column in zip(names, cells.transpose(body), strict=False)
    )


def _split_header(rows: Rows, path: Path) -> tuple[list[str], Rows]:
    """The header, made up if there is none, and the rows that have readings."""
    if len(rows) > 2 and _groups_columns(rows[0], rows[1]):
        rows = rows[1:]
    first = rows[0]
    if not cells.mostly_numbers(first) or _numbers_columns(first):
        header, rows = first[: extent(first)], [row for row in rows if row != first]
    else:
        header = [""] * int(cells.usual_extent(rows))
    body = [row for row in rows if any(map(is_number, row))]
    if not body:
        raise SensingError(f"{path}: has no readings")
    limits.check(path, len(header), limits.SENSORS, "sensors or features")
    return [cell or f"column {n}" for n, cell in enumerate(header, 1)], body


def _groups_columns(above: list[str], row: list[str]) -> bool:
    """Whether `above` has names that span several of the columns that `row` names."""
    names = set(filter(None, row))
    has_spans = len({above[0], *filter(None, above)}) < len(names)  # a corner may be empty
    return has_spans and len(names) == extent(row) and not any(map(is_number, row))


def _numbers_columns(row: list[str]) -> bool:
    given = [cell for cell in row if cell]
    return all(map(str.isdecimal, given)) and cells.is_counter(np.array(given, dtype=float))


def _split_samples(header: list[str], body: Rows) -> list[Rows]:
    """A long table has a clock, and a column that gives several readings the same sample."""
    names = [cells.column_name(cell) for cell in header]
    sample = next((n for n, name in enumerate(names) if cells.names_sample(name)), None)
    if sample is None or not any(map(_CLOCK.fullmatch, names)):
        return [body]
    samples = defaultdict(list)
    for row in body:
        samples[tuple(row[sample : sample + 1])].append(row)
    return list(samples.values()) if 2 * len(samples) <= len(body) else [body]


def _curves(path: Path, title: str, header: list[str], body: Rows, row: int | None) -> Recording:
    faults, width = [], len(header)
    usual = cells.usual_extent(body)
    for end, which in ((0, "first"), (-1, "last")):
        if body and extent(body[end]) < usual:
            body = body[1:] if end == 0 else body[:-1]
            faults.append(f"the {which} row is cut off, and is left out")
    # In a row with too few or too many cells, none can be trusted to be in its column.
    body = [r if len(r) >= usual and extent(r) <= width else [""] * width for r in body]
    if len(body) < 2:
        raise SensingError(f"{path}: has only one reading")
    columns = cells.transpose(body)
    names, values, timing = _readings(path, header, columns)
    constant = {
        cells.column_name(name): column[0]
        for name, column in zip(header, columns, strict=False)
        if column[0] == column[-1] and len(set(column)) == 1
    }
    opening = f"{title} {' '.join(body[0])}"
    # 01/02/2024 gives no time, yet still tells which recordings share a day.
    if (date := clocks.typed_date(opening)) and not date[:4].isdecimal():
        constant.setdefault("date", date)
    return Recording(
        path,
        values,
        names,
        interval=timing.interval,
        time=timing.start or clocks.moment(opening),
        row=row,
        columns=constant,
        faults=tuple(faults),
        simulated=cells.is_simulated(title),
    )


def _readings(
    path: Path, header: list[str], columns: Rows
) -> tuple[tuple[str, ...], Array, clocks.Timing]:
    """The numeric columns but for clocks and counters, and what the clock says."""
    columns = columns + [[""] * len(columns[0])] * (len(header) - len(columns))
    numeric, timing = [], None
    for name, column in zip(header, columns, strict=False):
        if cells.mostly_numbers(column):
            numeric.append((name, column))
        elif _CLOCK.fullmatch(cells.column_name(name)):
            timing = clocks.timing(clocks.elapsed_seconds(column), "s") or timing
    if not numeric:
        raise SensingError(f"{path}: has no column of readings")
    numbers = cells.to_numbers([column for _, column in numeric], path)
    sensors: dict[str, Array] = {}
    for (name, _), values in zip(numeric, numbers, strict=True):
        if clock := _CLOCK.fullmatch(cells.column_name(name)):
            if found := clocks.timing(values, "ms" if clock[1] == "millis" else clock["unit"]):
                timing = found
                continue
            if clock[0] != "t":  # a T that rises and falls is a temperature
                continue
        if name in sensors:
            raise SensingError(f"{path}: two columns are called {name!r}; rename one")
        if not (cells.is_counter(values) or (name == "column 1" and _rises_evenly(values))):
            sensors[name] = values
    if not sensors:
        raise SensingError(f"{path}: has a clock or a counter, but no sensor")
    return tuple(sensors), np.array(list(sensors.values())), timing or clocks.Timing()


def _rises_evenly(values: Array) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return len(steps) > 2 and np.allclose(steps, steps[0] or np.nan)
