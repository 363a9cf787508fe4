"""Dates and times of day, as instruments and spreadsheets write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from sensing.recordings import Array

_TIME = r"(?<!\d)(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)"
_TIME_OF_DAY = re.compile(_TIME)
_MOMENT = re.compile(
    rf"\b(\d{{1,4}}[/. -](?:\d\d?|[a-z]{{3}})[/. -]\d{{1,4}}),?[ T]{{1,3}}{_TIME}( ?[ap]m)?", re.I
)
_DATE_FORMATS = ("%Y/%m/%d", "%d/%m/%Y", "%d/%b/%Y", "%m/%d/%Y")
_HALF_DAY = 12 * 3600
_SECONDS = {"ms": 0.001, "min": 60.0, "h": 3600.0}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (36526, 73051)  # the years 2000 to 2099
_UNIX_MILLISECONDS = (1e12, 4e12)


class Timing(NamedTuple):
    interval: float | None = None  # seconds between rows
    start: str | None = None  # ISO 8601


def typed_date(text: str) -> str | None:
    """The date of the first moment in the text, as it is written."""
    return found[1] if (found := _MOMENT.search(text)) else None


def moment(text: str) -> str | None:
    """The first moment in the text, in ISO 8601; None if its day and month could be swapped."""
    if not (found := _MOMENT.search(text)):
        return None
    date, hour, minute, second, half = found.groups()
    hours = int(hour) % 12 + 12 * ("p" in half.lower()) if half else int(hour)
    typed = f"{re.sub('[. -]', '/', date)} {hours}:{minute}:{second[:2]}"
    readings = set()
    for form in _DATE_FORMATS[:-1] if "." in date else _DATE_FORMATS:  # dots put the day first
        with suppress(ValueError):
            readings.add(datetime.strptime(typed, f"{form} %H:%M:%S").isoformat())
    return readings.pop() if len(readings) == 1 else None


def elapsed_seconds(cells: Sequence[str]) -> Array:
    """Since the first time of day among the cells, or NaN. Steps must be under six hours."""
    found = map(_TIME_OF_DAY.search, cells)
    seconds = np.array(
        [3600 * int(t[1]) + 60 * int(t[2]) + float(t[3].replace(",", ".")) if t else np.nan
         for t in found]
    )  # fmt: skip
    known = np.isfinite(seconds)
    seconds[known] = np.unwrap(seconds[known] - seconds[known][:1], period=_HALF_DAY)
    return seconds


def timing(ticks: Array, unit: str | None = None) -> Timing | None:
    """None if the ticks do not advance as a clock's do. With no `unit`, their size tells it."""
    known = np.flatnonzero(np.isfinite(ticks))
    steps = np.diff(ticks[known])
    if not (len(steps) and steps.min() >= 0 < steps.max()):
        return None
    first, step = float(ticks[known[0]]), float(steps.sum() / (known[-1] - known[0]))
    if not unit and _SPREADSHEET_DAYS[0] < first < _SPREADSHEET_DAYS[1] and step < 0.01:
        start = _SPREADSHEET_EPOCH + timedelta(seconds=round(first * 2 * _HALF_DAY))
        return Timing(round(step * 2 * _HALF_DAY, 3), start.isoformat())
    if not unit and _UNIX_MILLISECONDS[0] < first < _UNIX_MILLISECONDS[1]:
        unit = "ms"
    return Timing(step * _SECONDS.get(unit or "s", 1.0))
