"""A whole collection as one ZIP file, made and restored while others use the collection."""

import json
import re
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from smellkg.errors import SmellKGError
from smellkg.progress import progress
from smellkg.storage.database import Database
from smellkg.storage.files import Files, written_whole
from smellkg.storage.folder import CONCEPTS, DATABASE, FILES, RELATED, SETTINGS, read_base_url

_KEPT_FILE = re.compile(rf"{FILES}/[0-9a-f]{{2}}/[0-9a-f]{{64}}(\.preview\.jpg)?")


def write_backup(folder: Path, database: Database, archive: Path) -> None:
    """The graph is left out, since it follows from the rest. Hold the folder's lock around this."""
    with (
        TemporaryDirectory(dir=folder, prefix=".") as scratch,
        written_whole(archive) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as zipped,
    ):
        copy = Database(Path(scratch, DATABASE))
        database.execute("VACUUM INTO ?", str(copy.path))
        with closing(copy.connection):
            kept = Files(folder / FILES).needed_by(copy.file_digests())
        zipped.write(copy.path, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        small = [folder / name for name in (SETTINGS, CONCEPTS, RELATED)]
        for path in progress([*filter(Path.exists, small), *sorted(kept)], "Backing up", "file"):
            zipped.write(path, path.relative_to(folder).as_posix())


def base_url_of(archive: Path) -> str:
    """Reads all of the backup, so that a damaged one is refused before anything changes."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            if damaged := zipped.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            zipped.getinfo(DATABASE)
            return read_base_url(zipped.read(SETTINGS), archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise SmellKGError(f"{archive} is not a whole backup of a collection: {error}") from error


def restore_backup(folder: Path, database: Database, archive: Path) -> None:
    """Readers see the old items until they see all the new. Hold the folder's lock around this."""
    with zipfile.ZipFile(archive) as zipped, TemporaryDirectory(dir=folder, prefix=".") as scratch:

        def put_back(name: str) -> None:
            with zipped.open(name) as source, written_whole(folder / name) as target:
                shutil.copyfileobj(source, target)

        names = zipped.namelist()
        for name in progress([*filter(_KEPT_FILE.fullmatch, names)], "Restoring", "file"):
            put_back(name)
        restored = Database(Path(zipped.extract(DATABASE, scratch)))
        with closing(restored.connection):
            restored.begin_era()
            # Findings need their concepts, so for a moment there are both the old and the new.
            if CONCEPTS in names:
                old = (folder / CONCEPTS).read_bytes() if (folder / CONCEPTS).exists() else b""
                with written_whole(folder / CONCEPTS) as both:
                    both.write(old + b"\n" + zipped.read(CONCEPTS))
            try:
                restored.connection.backup(database.connection)
            except sqlite3.DatabaseError as error:
                raise SmellKGError(f"{database.path}: {error}") from error
        for name in (CONCEPTS, RELATED):
            put_back(name) if name in names else (folder / name).unlink(missing_ok=True)
