"""Manifests: tables with a row for each recording or trial, which names its files."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from sensing import limits
from sensing.cells import column_name, mostly_numbers, read_cells
from sensing.errors import SensingError
from sensing.instruments import INSTRUMENTS
from sensing.numerals import parse_numbers
from sensing.tables import SPREADSHEET_SUFFIXES, by_header, read_rows

MANIFEST_NAMES = ("manifest", "index", "study", "metadata", "labels")
TIMES = ("onset_s", "duration_s")

_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "path", "file path", "filepath")
_SUFFIXES = SPREADSHEET_SUFFIXES | {".csv", ".tsv", ".txt"}
_SECONDS = r"(?:s|secs?|seconds?)"
_TIME_COLUMN = re.compile(rf"(onset|duration)[ _(\[-]*({_SECONDS}|ms|min)?[)\]]?")

Entry = dict[str, str]


def manifests_in(folder: Path) -> list[Path]:
    """The tables that are named like one."""
    named = (file for file in folder.iterdir() if file.stem.lower() in MANIFEST_NAMES)
    return sorted(file for file in named if file.suffix.lower() in _SUFFIXES)


def read_manifest(path: Path, instruments: Sequence[str]) -> list[Entry]:
    """Its entries, or none if the file is something else."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return []
    expected = {*_FILE_COLUMNS, *instruments}
    top = read_rows(path, most=20)
    header = next((row for row in top if expected & set(map(column_name, row))), None)
    # A table of measurements may also name its source file.
    if header is None or (len(top[-1]) > 12 and mostly_numbers(top[-1])):
        return []
    rows = read_cells(path)
    limits.check(path, len(rows) - 1, limits.RECORDINGS, "recordings")
    if not (entries := by_header(rows, path, expected)):
        raise SensingError(f"{path}: has no recordings")
    names = _standard_names(list(map(column_name, entries[0])), path)
    return [dict(zip(names, entry.values(), strict=True)) for entry in entries]


def split_entry(
    manifest: Path, entry: Entry, instruments: Sequence[str]
) -> tuple[list[Path], dict[str, str]]:
    """Each instrument's file, and what the entry says of them."""
    files = []
    for name in instruments:
        columns = (name, *_FILE_COLUMNS) if len(instruments) == 1 else (name,)
        if not (file := next((entry[c] for c in columns if entry.get(c)), None)):
            first = next(filter(None, entry.values()), "")
            raise SensingError(f"{manifest}: the row with {first!r} names no {name} file")
        files.append(_beside(manifest, file))
    described = {k: v for k, v in entry.items() if v and k not in (*_FILE_COLUMNS, *INSTRUMENTS)}
    references = {k: str(_beside(manifest, entry[k])) for k in ("white", "dark") if entry.get(k)}
    times = {k: re.sub(rf"(?<=\d)\s?{_SECONDS}$", "", entry[k]) for k in TIMES if entry.get(k)}
    trial_times(times, f"{manifest}: the trial in {files[0].name}")
    return files, described | references | times


def trial_times(columns: Mapping[str, str], name: Path | str) -> list[float | None]:
    """The onset and the duration in seconds, where they are given."""
    times = parse_numbers([columns.get(column, "") for column in TIMES], name)
    return [None if math.isnan(time) else time for time in times]


def _standard_names(names: list[str], path: Path) -> list[str]:
    """`Onset (s)` is onset_s. Without an onset, a bare `duration` may be that of storage."""
    times = {name: found for name in names if (found := _TIME_COLUMN.fullmatch(name))}
    has_onset = any(found[1] == "onset" for found in times.values())
    renamed = {}
    for name, found in times.items():
        if f"{found[1]}_s" in names:
            continue
        if found[2] not in ("ms", "min"):
            if has_onset or found[2]:
                renamed[name] = f"{found[1]}_s"
        elif has_onset:
            raise SensingError(f"{path}: give {name!r} in seconds, as {found[1]}_s")
    return [renamed.get(name, name) for name in names]


def _beside(manifest: Path, name: str) -> Path:
    # Windows writes backslashes, and macOS writes accents apart from their letters.
    name = name.replace("\\", "/")
    paths = [
        manifest.parent / one for one in (name, normalize("NFC", name), normalize("NFD", name))
    ]
    return next((path for path in paths if path.exists()), paths[0])
