"""A whole collection as one ZIP file, made and restored while others use the collection."""

import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from smellkg.errors import SmellKGError
from smellkg.progress import progress
from smellkg.sources.archives import ZIP_ERRORS, check_member
from smellkg.storage.checking import file_faults
from smellkg.storage.database import Database
from smellkg.storage.files import Files, written_whole
from smellkg.storage.folder import (
    ADOPTED,
    CONCEPTS,
    DATABASE,
    FILES,
    RELATED,
    SCRATCH,
    SETTINGS,
    VOCABULARY_FILES,
    read_base_url,
)

MAX_EXPANSION = 500  # the compression that we write with cannot reach half of it
_LARGEST_SETTINGS = 10**6  # bytes
_SQLITE = b"SQLite format 3\0"
_KEPT_FILE = re.compile(rf"{FILES}/[0-9a-f]{{2}}/[0-9a-f]{{64}}(\.preview\.jpg)?")


def write_backup(folder: Path, database: Database, archive: Path) -> None:
    """The graph is left out, since it follows from the rest. Hold the folder's lock around this."""
    with (
        TemporaryDirectory(dir=folder, prefix=SCRATCH) as scratch,
        written_whole(archive, private=True) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as zipped,
    ):
        copy = Database(Path(scratch, DATABASE))
        database.execute("VACUUM INTO ?", str(copy.path))
        with closing(copy.connection):
            files = Files(folder / FILES)
            if fault := next(file_faults(copy, files), None):
                raise SmellKGError(f"no backup was made, since it would not be whole. {fault}")
            kept = files.needed_by(copy.file_digests())
        zipped.write(copy.path, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        small = [folder / name for name in (SETTINGS, *VOCABULARY_FILES)]
        for path in progress([*filter(Path.exists, small), *sorted(kept)], "Backing up", "file"):
            zipped.write(path, path.relative_to(folder).as_posix())


def base_url_of(archive: Path) -> str:
    """Reads all of the backup, so that a damaged one is refused before anything changes."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            _check_members(zipped, archive.stat().st_size)
            if damaged := zipped.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            base_url = read_base_url(zipped.read(SETTINGS), archive)
            with zipped.open(DATABASE) as database:
                if database.read(len(_SQLITE)) != _SQLITE:
                    raise zipfile.BadZipFile(f"{DATABASE} is no database")
    except (FileNotFoundError, PermissionError, SmellKGError):
        raise
    except (*ZIP_ERRORS, RecursionError) as error:
        raise SmellKGError(f"{archive} is not a whole backup of a collection: {error}") from error
    return base_url


def _check_members(zipped: zipfile.ZipFile, size: int) -> None:
    if sum(member.file_size for member in zipped.infolist()) > MAX_EXPANSION * size:
        raise zipfile.BadZipFile(f"it unpacks to more than {MAX_EXPANSION} times its size")
    if zipped.getinfo(SETTINGS).file_size > _LARGEST_SETTINGS:
        raise zipfile.BadZipFile(f"its {SETTINGS} is too large")
    for member in zipped.infolist():
        check_member(member)


def restore_backup(folder: Path, database: Database, archive: Path) -> None:
    """Readers see the old items until they see all the new. Hold the folder's lock around this."""
    with (
        zipfile.ZipFile(archive) as zipped,
        TemporaryDirectory(dir=folder, prefix=SCRATCH) as scratch,
    ):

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
            for name in {CONCEPTS, ADOPTED} & set(names):
                old = (folder / name).read_bytes() if (folder / name).exists() else b""
                with written_whole(folder / name) as both:
                    both.write(old + b"\n" + zipped.read(name))
            with database.explained():
                restored.connection.backup(database.connection)
        for name in VOCABULARY_FILES:
            put_back(name) if name in names else (folder / name).unlink(missing_ok=True)


def make_way(folder: Path, *, replace: bool) -> None:
    """Refuses to lose anything unless told to `replace`. A damaged database is then set aside."""
    database = Database(folder / DATABASE)
    tables = " UNION ALL ".join(f"SELECT 1 FROM {name}" for name in ("items", "imports", "lists"))
    try:
        with closing(database.connection):
            is_sound = database.value("PRAGMA quick_check") == "ok"
            is_empty = not database.value(f"{tables} LIMIT 1")
    except (SmellKGError, OSError, sqlite3.DatabaseError):
        is_sound = is_empty = False
    has_own_vocabulary = any((folder / name).exists() for name in (CONCEPTS, RELATED))
    if not replace and (has_own_vocabulary or not is_empty):
        raise SmellKGError(
            f"restoring would lose what {folder} holds. Choose a new folder, or give --replace."
        )
    if not is_sound:
        aside = Path(mkdtemp(dir=folder, prefix=SCRATCH))
        for path in folder.glob(f"{DATABASE}*"):
            path.rename(aside / path.name)
        database.create()
