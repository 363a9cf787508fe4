"""Long work, done one job at a time while the site keeps serving."""

import itertools
import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from werkzeug.exceptions import ServiceUnavailable

from smellkg.errors import USER_ERRORS, one_line
from smellkg.records import Problem

MOST_WAITING = 8
MOST_REMEMBERED = 20

log = logging.getLogger(__name__)


@dataclass
class Job:
    number: int
    title: str
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    total: int = 0  # of its steps, once they are known
    done: int = 0
    outcome: str = ""
    problems: list[Problem] = field(default_factory=list)
    items: list[str] = field(default_factory=list)  # the ids of those that it stored

    @property
    def is_over(self) -> bool:
        return self.state in ("done", "failed")

    def advance(self) -> None:
        self.done += 1


Work = Callable[[Job], str]  # reports to its job as it goes, and returns the outcome


class Jobs:
    def __init__(self) -> None:
        self._jobs: deque[Job] = deque(maxlen=MOST_REMEMBERED)
        self._numbers = itertools.count(1)
        self._last: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self, title: str, work: Work) -> None:
        with self._lock:
            if sum(job.state == "waiting" for job in self._jobs) >= MOST_WAITING:
                message = f"{MOST_WAITING} jobs are waiting; try again when some are done"
                raise ServiceUnavailable(message, retry_after=30)
            self._jobs.appendleft(job := Job(next(self._numbers), title))
            # Ctrl+C need not wait for a daemon, and an item is stored whole or not at all.
            self._last = threading.Thread(target=_run, args=(job, work, self._last), daemon=True)
            self._last.start()

    def newest_first(self) -> list[Job]:
        with self._lock:
            return list(self._jobs)


def _run(job: Job, work: Work, earlier: threading.Thread | None) -> None:
    if earlier:
        earlier.join()
    job.state = "running"
    try:
        job.outcome = work(job)
    except USER_ERRORS as error:
        job.outcome, job.state = one_line(error), "failed"
    except Exception:
        log.exception("%s failed", job.title)
        job.outcome, job.state = "Something went wrong; the terminal has the details.", "failed"
    else:
        job.state = "done"
