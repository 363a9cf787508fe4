"""The collection's copies of added files, named by their content."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once all of it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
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

    def keep(self, path: Path, digest: str) -> None:
        if not self.is_intact(digest):
            with path.open("rb") as source, written_whole(self.original(digest)) as copy:
                shutil.copyfileobj(source, copy)

    def is_intact(self, digest: str) -> bool:
        return self.original(digest).exists() and content_digest(self.original(digest)) == digest
