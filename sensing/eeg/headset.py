"""The tables that consumer headsets write: Muse, OpenBCI, Emotiv and their like."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from sensing import limits
from sensing.cells import is_simulated, mostly_numbers, read_cells, to_numbers, usual_extent
from sensing.clocks import elapsed_seconds
from sensing.eeg.channels import eeg_channels, electrode_name, is_electrode
from sensing.errors import SensingError
from sensing.headers import Rows, extent
from sensing.numerals import is_number
from sensing.recordings import SIMULATED, Array, Event

_STATED_RATE = re.compile(r"sampl\w{0,20}(?: rate| freq\w{0,6})?\W+(?:eeg_)?(\d+(?:\.\d+)?)", re.I)
_CLOCK = re.compile(r"(unix|lsl)?[ _]?(time[ _]?(stamps?)?|seconds|t)\b[ _(\[]*(m?s|sec)?\W*", re.I)
_USUAL_RATES = np.array([100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 2048])
_GAP_SECONDS = 0.1  # packets are stamped as they arrive, so smaller jumps are jitter
_MOST_SPREAD = 100  # a clock may span so many times the rows that there are
_TOP_ROWS = 200  # the header is among these


@dataclass(frozen=True)
class Signals:
    """A file's EEG as it was read, before it is examined."""

    values: Array  # (channels, points)
    names: list[str]
    rate: float
    events: list[Event]
    time: str | None = None
    faults: tuple[str, ...] = ()


def read_headset(path: Path, rate: float | None) -> Signals:
    """`rate` is the user's, and overrides the file's."""
    title, names, rows = _split(read_cells(path), path)
    picked = eeg_channels(names)
    if not picked or len(rows) < 2:
        raise SensingError(f"{path}: has no columns of EEG")
    check_size(path, len(picked), len(rows))
    faults = []
    if len(rows[-1]) < len(rows[-2]) or is_number(rows[-1][0]) < is_number(rows[-2][0]):
        faults.append("the last row is cut off or is no sample, and is left out")
        rows = rows[:-1]

    def cells(place: int) -> list[str]:
        return [row[place] if place < len(row) else "" for row in rows]

    def column(pattern: str | re.Pattern[str]) -> list[str] | None:
        found = (n for n, name in enumerate(names) if re.fullmatch(pattern, name[:100].lower()))
        return next(map(cells, found), None)

    values, places = to_numbers(list(map(cells, picked)), path), np.arange(len(rows))
    if not rate and (stated := _STATED_RATE.search(title)):
        rate = float(stated[1])
    if (clock := column(_CLOCK)) and (timing := _timing(_ticks(clock, path), rate)):
        rate, places = timing
    if not rate and (counter := column(r"(eeg\.)?counter")):
        # Emotiv's headsets count the samples of each second.
        ticks = to_numbers([counter], path)[0]
        if (np.diff(ticks) < 0).any() and np.nanmax(ticks) in (127, 255):
            rate = float(np.nanmax(ticks)) + 1
            faults.append(f"the file gives no rate; {rate:g} Hz is taken from its counter")
    if not rate:
        raise SensingError(f"{path}: gives no sampling rate; state it with --rate")
    if not places[-1] < _MOST_SPREAD * len(rows):
        raise SensingError(
            f"{path}: its clock leaps past the limit of {_MOST_SPREAD} times its rows; split it"
        )
    places = places.astype(int)
    check_size(path, len(picked), int(places[-1]) + 1)
    spread = np.full((len(picked), places[-1] + 1), np.nan)
    spread[:, places] = values
    events = [Event(0, 0, SIMULATED)] * is_simulated(title)
    markers = column(r"(marker|event|trigger).*") or []
    names_of = {marker: _marker_name(marker, path) for marker in set(markers)}
    at = 0
    for marker, run in groupby(markers, names_of.get):
        if marker:
            events.append(Event(places[at] / rate, 0, marker))
            limits.check(path, len(events), limits.RECORDINGS, "markers")
        at += len(list(run))
    return Signals(spread, [names[n] for n in picked], rate, events, faults=tuple(faults))


def is_headset_table(path: Path) -> bool:
    """Whether its header names electrodes, and not just sensors that are called T1 or P2."""
    try:
        title, names, _ = _split(read_cells(path, _TOP_ROWS), path)
    except SensingError:
        return False
    telling = [name for name in names if is_electrode(name) and electrode_name(name)[1].isalpha()]
    return len(telling) > 1 or "openbci" in title.lower()


def check_size(path: Path, channels: int, points: int) -> None:
    limits.check(path, channels, limits.EEG_CHANNELS, "channels")
    limits.check(path, channels * points, limits.EEG_VALUES, "values; split it")


def _marker_name(cell: str, path: Path) -> str:
    """Empty for 0, which headsets write between markers."""
    if not is_number(cell):
        return cell
    return f"{code:g}" if (code := to_numbers([[cell]], path)[0, 0]) else ""


def _split(rows: Rows, path: Path) -> tuple[str, list[str], Rows]:
    """The text above the table, the columns' names, and the samples."""
    first = rows[:_TOP_ROWS]
    width = usual_extent(first)
    numeric = (n for n, row in enumerate(first) if extent(row) > width / 2 and mostly_numbers(row))
    if (top := next(numeric, None)) is None:
        raise SensingError(f"{path}: has no rows of numbers")
    title = " ".join(cell for row in rows[:top] for cell in row)
    headers = [row for row in rows[:top] if extent(row) > width / 2]
    if not headers:
        return title, [f"column {n + 1}" for n in range(int(width))], rows[top:]
    # Groups' names may stand above the header, and units below it.
    header = max(reversed(headers), key=lambda row: sum(map(is_electrode, row)))
    return title, header, [row for row in rows[top:] if row != header]


def _ticks(cells: list[str], path: Path) -> Array:
    return to_numbers([cells], path)[0] if mostly_numbers(cells) else elapsed_seconds(cells)


def _timing(ticks: Array, rate: float | None) -> tuple[float, Array] | None:
    """The rate, and each row's place once dropouts are left open; or None for a useless clock."""
    known = np.flatnonzero(np.isfinite(ticks))
    if len(known) < max(2, len(ticks) / 2):
        return None
    ticks = np.interp(np.arange(len(ticks)), known, ticks[known] - ticks[known[0]])
    stride = min(64, len(ticks) // 2)
    if (usual := np.median(ticks[stride:] - ticks[:-stride]) / stride) <= 0:
        return None
    # No EEG is sampled under 20 Hz, so longer steps are in milliseconds or microseconds.
    unit = 1.0 if usual < 0.05 else 1e-3 if usual < 50 else 1e-6
    steps = np.diff(ticks) * unit
    steady = np.abs(steps) < _GAP_SECONDS
    if steps[steady].sum() <= 0:  # it counts whole seconds
        if steps.sum() <= 0:
            return None
        return (rate or _round_rate(len(steps) / steps.sum())), np.arange(len(ticks))
    rate = rate or _round_rate(1 / steps[steady].mean())
    jumps = np.where(steady, 1, np.maximum(1, np.round(steps * rate)))
    return rate, np.r_[0, np.cumsum(jumps)]


def _round_rate(measured: float) -> float:
    nearest = _USUAL_RATES[np.abs(_USUAL_RATES - measured).argmin()]
    return float(nearest if abs(nearest / measured - 1) < 0.01 else measured)
