"""ZIP archives, as Word documents, EPUB books and backups are, unpacked within limits."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sensing.errors import SensingError
from smellkg.errors import SmellKGError

MAX_UNPACKED_MEGABYTES = 100
# What zipfile raises for a damaged archive. A bad offset is an OSError, a bad name a ValueError.
ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, KeyError, EOFError),
    *(NotImplementedError, OSError, ValueError),
)


class Archive:
    """Unpacks members up to one limit for them all."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._room = MAX_UNPACKED_MEGABYTES * 10**6

    def has(self, name: str) -> bool:
        return name in self._archive.namelist()

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        self._room -= member.file_size
        if self._room < 0:
            raise SmellKGError(f"unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB")
        check_member(member)
        with self._archive.open(member) as file:
            return file.read(member.file_size)  # bounds the work even if the size is a lie


def check_member(member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise zipfile.BadZipFile("it is encrypted; save a copy without a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("its compression is not Deflate")  # others unpack without bound


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Archive]:
    with path.open("rb") as file:
        try:
            yield Archive(zipfile.ZipFile(file))
        except (SmellKGError, SensingError):
            raise
        except ZIP_ERRORS as error:
            cause = error.args[0] if isinstance(error, KeyError) else str(error) or "it is cut off"
            raise SmellKGError(f"is not {kind}, or is damaged ({cause})") from error
