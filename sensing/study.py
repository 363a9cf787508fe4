"""Studies: a manifest, a folder with a subfolder for each label, or one table."""

import hashlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

from tqdm import tqdm

from sensing import limits
from sensing.eeg.read import is_bids
from sensing.errors import SensingError
from sensing.folders import recording_files
from sensing.instruments import INSTRUMENTS, instrument_names, parse_kind
from sensing.manifests import TIMES, Entry, manifests_in, read_manifest, split_entry, trial_times
from sensing.numerals import parse_numbers
from sensing.recordings import Recording

ANNOTATION = "annotation"  # the column that holds the name of a trial's event
_SETTINGS = ("white", "dark", "region", "table", "rate")
_SHORTEST_TRIAL = 0.5  # seconds; a shorter annotation is a marker


@dataclass(frozen=True, eq=False)
class Row:
    """A recording or a trial, from each instrument, with what the study says about it."""

    recordings: tuple[Recording, ...]
    columns: dict[str, str]
    source: str  # the digest of the whole recording, which its trials share

    @property
    def name(self) -> str:
        onset = self.columns.get("onset_s")
        return self.recordings[0].name + (f", at {onset} s" if onset else "")

    @property
    def title(self) -> str:
        """Its name without the folders."""
        path = self.recordings[0].path
        return path.name + self.name.removeprefix(str(path))

    @cached_property
    def digest(self) -> str:
        return _digest(self.recordings)

    @property
    def span(self) -> tuple[float, float]:
        """Its start and end within its source, in seconds."""
        return next((r.span for r in self.recordings if r.span), (0, sys.float_info.max))

    @property
    def simulated(self) -> bool:
        return any(recording.simulated for recording in self.recordings)


@dataclass
class Study:
    path: Path
    instruments: tuple[str, ...]
    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a line for each input that was passed over
    notes: list[str] = field(default_factory=list)  # on how it was read

    @property
    def simulated(self) -> bool:
        return any(row.simulated for row in self.rows)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.columns))


