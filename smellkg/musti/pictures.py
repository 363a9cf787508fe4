"""Finds a pair's picture: in a folder, at its URL, or as boxes in a COCO file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import unquote

from detectors.pictures.annotations import read_boxes
from smellkg.errors import SmellKGError
from smellkg.records import Sighting
from smellkg.sources import Source, download
from smellkg.sources.descriptions import is_web_address
from smellkg.vocabulary import Vocabulary

Entry = TypeVar("Entry")


class _Index(Generic[Entry]):
    """Entries by their whole path or URL, or else by a file name that can mean only one."""

    def __init__(self, entries: Iterable[tuple[list[str], Entry]], wanted: Iterable[str]) -> None:
        self._exact: dict[str, list[Entry]] = defaultdict(list)
        self._whole: dict[str, list[Entry]] = defaultdict(list)
        self._named: dict[str, list[Entry]] = defaultdict(list)
        for names, entry in entries:
            for index, key in ((self._exact, str), (self._whole, _plain), (self._named, _name)):
                for each in set(map(key, names)):
                    index[each].append(entry)
        self._claims = Counter(map(_name, set(map(_plain, wanted))))

    def find(self, image: str) -> Entry | None:
        whole = self._exact.get(image) or self._whole.get(_plain(image))
        found = whole or self._named.get(_name(image))
        if found and len(found) > 1:
            raise SmellKGError(f"{image}: {len(found)} pictures have this name")
        if found and not whole and self._claims[_name(image)] > 1:  # IIIF's are all default.jpg
            raise SmellKGError(f"{image}: another pair's picture has the same file name")
        return found[0] if found else None


class Pictures:
    """`wanted` is every pair's `image`. A URL is downloaded only if the folder lacks its file."""

    def __init__(self, folder: Path | None, wanted: Iterable[str]) -> None:
        self._folder = folder
        self._files = _Index(_files_in(folder) if folder else [], wanted)

    def find(self, image: str) -> Source:
        with suppress(SmellKGError) if is_web_address(image) else nullcontext():
            if path := self._files.find(image):  # a URL settles what its file name cannot
                return Source("picture", path, str(path.resolve()), path.name)
        if is_web_address(image):
            path = download(image)
            return Source("picture", path, image, _name(image))
        if self._folder is None:
            raise SmellKGError(f"{image}: not a URL; give the pictures' folder with --images")
        raise SmellKGError(f"{image}: no such picture in {self._folder}")


class Boxes:
    """What annotations say that each picture shows."""

    def __init__(self, path: Path, vocabulary: Vocabulary, wanted: Iterable[str]) -> None:
        self.path = path
        pictures = read_boxes(path, images=Path())
        classes = {each.label for picture in pictures for each in picture.objects}
        concepts = {name: found.iri for name in classes if (found := vocabulary.class_named(name))}
        self.unknown_classes = sorted(classes - concepts.keys())
        if classes and not concepts:
            raise SmellKGError(f"{path}: none of its classes is the English name of a concept")
        entries = []
        for picture in pictures:
            known = [each for each in picture.objects if each.label in concepts]
            seen = tuple(Sighting(concepts[each.label], each.score, None) for each in known)
            entries.append(([picture.path.as_posix(), *filter(None, [picture.url])], seen))
        self._sightings = _Index(entries, wanted)

    def find(self, image: str) -> tuple[Sighting, ...]:
        sightings = self._sightings.find(image)
        if sightings is None:
            raise SmellKGError(f"{image}: no such picture in {self.path}")
        return sightings


def _files_in(folder: Path) -> list[tuple[list[str], Path]]:
    files = filter(Path.is_file, folder.rglob("*"))
    return [([path.relative_to(folder).as_posix()], path) for path in files]


def _plain(location: str) -> str:
    """Without what differs between copies: the scheme, escapes, letter case and kind of slash."""
    text = unicodedata.normalize("NFC", unquote(location.strip())).casefold()
    return re.sub(r"[\\/]+", "/", re.sub(r"^https?:", "", text))


def _name(location: str) -> str:
    path = re.split(r"[?#]", location)[0] if is_web_address(location) else location
    return _plain(path).rpartition("/")[2]
