"""E-nose files: PEN3, tables of readings, and tables of ready-made features."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import numpy as np

from sensing import cells
from sensing.cells import Rows
from sensing.enose.faults import mark_faults
from sensing.errors import SensingError
from sensing.recordings import Array, Recording
from sensing.tables import SPREADSHEET_SUFFIXES, read_rows, read_text

SUFFIXES = SPREADSHEET_SUFFIXES | {".nos", ".csv", ".tsv", ".txt", ".dat"}
MAX_FEATURES = 10_000

_PEN3_DEVICE_CHANNELS = {"dilution", "chamberflow", "dilutionflow", "autosampler"}
_CLOCK = re.compile(
    r"(t|(elapsed[ _]?)?time([ _]?stamp)?|date[ _]?time|elapsed|seconds?|secs?|millis|zeit|temps)"
    r"([ _]*[(\[]?(?P<unit>ms|s|sec|seconds|min|h)[)\]]?)?"
)
_SECONDS = {"ms": 0.001, "min": 60.0, "h": 3600.0}
_MOMENT = re.compile(r"(\d{4})[/-](\d\d?)[/-](\d\d?)[ T]+(\d\d?):(\d\d):(\d\d)")
_SPARSE_ROW = re.compile(rb"(\xef\xbb\xbf)?\s*\S+ +\d+:[-+.\de]+ +\d+:")


def read_enose(
    path: Path, settings: Mapping[str, str] | None = None, table: bool | None = None
) -> list[Recording]:
    """Every recording in a file. `table` says whether it holds a whole study, if that is known."""
    if path.suffix.lower() == ".nos":
        return [mark_faults(_read_pen3(path))]
    if _is_sparse(path):
        return _read_sparse(path)
    rows = read_rows(path)
    if not rows:
        raise SensingError(f"{path}: is empty")
    title, rows = cells.split_title(rows)
    # A header of words runs along the sensors; without one, time is the longer side.
    if not table and cells.mostly_numbers(rows[0]) and len(rows[0]) > len(rows):
        rows = cells.transpose(rows)
    header, body = _split_header(rows, path)
    samples = _split_samples(header, body)
    if len(samples) == 1 and (table or (table is None and _is_labelled(header, body))):
        return [mark_faults(recording) for recording in _features(path, title, header, body)]
    return [
        mark_faults(_curves(path, title, header, readings, n if len(samples) > 1 else None))
        for n, readings in enumerate(samples, 1)
    ]


def _features(path: Path, title: str, header: list[str], body: Rows) -> list[Recording]:
    names, values, _ = _readings(path, header, body)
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


def _read_pen3(path: Path) -> Recording:
    parts = re.split(r"^\[([\w-]+)\]\s*$", read_text(path), flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    if not {"Channels", "Data"} <= sections.keys():
        raise SensingError(f"{path}: is not a PEN3 file: it lacks [Channels] or [Data]")
    channels = [line.split()[0] for line in sections["Channels"].splitlines() if line.strip()]
    sensors = [n for n, name in enumerate(channels) if name.lower() not in _PEN3_DEVICE_CHANNELS]
    lines = [line.split() for line in sections["Data"].splitlines() if not line.startswith(";")]
    whole = [line for line in lines if len(line) >= len(channels)]
    if len(whole) < 2 or not sensors:
        raise SensingError(f"{path}: has no readings")
    settings = dict(re.findall(r"(\w+) *= *([\d.,]+)", sections.get("Measurement-Method", "")))
    interval, planned = cells.to_numbers(
        [[settings.get("SampleInterval", ""), settings.get("MeasurementTime", "")]], path
    )[0]
    stopped = (len(whole) + 1) * interval < planned
    return Recording(
        path,
        cells.to_numbers([[line[n] for n in sensors] for line in whole], path).T,
        tuple(channels[n] for n in sensors),
        interval=float(interval) if interval > 0 else None,
        time=_moment(sections["Data"]) or _moment(sections.get("FileInfo", "")),
        faults=(f"stops after {len(whole) * interval:g} of {planned:g} s",) if stopped else (),
        simulated=cells.is_simulated(sections.get("Comment", "")),
    )


def _is_sparse(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_SPARSE_ROW.match(file.read(200)))


def _read_sparse(path: Path) -> list[Recording]:
    """LIBSVM's format, `class 1:value 2:value`. UCI's drift set adds `;concentration`."""
    lines = [line.split() for line in read_text(path).splitlines() if line.strip()]
    try:
        rows = [{int(k): float(v) for k, v in (p.split(":") for p in line[1:])} for line in lines]
    except ValueError as error:
        raise SensingError(f"{path}: a feature is not written as number:value") from error
    numbers = sorted({number for row in rows for number in row})
    if len(numbers) > MAX_FEATURES:
        raise SensingError(f"{path}: has more than the limit of {MAX_FEATURES} features")
    names = tuple(f"feature {number}" for number in numbers)
    return [
        Recording(
            path,
            np.array([[row.get(number, 0.0)] for number in numbers]),
            names,
            row=n,
            columns=dict(zip(("class", "concentration"), line[0].split(";"), strict=False)),
        )
        for n, (row, line) in enumerate(zip(rows, lines, strict=True), 1)
    ]


def _split_header(rows: Rows, path: Path) -> tuple[list[str], Rows]:
    """The header, made up if there is none, and the rows that have readings."""
    first = rows[0]
    if not cells.mostly_numbers(first) or _numbers_columns(first):
        header, rows = first[: cells.extent(first)], [row for row in rows if row != first]
    else:
        header = [""] * int(np.median([cells.extent(row) for row in rows]))
    body = [row for row in rows if any(map(cells.is_number, row))]
    if not body:
        raise SensingError(f"{path}: has no readings")
    return [cell or f"column {n}" for n, cell in enumerate(header, 1)], body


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
    usual = np.median([cells.extent(reading) for reading in body])
    for end, which in ((0, "first"), (-1, "last")):
        if cells.extent(body[end]) < usual:
            body = body[1:] if end == 0 else body[:-1]
            faults.append(f"the {which} row is cut off, and is left out")
    # In a row with too few or too many cells, none can be trusted to be in its column.
    body = [r if len(r) >= usual and cells.extent(r) <= width else [""] * width for r in body]
    if len(body) < 2:
        raise SensingError(f"{path}: has only one reading")
    names, values, interval = _readings(path, header, body)
    constant = {
        cells.column_name(name): column[0]
        for name, column in zip(header, cells.transpose(body), strict=False)
        if len(set(column)) == 1
    }
    return Recording(
        path,
        values,
        names,
        interval=interval,
        time=_moment(f"{title} {' '.join(body[0])}"),
        row=row,
        columns=constant,
        faults=tuple(faults),
        simulated=cells.is_simulated(title),
    )


def _readings(
    path: Path, header: list[str], body: Rows
) -> tuple[tuple[str, ...], Array, float | None]:
    """The numeric columns but for clocks and counters, and the seconds between rows."""
    columns = cells.transpose([header, *body])[: len(header)]
    numeric = [column for column in columns if cells.mostly_numbers(column[1:])]
    if not numeric:
        raise SensingError(f"{path}: has no column of readings")
    numbers = cells.to_numbers([column[1:] for column in numeric], path)
    sensors: dict[str, Array] = {}
    interval = None
    for (name, *_), values in zip(numeric, numbers, strict=True):
        steps = np.diff(values[np.isfinite(values)])
        if clock := _CLOCK.fullmatch(cells.column_name(name)):
            if len(steps) and steps.min() >= 0 < steps.max():
                unit = "ms" if clock[1] == "millis" else clock["unit"]
                interval = float(np.nanmean(np.diff(values))) * _SECONDS.get(unit, 1.0)
                continue
            if clock[0] != "t":  # a T that rises and falls is a temperature
                continue
        ticks = name == "column 1" and len(steps) > 2 and np.allclose(steps, steps[0] or np.nan)
        if name in sensors:
            raise SensingError(f"{path}: two columns are called {name!r}; rename one")
        if not (ticks or cells.is_counter(values)):
            sensors[name] = values
    if not sensors:
        raise SensingError(f"{path}: has a clock or a counter, but no sensor")
    return tuple(sensors), np.array(list(sensors.values())), interval


def _moment(text: str) -> str | None:
    if not (found := _MOMENT.search(text)):
        return None
    year, month, day, hour, minute, second = map(int, found.groups())
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
