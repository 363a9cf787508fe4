"""The process in which queries run, one at a time. It ends with the one that started it."""

import faulthandler
import io
import json
import pickle
import sys
import threading
import time
from pathlib import Path
from typing import Any

from pyoxigraph import Store

from smellkg.errors import SmellKGError
from smellkg.graph import queries
from smellkg.graph.guarded import Answer, Limits, Request
from smellkg.graph.queries import LimitError
from smellkg.graph.snapshots import STAMP, Snapshot, Snapshots, Stamp

WATCH_SECONDS = 0.5


class OpenSnapshot:
    """Kept open between queries, until there is a newer one: a purge must be able to erase it."""

    def __init__(self) -> None:
        self._held: tuple[Snapshot, Store] | None = None
        threading.Thread(target=self._let_go_when_old, daemon=True).start()

    def store(self, snapshot: Snapshot) -> Store:
        held = self._held
        if held is None or held[0] != snapshot:
            held = self._held = snapshot, Store.read_only(str(snapshot.folder))
        return held[1]

    def _let_go_when_old(self) -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            if self._is_old():
                self._held = None

    def _is_old(self) -> bool:
        held = self._held
        return held is not None and Snapshots(held[0].folder.parent).newest() != held[0]


class _Capped(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self.limit:
            raise LimitError(f"the answer is over {self.limit / 2**20:g} MB; add a LIMIT")
        return super().write(data)


def answer(request: Request, most_bytes: int, opened: OpenSnapshot) -> Answer:
    folder, query, formats, dataset, server = request
    queries.check(query)
    snapshot, content = _snapshot(folder), _Capped(most_bytes)
    sent = None
    if server and dataset is None and queries.is_portable(query):
        sent = server.answer(query, snapshot.stamp)
    result = queries.evaluate(opened.store(snapshot), query, dataset) if sent is None else sent
    media_type = queries.write(result, formats, content)
    written = content.getvalue()
    written = queries.well_formed(written) if media_type.endswith("+xml") else written
    return Answer(media_type, written, from_server=sent is not None)


def _snapshot(folder: Path) -> Snapshot:
    return Snapshot(folder, Stamp(*json.loads((folder / STAMP).read_bytes())))


def _enforce(limits: Limits) -> None:
    # This watchdog needs no interpreter lock, and works even if our parent has been killed.
    faulthandler.dump_traceback_later(limits.seconds, exit=True)
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        allowed = limits.memory_bytes if most < 0 else min(limits.memory_bytes, most)
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _reply(limits: Limits, request: Request, opened: OpenSnapshot) -> bytes:
    _enforce(limits)
    try:
        return pickle.dumps(answer(request, limits.answer_bytes, opened))
    except (SmellKGError, OSError, RuntimeError, SyntaxError) as error:
        return pickle.dumps(error)
    finally:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    opened = OpenSnapshot()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        limits, request = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(_reply(limits, request, opened))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
