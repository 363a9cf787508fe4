"""Pictures that people bring to match or to search with. They never enter the collection."""

import base64
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import abort
from PIL import Image
from werkzeug.datastructures import FileStorage

from detectors.errors import DetectorError
from detectors.pictures.opening import FORMATS, open_picture, preview
from smellkg.errors import one_line
from smellkg.sources import Source

MOST_MEGAPIXELS = 64
SHOWN_SIZE = 900
MOST_KEPT = 64


@dataclass(frozen=True)
class Dropped:
    """A reduced copy, with the size of the original."""

    jpeg: bytes
    width: int
    height: int

    @property
    def data_url(self) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(self.jpeg).decode()}"


class DroppedPictures:
    """The last few stay in memory, so that a search by picture can be paged and filtered."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Dropped] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, picture: Dropped) -> str:
        token = secrets.token_hex(12)
        with self._lock:
            self._kept[token] = picture
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return token

    def get(self, token: str) -> Dropped:
        return self._kept.get(token) or abort(404, "that picture is no longer kept; give it again")


@contextmanager
def received(upload: FileStorage | None) -> Iterator[tuple[Source, Dropped]]:
    if not upload:
        abort(400, "choose a picture")
    name = upload.filename or "the picture"
    with as_file(upload.read()) as path:
        _check_size(path, name)
        try:
            opened = open_picture(path, name)
        except DetectorError as error:
            abort(400, one_line(error))
        source = Source("picture", path, name, name)
        yield source, Dropped(preview(opened.image, SHOWN_SIZE), opened.width, opened.height)


@contextmanager
def as_file(content: bytes) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "picture")
        path.write_bytes(content)
        yield path


def _check_size(path: Path, name: str) -> None:
    """A small file can unpack to gigabytes. `open_picture` names every other fault."""
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(path, formats=FORMATS) as image,
    ):
        if image.width * image.height > MOST_MEGAPIXELS * 10**6:
            abort(413, f"{name}: over {MOST_MEGAPIXELS} megapixels; give a smaller copy")