def read_study(
    path: Path,
    kind: str,
    *,
    pair: Path | None = None,
    repeats: int | None = None,
    settings: Mapping[str, str] | None = None,
    tables: Sequence[bool] | None = None,
) -> Study:
    """Reads what can be read; the rest is named in `problems`.

    `pair` is the second instrument's study, in the same order. `repeats` says that each run of
    so many rows is one sample. `settings` (table, white, dark, region, rate, trial) apply where a
    manifest is silent. `tables` says for each instrument whether a table's rows are recordings,
    if known.
    """
    instruments = parse_kind(kind)
    if pair:
        if len(instruments) != 2:
            raise SensingError("--pair needs a kind of two instruments, such as spectra+spectra")
        first, second = (
            read_study(one, instruments[n], settings=settings, tables=tables and tables[n : n + 1])
            for n, one in enumerate((path, pair))
        )
        study = _pair(first, second)
    else:
        reader = _Reader(instruments, settings or {}, tables)
        jobs = list(reader.jobs(path))
        study = Study(path, instruments, notes=reader.notes)
        for job in tqdm(jobs, "Reading", unit="file", leave=False, disable=None, delay=1):
            try:
                study.rows += job()
            except SensingError as error:
                study.problems.append(str(error))
            except OSError as error:
                study.problems.append(f"{error.filename}: {error.strerror}")
            limits.check(path, len(study.rows), limits.RECORDINGS, "recordings and trials")
        study.problems = list(dict.fromkeys(study.problems))  # each trial of a bad file reports it
        if not study.rows:
            raise SensingError(
                study.problems[0] if study.problems else f"{path}: has no recordings"
            )
    if repeats:
        if study.problems or len(study.rows) % repeats:
            raise SensingError(f"{path}: its {len(study.rows)} rows are not runs of {repeats}")
        for n, row in enumerate(study.rows):
            row.columns["sample"] = str(n // repeats + 1)
    return study


class _Reader:
    """Splits a study into jobs that each read one file, or one row of a manifest."""

    def __init__(
        self, instruments: Sequence[str], settings: Mapping[str, str], tables: Sequence[bool] | None
    ) -> None:
        self.instruments = instruments
        self.settings = settings
        self.tables = tables
        self.names = instrument_names(instruments)
        self.notes: list[str] = []
        self._read = cache(self._read_file)

    def jobs(self, path: Path) -> Iterator[Callable[[], list[Row]]]:
        if not path.exists():
            raise SensingError(f"{path}: does not exist")
        candidates = manifests_in(path) if path.is_dir() else [path]
        for n, manifest in enumerate(candidates, 1):
            if entries := read_manifest(manifest, self.names):
                if others := ", ".join(other.name for other in candidates[n:]):
                    self.notes.append(
                        f"The manifest is {manifest.name}, not {others}. "
                        "To use another, give it in place of the folder."
                    )
                yield from (partial(self._entry, manifest, entry) for entry in entries)
                return
        if len(self.instruments) > 1:
            raise SensingError(
                f"{path}: paired instruments need --pair, or a manifest with the columns "
                + " and ".join(self.names)
            )
        if not path.is_dir():
            yield partial(self._rows, [path], {}, True)
            return
        for file in recording_files(path, self.instruments[0]):
            *folders, _ = file.relative_to(path).parts
            if folders and not is_bids(path):
                yield partial(self._rows, [file], {"label": folders[0]}, False)
            else:
                yield partial(self._rows, [file], {}, None)

    def _entry(self, manifest: Path, entry: Entry) -> list[Row]:
        files, columns = split_entry(manifest, entry, self.names)
        return self._rows(files, columns, False, beside_eeg="eeg" in entry)

    def _rows(
        self,
        files: list[Path],
        columns: dict[str, str],
        table: bool | None,
        beside_eeg: bool = False,
    ) -> list[Row]:
        given = {name: columns[name] for name in _SETTINGS if name in columns}
        settings = tuple({**self.settings, **given}.items())
        read = [
            self._read(n, file, settings, self.tables[n] if self.tables else table)
            for n, file in enumerate(files)
        ]
        if len({len(recordings) for recordings in read}) > 1:
            raise SensingError(f"{files[0]}: it and {files[1]} hold different numbers of samples")
        # A spectrum has no time, and beside EEG a trial's times are the EEG's. The rest goes with
        # each trial as it is.
        timed = {"eeg"} if beside_eeg or "eeg" in self.instruments else {"enose"}
        rows = []
        for whole in zip(*read, strict=True):
            described = {k: v for one in reversed(whole) for k, v in one.columns.items()}
            for trial in self._annotated(whole, columns) or [{}]:
                about = described | trial | columns
                onset, duration = trial_times(trial | columns, files[0])
                cut = () if onset is None and duration is None else timed
                parts = tuple(
                    one.trial(onset or 0, duration) if name in cut else one
                    for name, one in zip(self.instruments, whole, strict=True)
                )
                rows.append(Row(parts, about, _digest(whole)))
        return rows

    def _annotated(
        self, whole: Sequence[Recording], columns: dict[str, str]
    ) -> list[dict[str, str]]:
        """The columns of the trials that a file marks, unless the study says what to take."""
        recording = max(whole, key=lambda one: len(one.events))
        if {*TIMES} & {*columns} or not recording.events:
            return []
        (length,) = parse_numbers([self.settings.get("trial", "")], "--trial")
        if "label" in columns and math.isnan(length):
            return []
        end = recording.values.shape[1] * (recording.interval or 0)
        trials = []
        for event in recording.events:
            duration = min(event.duration, end - event.onset) if math.isnan(length) else length
            if duration >= _SHORTEST_TRIAL and 0 <= event.onset <= end - duration + 1e-9:
                name, _, stimulus = event.name.partition("/")
                times = dict(zip(TIMES, (f"{event.onset:.10g}", f"{duration:.10g}"), strict=True))
                trial = event.columns | times | {ANNOTATION: name}
                trials.append({"stimulus": stimulus} | trial if stimulus else trial)
        return trials

    def _read_file(
        self, column: int, file: Path, settings: tuple[tuple[str, str], ...], table: bool | None
    ) -> list[Recording]:
        if not file.is_file():
            raise SensingError(f"{file}: {'is not a file' if file.exists() else 'does not exist'}")
        return INSTRUMENTS[self.instruments[column]].read(file, dict(settings), table)


def _pair(first: Study, second: Study) -> Study:
    if problems := first.problems + second.problems:
        raise SensingError(f"{problems[0]}; so the rows cannot be paired in order")
    if len(first.rows) != len(second.rows):
        raise SensingError(
            f"{second.path}: has {len(second.rows)} rows to pair with {len(first.rows)}"
        )
    rows = [
        replace(a, recordings=a.recordings + b.recordings, columns=b.columns | a.columns)
        for a, b in zip(first.rows, second.rows, strict=True)
    ]
    return Study(
        first.path, first.instruments + second.instruments, rows, notes=first.notes + second.notes
    )


def _digest(recordings: Sequence[Recording]) -> str:
    return hashlib.sha256("".join(r.digest for r in recordings).encode()).hexdigest()[:32]
