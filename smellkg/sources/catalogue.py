"""A table that describes files, and which of its rows belongs to which file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from sensing.tables import read_table
from smellkg.errors import SmellKGError
from smellkg.records import Description, Problem
from smellkg.sources.descriptions import LABELS, describe, is_web_address, tidy, without_id
from smellkg.sources.labels import find_column, spellings
from smellkg.sources.source import kind_of

_FILE_LABELS = [
    *("file", "file name", "path", "file path", "relative path"),
    *("image", "image file", "image name", "picture", "datei", "dateiname", "fichier"),
    *("nom du fichier", "nome file", "bestand", "bestandsnaam", "datoteka"),
]
# With no column for the file, files are often called after one of these.
_KEY_LABELS = [*_FILE_LABELS, *LABELS["catalogue_id"], "name", "document", "image url", "url"]
_NAMES_SHOWN = 5
_NAME_SHOWN = 200  # characters
_LONGEST_KEY = 4096  # characters; no path is longer

Steps = tuple[str, ...]  # the folders and name of a path, in lower case


class Catalogue:
    """The rows of a catalogue, joined to files by path, name or stem."""

    def __init__(self, path: Path) -> None:
        self.path = path
        rows = read_table(path, expected=spellings(_KEY_LABELS))
        if not rows:
            raise SmellKGError(f"{path}: has no rows")
        column = find_column(rows[0], _KEY_LABELS)
        if column is None:
            raise SmellKGError(
                f"{path}: has no column called 'file', only {_some(map(repr, rows[0]))}"
            )
        self._rows: dict[str, list[dict[str, str]]] = defaultdict(list)
        names_file = find_column([column], _FILE_LABELS)
        for row in rows:
            self._rows[row.pop(column) if names_file else row[column]].append(row)

    def join(self, locations: Iterable[str]) -> tuple[dict[str, Description], list[Problem]]:
        """The description for each full path or URL that has one, and what could not be joined."""
        claims: dict[str, dict[str, int]] = defaultdict(dict)
        unmatched, contested = [], {}
        index = _index(locations)
        folder = self.path.parent.resolve()
        for key in self._rows:
            closeness, files = _closest(key, folder, index)
            if len(files) == 1:
                claims[files[0]][key] = closeness
            elif files:
                contested[key] = files
            else:
                unmatched.append(key or "(no file name)")

        problems = [
            self._problem(f"{key!r} fits {len(files)} files and describes none; give its full path")
            for key, files in contested.items()
            if not all(file in claims for file in files)
        ]
        descriptions = {}
        for location, keys in claims.items():
            best = max(keys.values())
            closest = [key for key in keys if keys[key] == best]
            unmatched += [key for key in keys if keys[key] != best]
            first, *others = (describe(row) for key in closest for row in self._rows[key])
            if all(other == first for other in others):
                descriptions[location] = first
            else:
                problems.append(self._problem(f"rows for {closest[0]!r} disagree; none was used"))
        if unmatched:
            rows = "1 row matches" if len(unmatched) == 1 else f"{len(unmatched)} rows match"
            problems.append(self._problem(f"{rows} no file: {_some(unmatched)}", failed=False))
        return _with_unique_ids(descriptions), problems

    def _problem(self, cause: str, failed: bool = True) -> Problem:
        return Problem(f"{self.path}: {cause}", failed)


def _with_unique_ids(descriptions: dict[str, Description]) -> dict[str, Description]:
    """Front and back of one object share its number, and must not replace each other."""
    uses = Counter(description.catalogue_id for description in descriptions.values())
    return {
        location: without_id(description) if uses[description.catalogue_id] > 1 else description
        for location, description in descriptions.items()
    }


def _index(locations: Iterable[str]) -> dict[Steps, list[str]]:
    """The locations under each ending of their path, with and without the suffix."""
    index = defaultdict(list)
    for location in dict.fromkeys(locations):
        steps = _steps(location) or ("",)
        for name in {steps[-1], tidy(PurePosixPath(steps[-1]).stem)}:
            for start in range(len(steps)):
                index[(*steps[start:-1], name)].append(location)
    return index


def _closest(key: str, folder: Path, index: dict[Steps, list[str]]) -> tuple[int, list[str]]:
    """The files that fit a key best, and a rank for how well."""
    for rank, steps in _readings(key, folder):
        if files := index.get(steps):
            # Where names differ only in letter case, the key's own spelling decides.
            exact = [file for file in files if Path(file).name == PurePosixPath(key).name]
            return (rank + 1, exact) if len(exact) == 1 else (rank, files)
    return 0, []


def _readings(key: str, folder: Path) -> Iterator[tuple[int, Steps]]:
    """The paths that a key may stand for, each with its rank, the likeliest first."""
    steps = _steps(key)
    if not steps or len(key) > _LONGEST_KEY:
        return
    has_suffix = kind_of(PurePosixPath(steps[-1])) is not None
    rank = 2 if has_suffix else 0
    yield rank + 8, _steps(str(folder / key))
    with suppress(OSError):  # a key can be too long for a path
        if (folder / key).is_file():  # the row is this file's, whether or not it is being added
            yield rank + 8, _steps(str((folder / key).parent.resolve() / steps[-1]))
            return
    yield rank + 4, steps
    if re.match(r"[/\\]|\w:[/\\]", key):  # a full path, from the machine where the table was made
        yield from ((rank, steps[start:]) for start in range(1, len(steps)))


def _steps(location: str) -> Steps:
    location = unquote(location) if is_web_address(location) else location
    steps: list[str] = []
    for step in re.split(r"[/\\]", unicodedata.normalize("NFC", location.casefold())):
        if step == ".." and steps:
            steps.pop()
        elif step not in ("", "."):
            steps.append(tidy(step))
    return tuple(steps)


def _some(names: Iterable[str]) -> str:
    listed = [tidy(name[:_NAME_SHOWN]) for name in names]
    return ", ".join(listed[:_NAMES_SHOWN]) + ("..." if len(listed) > _NAMES_SHOWN else "")
