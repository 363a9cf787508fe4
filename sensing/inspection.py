"""A first look at files: what they hold, and a manifest to start from."""

import csv
import io
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sensing.cells import column_name
from sensing.eeg.headset import is_headset_table
from sensing.eeg.read import MNE_SUFFIXES, is_bids
from sensing.errors import SensingError
from sensing.folders import recording_files
from sensing.instruments import INSTRUMENTS
from sensing.recordings import Array, Recording
from sensing.spectra.envi import find_header, references_beside
from sensing.spectra.read import StackedTablesError, read_spectra

_FORMULA_STARTS = ("=", "+", "-", "@")
_BARS = "▁▂▃▄▅▆▇█"
_SKETCH_WIDTH = 40


@dataclass(frozen=True)
class Channel:
    name: str
    least: float | None  # None when it has no usable reading
    median: float | None
    most: float | None
    sketch: str


@dataclass(frozen=True)
class Summary:
    file: str
    kind: str
    recordings: int
    shape: str
    about: dict[str, str]
    channels: list[Channel]  # of the first recording
    faults: list[str]


def guess_instrument(path: Path) -> str:
    """Spectra are told by an axis that looks like wavelengths, and EEG by its electrodes."""
    if path.is_dir():
        if any(file.suffix.lower() in MNE_SUFFIXES for file in recording_files(path, "eeg")):
            return "eeg"
        files = [file for name in ("enose", "spectra") for file in recording_files(path, name)[:1]]
        if not files:
            raise SensingError(f"{path}: has no recordings")
        return guess_instrument(files[-1])
    if find_header(path):
        return "spectra"
    if path.suffix.lower() in MNE_SUFFIXES or is_headset_table(path):
        return "eeg"
    try:
        wavelengths = read_spectra(path)[0].wavelengths
    except StackedTablesError:
        return "spectra"
    except SensingError:
        return "enose"
    plausible = wavelengths is not None and 100 <= wavelengths.min() < wavelengths.max() < 30_000
    return "spectra" if plausible else "enose"


def read_file(path: Path, instrument: str, settings: Mapping[str, str]) -> list[Recording]:
    return INSTRUMENTS[instrument].read(path, settings, None)


def summarise(recordings: Sequence[Recording], instrument: str) -> Summary:
    first = recordings[0]
    count, points = first.values.shape
    if instrument == "spectra":
        span = first.wavelengths
        shape = f"{points} bands" + ("" if span is None else f" from {span[0]:g} to {span[-1]:g}")
    elif instrument == "eeg" and first.interval:
        shape = f"{count} channels, {points * first.interval:.4g} s at {1 / first.interval:.5g} Hz"
    elif points == 1:
        shape = f"{count} features"
    else:
        rate = f", every {first.interval:g} s" if first.interval else ""
        shape = f"{count} channels, {points} readings{rate}"
    about = {"recorded": first.time} if first.time else {}
    if first.simulated:
        about["simulated"] = "yes"
    if events := Counter(event.name for event in first.events):
        listed = [f"{name} ({times})" for name, times in events.most_common(6)]
        about["annotations"] = ", ".join(listed + [f"… ({len(events)} kinds)"] * (len(events) > 6))
    measured = set(map(column_name, first.channels))
    for column in (name for name in first.columns if name not in measured):
        values = list(dict.fromkeys(one.columns.get(column, "") for one in recordings))
        more = f", … ({len(values)} values)" if len(values) > 6 else ""
        about[column] = ", ".join(values[:6]) + more
    return Summary(
        str(first.path),
        instrument,
        len(recordings),
        shape if len(recordings) == 1 else f"{len(recordings)} recordings of {shape}",
        about,
        list(map(_channel, first.channels, first.values)) if points > 1 else [],
        [f"row {r.row}: {fault}" if r.row else fault for r in recordings for fault in r.faults],
    )


def _channel(name: str, values: Array) -> Channel:
    if np.isnan(values).all():
        return Channel(name, None, None, None, "")
    least, median, most = map(float, np.nanquantile(values, [0, 0.5, 1]))
    heights = (values - least) / (most - least or 1) * (len(_BARS) - 1)
    parts = np.array_split(heights, min(_SKETCH_WIDTH, len(values)))
    sketch = "".join(" " if np.isnan(p).all() else _BARS[round(np.nanmean(p))] for p in parts)
    return Channel(name, least, median, most, sketch)


def draft_manifest(
    folder: Path, instrument: str, home: Path, settings: Mapping[str, str]
) -> tuple[str, list[str]]:
    """A CSV manifest of the folder's files, to be kept in `home`; and the unreadable files."""
    entries, problems = [], []
    for file in recording_files(folder, instrument):
        try:
            recordings = read_file(file, instrument, settings)
        except SensingError as error:
            problems.append(str(error))
            continue
        except OSError as error:
            problems.append(f"{file}: {error.strerror}")
            continue
        *folders, _ = file.relative_to(folder).parts
        references = references_beside(file) if find_header(file) else {}
        faults = "; ".join(dict.fromkeys(f for one in recordings for f in one.faults))
        subject = recordings[0].columns.get("subject", "")
        entries.append(
            {
                "file": _relative(file, home),
                "label": _as_text(folders[0] if folders and not is_bids(folder) else ""),
                **({"subject": _as_text(subject)} if instrument == "eeg" else {}),
                "day": (recordings[0].time or "")[:10],
                "concept": "",
                **{kind: _relative(path, home) for kind, path in references.items()},
                **({"region": ""} if find_header(file) else {}),
                "faults": _as_text(faults),
            }
        )
    if not entries:
        raise SensingError(problems[0] if problems else f"{folder}: has no recordings")
    text = io.StringIO()
    columns = list(dict.fromkeys(column for entry in entries for column in entry))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(entries)
    return text.getvalue(), problems


def _relative(file: Path, home: Path) -> str:
    name = Path(os.path.relpath(file, home)).as_posix()
    return f"./{name}" if name.startswith(_FORMULA_STARTS) else name


def _as_text(cell: str) -> str:
    """A space keeps a spreadsheet from running the cell, and is dropped when it is read back."""
    return f" {cell}" if cell.startswith(_FORMULA_STARTS) else cell
