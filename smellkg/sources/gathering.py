"""Finding the texts and pictures in what a user names."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from smellkg.errors import USER_ERRORS, SmellKGError, one_line
from smellkg.progress import progress
from smellkg.records import Description, Problem
from smellkg.sources.catalogue import Catalogue
from smellkg.sources.descriptions import filled, is_web_address
from smellkg.sources.iiif import is_manifest
from smellkg.sources.remote import remote_sources
from smellkg.sources.source import TABLE_SUFFIXES, UNSUPPORTED, Source, kind_of
from smellkg.storage.folder import SETTINGS

MAX_DEPTH = 100  # of folders in folders
_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


def gather(
    locations: Iterable[str | Path], metadata: Path | None = None, cache: Path | None = None
) -> Iterator[Source | Problem]:
    """Each text and picture at these paths and URLs, once, and each reason to pass one over.

    `metadata` is a catalogue, which wins over those in the folders; if it cannot be read, the
    error is raised before any source is given. URLs are downloaded to `cache` as they are reached.
    """
    given = Catalogue(metadata) if metadata else None
    listing = _Listing(given_catalogue=metadata)
    for location in locations:
        listing.add(location)
    yield from listing.problems

    descriptions: dict[str, Description] = {}
    for table, files in listing.catalogues():
        try:
            catalogue = given if given and table == metadata else Catalogue(table)
        except USER_ERRORS as error:
            yield Problem(one_line(error))
            continue
        joined, problems = catalogue.join(files)
        for location, description in joined.items():
            descriptions[location] = filled(descriptions.get(location, Description()), description)
        # Rows for a folder's other files are no news to someone who named only one.
        is_whole = table == metadata or table.parent.resolve() in listing.folders
        yield from (problem for problem in problems if is_whole or problem.failed)

    seen = set()
    for location, file in progress(listing.entries.items(), "Gathering", "file"):
        description = descriptions.get(location, Description())
        if file is None:
            yield from remote_sources(location, description, cache)
        elif file.origin not in seen:  # links may lead to one file by two names
            seen.add(file.origin)
            yield replace(file, description=description)


@dataclass
class _Listing:
    """What lies at the named locations, before anything is read or downloaded."""

    given_catalogue: Path | None
    entries: dict[str, Source | None] = field(default_factory=dict)  # None until it is fetched
    problems: list[Problem] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)  # those that were listed whole
    _tables: dict[Path, list[Path]] = field(default_factory=dict)  # the catalogues in each folder

    def add(self, location: str | Path) -> None:
        path = Path(location)
        try:
            if isinstance(location, str) and is_web_address(location):
                self.entries[location] = None
            elif "://" in str(location):
                self.problems.append(Problem(f"{location}: only http and https URLs are read"))
            elif path.is_dir():
                self._add_folder(path)
            elif path.suffix.lower() == ".json" and is_manifest(path):
                self.entries[str(path.resolve())] = None
            elif path.is_file() and self._is_catalogue(path):
                self.problems.append(Problem(f"{path}: is a catalogue, not a text", failed=False))
            else:
                self._add_file(path)
                self._note_catalogues(path.parent)
        except USER_ERRORS as error:
            self.problems.append(Problem(one_line(error)))

    def catalogues(self) -> Iterator[tuple[Path, list[str]]]:
        """Each catalogue with the locations that it may describe, the strongest first."""
        if self.given_catalogue:
            yield self.given_catalogue, list(self.entries)
        below: dict[Path, list[str]] = {folder: [] for folder in self._tables}
        for location in filter(self.entries.get, self.entries):
            for folder in filter(below.__contains__, Path(location).parents):
                below[folder].append(location)
        for folder in sorted(below, key=lambda folder: -len(folder.parts)):
            yield from ((table, below[folder]) for table in self._tables[folder])

    def _add_file(self, path: Path) -> None:
        # A link keeps its own name, which is the one that a catalogue knows.
        self.entries[str(path.parent.resolve() / path.name)] = Source.of(path)

    def _add_folder(self, folder: Path) -> None:
        if not self._walk(folder):
            self.problems.append(Problem(f"{folder}: holds no texts or pictures to add", False))

    def _walk(self, folder: Path, depth: int = 0) -> bool:
        """List a folder, and say whether it holds anything."""
        if folder.resolve() in self.folders:  # named twice
            return True
        if depth > MAX_DEPTH:
            raise SmellKGError(f"{folder}: lies more than the limit of {MAX_DEPTH} folders deep")
        if (folder / SETTINGS).exists():
            return False
        self.folders.add(folder.resolve())
        self._note_catalogues(folder)
        holds_any = False
        for path in sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name)):
            if path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_FILES:
                continue
            try:
                if path.is_dir() and path.is_symlink():
                    self.problems.append(Problem(f"{path}: is a link; name it to add it", False))
                elif path.is_dir():
                    holds_any |= self._walk(path, depth + 1)
                elif kind_of(path) is None:
                    self.problems.append(Problem(f"{path}: {UNSUPPORTED}", failed=False))
                elif not self._is_catalogue(path):
                    self._add_file(path)
                    holds_any = True
            except USER_ERRORS as error:
                self.problems.append(Problem(one_line(error)))
        return holds_any

    def _note_catalogues(self, folder: Path) -> None:
        if folder.resolve() not in self._tables and os.access(folder, os.R_OK):
            self._tables[folder.resolve()] = sorted(
                path
                for path in folder.iterdir()
                if _is_called_metadata(path) and not self._is_given_catalogue(path)
            )

    def _is_catalogue(self, path: Path) -> bool:
        return _is_called_metadata(path) or self._is_given_catalogue(path)

    def _is_given_catalogue(self, path: Path) -> bool:
        return self.given_catalogue is not None and path.samefile(self.given_catalogue)


def _is_called_metadata(path: Path) -> bool:
    return path.stem.lower() == "metadata" and path.suffix.lower() in TABLE_SUFFIXES
