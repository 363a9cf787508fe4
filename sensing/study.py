"""Studies: a manifest, a folder with a subfolder for each label, or one table."""

import hashlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from unicodedata import normalize

from tqdm import tqdm

from sensing.cells import column_name, mostly_numbers
from sensing.eeg.read import is_bids, is_bids_recording
from sensing.errors import SensingError
from sensing.instruments import INSTRUMENTS, instrument_names, parse_kind
from sensing.recordings import Recording
from sensing.spectra.envi import find_header, reference_kind
from sensing.tables import SPREADSHEET_SUFFIXES, parse_numbers, read_rows, read_table

ANNOTATION = "annotation"  # the column that holds the name of a trial's event
FILE_COLUMNS = ("file", "filename", "file name", "path")
_TABLE_SUFFIXES = SPREADSHEET_SUFFIXES | {".csv", ".tsv", ".txt"}
_MANIFEST_NAMES = ("manifest", "index", "study", "metadata", "labels")
_NOTE_NAMES = ("readme", "license", "licence", "notes")
_SETTINGS = ("white", "dark", "region", "table", "rate")
_TIMES = ("onset_s", "duration_s")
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
        study = Study(path, instruments)
        reader = _Reader(instruments, settings or {}, tables)
        jobs = list(reader.jobs(path))
        for job in tqdm(jobs, "Reading", unit="file", leave=False, disable=None, delay=1):
            try:
                study.rows += job()
            except SensingError as error:
                study.problems.append(str(error))
            except OSError as error:
                study.problems.append(f"{error.filename}: {error.strerror}")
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


def recording_files(folder: Path, instrument: str) -> list[Path]:
    """The instrument's files at any depth, without notes, hidden files and reference cubes."""
    if is_bids(folder):
        found = sorted(filter(is_bids_recording, folder.glob("sub-*/**/*")))
        return found if instrument == "eeg" else []
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in INSTRUMENTS[instrument].suffixes
        and path.is_file()
        and not any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
        and path.stem.lower() not in _NOTE_NAMES + _MANIFEST_NAMES
        and not reference_kind(path)
        and find_header(path) in (None, path)
    ]


class _Reader:
    """Splits a study into jobs that each read one file, or one row of a manifest."""

    def __init__(
        self, instruments: Sequence[str], settings: Mapping[str, str], tables: Sequence[bool] | None
    ) -> None:
        self.instruments = instruments
        self.settings = settings
        self.tables = tables
        self.names = instrument_names(instruments)
        self._read = cache(self._read_file)

    def jobs(self, path: Path) -> Iterator[Callable[[], list[Row]]]:
        if not path.exists():
            raise SensingError(f"{path}: does not exist")
        inside = sorted(path.iterdir()) if path.is_dir() else []
        candidates = [file for file in inside if file.stem.lower() in _MANIFEST_NAMES]
        for manifest in candidates if path.is_dir() else [path]:
            if entries := self._manifest(manifest):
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

    def _manifest(self, path: Path) -> list[dict[str, str]]:
        """Its entries, or none if the file is something else."""
        if path.suffix.lower() not in _TABLE_SUFFIXES or not path.is_file():
            return []
        expected = {*FILE_COLUMNS, *self.names}
        top = read_rows(path)[:20]
        header = next((row for row in top if expected & set(map(column_name, row))), None)
        # A table of measurements may also name its source file.
        if header is None or (len(top[-1]) > 12 and mostly_numbers(top[-1])):
            return []
        if not (entries := read_table(path, expected)):
            raise SensingError(f"{path}: has no recordings")
        return [{column_name(key): cell for key, cell in entry.items()} for entry in entries]

    def _entry(self, manifest: Path, entry: dict[str, str]) -> list[Row]:
        def beside(name: str) -> Path:
            # Windows writes backslashes, and macOS writes accents apart from their letters.
            name = name.replace("\\", "/")
            spellings = (name, normalize("NFC", name), normalize("NFD", name))
            paths = [manifest.parent / spelling for spelling in spellings]
            return next((path for path in paths if path.exists()), paths[0])

        files = []
        for name in self.names:
            columns = (name, *FILE_COLUMNS) if len(self.names) == 1 else (name,)
            if not (file := next((entry[c] for c in columns if entry.get(c)), None)):
                first = next(filter(None, entry.values()), "")
                raise SensingError(f"{manifest}: the row with {first!r} names no {name} file")
            files.append(beside(file))
        described = {k: v for k, v in entry.items() if v and k not in (*FILE_COLUMNS, *INSTRUMENTS)}
        references = {k: str(beside(entry[k])) for k in ("white", "dark") if entry.get(k)}
        return self._rows(files, described | references, False, beside_eeg="eeg" in entry)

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
                times = parse_numbers([(trial | columns).get(k, "") for k in _TIMES], files[0])
                onset, duration = (None if math.isnan(time) else time for time in times)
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
        if {*_TIMES} & {*columns} or not recording.events:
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
                times = dict(zip(_TIMES, (f"{event.onset:.10g}", f"{duration:.10g}"), strict=True))
                trial = event.columns | times | {ANNOTATION: name}
                trials.append({"stimulus": stimulus} | trial if stimulus else trial)
        return trials

    def _read_file(
        self, column: int, file: Path, settings: tuple[tuple[str, str], ...], table: bool | None
    ) -> list[Recording]:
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
    return Study(first.path, first.instruments + second.instruments, rows)


def _digest(recordings: Sequence[Recording]) -> str:
    return hashlib.sha256("".join(r.digest for r in recordings).encode()).hexdigest()[:32]
