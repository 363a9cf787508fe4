"""Runs queries in worker processes, since Oxigraph cannot stop one. Workers are kept warm."""

import atexit
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from smellkg.errors import SmellKGError
from smellkg.graph.queries import Dataset, Formats, LimitError
from smellkg.graph.server import Server

MOST_IDLE = 4
HEAVY_SECONDS = 2  # the worker of a longer query is not kept, so that its memory is given back


class Limits(NamedTuple):
    seconds: float = 20
    answer_bytes: int = 64 * 2**20
    memory_bytes: int = 2 * 2**30  # enforced on Linux only


class Request(NamedTuple):
    snapshot: Path
    query: str
    formats: Formats
    dataset: Dataset | None
    server: Server | None


class Answer(NamedTuple):
    media_type: str
    content: bytes
    from_server: bool = False


class _Worker:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-m", "smellkg.graph.worker"], subprocess.PIPE
        self._process = subprocess.Popen(command, -1, None, pipe, pipe, subprocess.DEVNULL)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, limits: Limits, request: Request) -> Answer | Exception | None:
        """None if it died, as it does at a limit of time or memory."""
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((limits, request), self._process.stdin)
            self._process.stdin.flush()
            reply: Answer | Exception = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return reply

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_idle: deque[_Worker] = deque()  # its appends and pops are safe between threads


def answer_within(limits: Limits, request: Request) -> Answer:
    worker, began, reply = _warmest(), time.monotonic(), None
    try:
        reply = worker.ask(limits, request)
    finally:
        seconds = time.monotonic() - began
        if reply is not None and seconds < HEAVY_SECONDS and len(_idle) < MOST_IDLE:
            _idle.append(worker)
        else:
            worker.end()
    if isinstance(reply, Answer):
        return reply
    if isinstance(reply, SmellKGError):
        raise reply
    if reply is not None:
        raise SmellKGError(f"the graph cannot be read ({reply}); try `smellkg reindex`") from reply
    if seconds >= limits.seconds:
        raise LimitError(f"the query was stopped after {limits.seconds:g} seconds")
    raise LimitError(
        f"the query was stopped: it needs over {limits.memory_bytes / 2**20:g} MB of memory, "
        "or nests too deeply"
    )


def start_worker() -> None:
    """Lets one start up while the caller does other things."""
    _idle.append(_warmest())


@atexit.register
def end_idle_workers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().end()


def _warmest() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_alive:
            worker.end()
        return worker
    return _Worker()
