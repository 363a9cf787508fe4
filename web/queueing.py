"""The busiest pages are made one at a time, in the order that they were asked for.

They are pure Python, so threads that made them together would only take the interpreter from
each other, and each would finish later.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_WAIT = 0.25  # seconds; after it, one slow page holds nobody up


class Line:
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
