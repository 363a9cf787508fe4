"""The graph on disk, as a series of Oxigraph stores that never change once they are published.

A store that is being written must not be read. So each update works on a copy of the newest
snapshot (which is hard links, mostly) and publishes it by renaming. A crash leaves only a copy
that nobody reads.
"""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from pyoxigraph import Store

from smellkg.errors import SmellKGError
from smellkg.storage.connection import WAIT_SECONDS

STAMP = "stamp.json"
OLDER_KEPT = 2  # so that a reader who has just been given one can still take a lease


class Stamp(NamedTuple):
    """What a snapshot reflects: the log of changes up to here, written in this way."""

    change: int
    edition: str
    imports: list[str]  # the digests of their files

    def leads_to(self, later: "Stamp") -> bool:
        """Whether adding imports and rewriting changed items is all that it takes."""
        return (
            self.edition == later.edition
            and self.change <= later.change
            and set(self.imports) <= set(later.imports)
        )


class Snapshot(NamedTuple):
    folder: Path
    stamp: Stamp


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = FileLock(folder.with_suffix(".lock"))

    def newest(self) -> Snapshot | None:
        try:
            folder = self._published()[-1]
            return Snapshot(folder, Stamp(*json.loads((folder / STAMP).read_bytes())))
        except (IndexError, FileNotFoundError, json.JSONDecodeError, TypeError):
            return None  # a power cut may leave one without its stamp; it is then made again

    def publish(self, stamp: Stamp, write: Callable[[Store], None], *, afresh: bool) -> Path:
        """Let `write` change the newest snapshot, or an empty store. Hold `lock` around this."""
        published, draft = self._published(), self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        self.folder.mkdir(exist_ok=True)
        if not afresh:
            Store.read_only(str(published[-1])).backup(draft)
        store = Store(draft)
        write(store)
        store.flush()
        del store  # the only way to close it
        (draft / STAMP).write_text(json.dumps(stamp))
        for old in published[:-OLDER_KEPT]:
            with suppress(OSError):  # it is still being read, and goes next time
                self._drop(old, wait_seconds=0)
        number = int(published[-1].name) + 1 if published else 1
        return draft.rename(self.folder / f"{number:09}")

    @contextmanager
    def lease(self, snapshot: Path) -> Iterator[None]:
        """Keeps a snapshot for a long reader: RocksDB opens its files only as it needs them."""
        path = snapshot / f"{uuid.uuid4().hex}.lease"
        try:
            with FileLock(path):
                yield
        finally:
            with suppress(OSError):
                path.unlink()

    def drop_older(self) -> None:
        """Delete all but the newest, once nobody reads them."""
        for old in self._published()[:-1]:
            try:
                self._drop(old, WAIT_SECONDS)
            except Timeout:
                raise SmellKGError(f"{old} is still being read; try again later") from None

    def _drop(self, snapshot: Path, wait_seconds: float) -> None:
        for lease in snapshot.glob("*.lease"):
            with FileLock(lease, wait_seconds):
                pass
        with suppress(FileNotFoundError):
            shutil.rmtree(snapshot)

    def _published(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * 9))
