"""The collection's copies of added files, named by their content."""

import gzip
import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import msgspec
from pyoxigraph import Quad, RdfFormat, parse


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:20]


@contextmanager
def written_whole(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once all of it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Files:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def original(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def preview(self, digest: str) -> Path:
        """A JPEG that a browser can show: upright, reduced, and without the camera's metadata."""
        return self.original(digest).with_suffix(".preview.jpg")

    def keep(self, path: Path, digest: str) -> bool:
        """False if the file no longer has that content."""
        if self.is_intact(digest):
            return True
        with path.open("rb") as source, written_whole(self.original(digest)) as copy:
            shutil.copyfileobj(source, copy)
        return self.is_intact(digest)

    def is_intact(self, digest: str) -> bool:
        return self.original(digest).exists() and content_digest(self.original(digest)) == digest

    def quads(self, digest: str) -> Iterator[Quad]:
        """The statements of an import."""
        with gzip.open(self.original(digest)) as file:
            yield from parse(cast(IO[bytes], file), RdfFormat.N_QUADS, lenient=True)

    def needed_by(self, digests: Iterable[str]) -> set[Path]:
        """The copies and previews of these that exist."""
        paths = {path for each in digests for path in (self.original(each), self.preview(each))}
        return set(filter(Path.exists, paths))
