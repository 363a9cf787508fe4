"""EEG files, through MNE, as recordings in microvolts."""

import re
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sensing import limits
from sensing.cells import column_name
from sensing.eeg.channels import eeg_channels, electrode_name
from sensing.eeg.companions import brainvision_files, check_beside
from sensing.eeg.faults import examine
from sensing.eeg.headset import Signals, check_size, read_headset
from sensing.errors import SensingError
from sensing.numerals import parse_numbers
from sensing.recordings import SIMULATED, Event, Recording
from sensing.tables import SPREADSHEET_SUFFIXES, decode

MNE_SUFFIXES = frozenset({".edf", ".bdf", ".vhdr", ".set", ".fif"})
SUFFIXES = MNE_SUFFIXES | SPREADSHEET_SUFFIXES | {".csv", ".tsv", ".txt"}

_BIDS_NAME = re.compile(r"sub-[^_]+_.*eeg")
_MARKER_TYPE = re.compile(r"^(Stimulus|Response|Event|Comment)/")  # as BrainVision's begin
_NO_TRIAL = re.compile(r"bad|edge|boundary|new segment", re.I)
_BLANKED_DATES = ("1970-01-01", "1985-01-01", "2000-01-01")  # what anonymisers write


def is_bids(folder: Path) -> bool:
    return (folder / "dataset_description.json").is_file()


def is_bids_recording(path: Path) -> bool:
    return path.suffix.lower() in MNE_SUFFIXES and bool(_BIDS_NAME.fullmatch(path.stem))


def read_eeg(
    path: Path, settings: Mapping[str, str] | None = None, table: bool | None = None
) -> list[Recording]:
    """The file's one recording. `settings` may give the `rate` of a table."""
    if not path.is_file():
        raise SensingError(f"{path}: does not exist")
    columns: dict[str, str] = {}
    if path.suffix.lower() in MNE_SUFFIXES:
        signals, columns = _read_with_mne(path)
    else:
        (rate,) = parse_numbers([(settings or {}).get("rate", "")], f"{path}: its rate")
        signals = read_headset(path, rate if rate > 0 else None)
    if not 1e-3 < signals.rate <= limits.EEG_RATE:
        raise SensingError(
            f"{path}: has a rate of {signals.rate:g} Hz; the limit is {limits.EEG_RATE:,}"
        )
    channels = tuple(map(electrode_name, signals.names))
    name, count = Counter(channels).most_common(1)[0]
    if count > 1:
        raise SensingError(f"{path}: {count} channels are {name}; rename all but one")
    values, faults = examine(signals.values, channels, signals.rate)
    return [
        Recording(
            path,
            values,
            channels,
            interval=1 / signals.rate,
            time=signals.time,
            columns=columns,
            faults=signals.faults + faults,
            simulated=any(event.name == SIMULATED for event in signals.events),
            events=tuple(event for event in signals.events if event.name != SIMULATED),
        )
    ]


def _read_with_mne(path: Path) -> tuple[Signals, dict[str, str]]:
    import mne

    if path.suffix.lower() == ".set":
        _check_matlab(path)
    try:
        with warnings.catch_warnings(record=True) as caught, mne.use_log_level("warning"):
            warnings.simplefilter("always")
            raw, columns = _open(path)
            check_beside(path, filter(None, raw.filenames))  # its samples are not yet read
            signals = _signals(raw, path, [str(warning.message) for warning in caught])
    except SensingError:
        raise
    except FileNotFoundError as error:
        raise SensingError(f"{path}: a file that belongs to it is missing ({error})") from error
    except Exception as error:  # MNE's readers fail in many ways on a damaged file
        cause = " ".join(str(error).split())[:150] or type(error).__name__
        raise SensingError(f"{path}: is not continuous EEG, or is damaged ({cause})") from error
    return signals, columns


def _check_matlab(path: Path) -> None:
    """One wrong byte can crash SciPy's reader, so another process tries the file first."""
    limits.check(path, path.stat().st_size / 1e6, limits.EEGLAB_MEGABYTES, "MB")
    program = "import sys, scipy.io; scipy.io.loadmat(sys.argv[1])"
    trial = subprocess.run([sys.executable, "-Pc", program, path], capture_output=True, check=False)
    if trial.returncode not in (0, 1):  # 1 is an ordinary error, which MNE will report
        raise SensingError(f"{path}: is damaged (MATLAB's format cannot be read from it)")


def _open(path: Path) -> tuple[Any, dict[str, str]]:
    """MNE's recording, and what BIDS says of it."""
    options = {"overrides": brainvision_files(path)} if path.suffix.lower() == ".vhdr" else {}
    if is_bids_recording(path) and any(map(is_bids, path.absolute().parents)):
        import mne_bids

        named = mne_bids.get_bids_path_from_fname(path.absolute(), check=False)
        entities = {"subject": f"sub-{named.subject}", "session": named.session, "task": named.task}
        raw = mne_bids.read_raw_bids(named, extra_params=options)
        return raw, {k: v for k, v in entities.items() if v}
    from mne.io import read_raw

    if path.suffix.lower() not in (".edf", ".bdf"):
        return read_raw(path, **options), {}
    # Annotations come in any encoding. Latin-1 hands over their bytes, to be read like any text.
    raw = read_raw(path, encoding="latin1")
    notes = sorted(set(raw.annotations.description))
    if notes:
        texts = decode("\n".join(notes).encode("latin1"), str(path)).split("\n")
        raw.annotations.rename(dict(zip(notes, texts, strict=True)))
    return raw, {}


def _signals(raw: Any, path: Path, warned: list[str]) -> Signals:
    rate, kinds = float(raw.info["sfreq"]), raw.get_channel_types()
    candidates = [n for n, kind in enumerate(kinds) if kind == "eeg"]
    picked = [candidates[n] for n in eeg_channels([raw.ch_names[n] for n in candidates])]
    if not picked:
        raise SensingError(f"{path}: has no EEG channels")
    check_size(path, len(picked), int(raw.n_times))
    limits.check(path, len(raw.annotations), limits.RECORDINGS, "annotations")
    names = [raw.ch_names[n] for n in picked]
    values = raw.get_data(picked)
    values *= 1e6
    values[np.isin(names, raw.info["bads"])] = np.nan
    events = []
    for note in raw.annotations:
        onset, duration = float(note["onset"] - raw.first_time), float(note["duration"])
        name = _MARKER_TYPE.sub("", note["description"]).strip()
        if name.lower().startswith("bad"):
            values[:, max(0, round(onset * rate)) : round((onset + duration) * rate)] = np.nan
        if not _NO_TRIAL.match(name):
            extras = (note.get("extras") or {}).items()
            columns = {column_name(k): str(v) for k, v in extras if v is not None}
            events.append(Event(onset, duration, name, columns))
    if not events and "stim" in kinds:
        from mne import find_events

        trigger = raw.ch_names[kinds.index("stim")]
        found = find_events(raw, trigger, shortest_event=1, mask=0xFFFF, verbose="error")
        events = [Event((at - raw.first_samp) / rate, 0, str(code)) for at, _, code in found]
    time = raw.info["meas_date"] and raw.info["meas_date"].strftime("%Y-%m-%dT%H:%M:%S")
    cut_off = any("does not match the file size" in warning for warning in warned)
    return Signals(
        values,
        names,
        rate,
        events,
        None if not time or time.startswith(_BLANKED_DATES) else time,
        ("the file is not as long as its header says",) * cut_off,
    )
