"""How requests wait for one another."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

LONGEST_WAIT = 0.25  # seconds; after it, one slow page holds nobody up


class Turns:
    """So many requests run at once. Up to `admitted` run or wait, and the rest are told `busy`."""

    def __init__(self, running: int, admitted: int, busy: str) -> None:
        self._running, self._admitted = threading.Semaphore(running), threading.Semaphore(admitted)
        self._busy = busy

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise ServiceUnavailable(self._busy, retry_after=5)
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


class Line:
    """The busiest pages are made one at a time, in the order that they were asked for.

    They are pure Python, so threads that made them together would only take the interpreter from
    each other, and each would finish later.
    """

    def __init__(self) -> None:
        self._last: threading.Event | None = None
        self._joining = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        mine = threading.Event()
        with self._joining:
            ahead, self._last = self._last, mine
        if ahead:
            ahead.wait(LONGEST_WAIT)
        try:
            yield
        finally:
            mine.set()


pages = Line()  # one for the process, as the interpreter is
