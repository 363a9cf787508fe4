"""Wall time and peak memory, each taken in a process of its own."""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import PIPE
from typing import Any

import psutil

from benchmarks.serving import SMELLKG

SAMPLING_SECONDS = 0.05


@dataclass(frozen=True)
class Bench:
    data: Path  # the folder of real data
    scratch: Path  # shared by all modules, and deleted after the run


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    result: Any = field(default=None, repr=False)  # standard output, or what was returned
    cores: float = 0  # how many a whole program kept busy


@dataclass(frozen=True)
class Row:
    work: str
    interface: str  # command line, Python or HTTP
    input: str
    ours: Run
    peer: str = ""
    theirs: Run | None = None
    accuracy: str = ""  # ours and then the peer's, or how far the two agree
    times: float | None = None  # the target, as a ratio
    within: float | None = None  # the target, in seconds


class Memory:
    """The most that a process and its children held at once, sampled while this is open."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._process, self._closed = psutil.Process(pid), threading.Event()

    @contextmanager
    def watched(self) -> Iterator["Memory"]:
        sampler = threading.Thread(target=self._sample)
        sampler.start()
        try:
            yield self
        finally:
            self._closed.set()
            sampler.join()

    def _sample(self) -> None:
        while True:
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                held = sum(each.memory_info().rss for each in family)
                self.megabytes = max(self.megabytes, held / 1e6)
            if self._closed.wait(SAMPLING_SECONDS):
                return


def command(*line: object, repeats: int = 1) -> Run:
    """A whole program, start-up included. Of several runs, the median one."""
    runs = []
    for _ in range(repeats):
        started, spent = time.perf_counter(), _children_seconds()
        process = subprocess.Popen([*map(str, line)], stdout=PIPE, stderr=PIPE, text=True)
        with Memory(process.pid).watched() as memory:
            output, messages = process.communicate()
            seconds = time.perf_counter() - started
        if process.returncode:
            raise RuntimeError(f"{process.args} failed:\n{messages}")
        runs.append(Run(seconds, memory.megabytes, output, (_children_seconds() - spent) / seconds))
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2]


def smellkg(*arguments: object, repeats: int = 1) -> Run:
    return command(*SMELLKG, *arguments, repeats=repeats)


def peer(script: str, *arguments: object) -> dict[str, Run]:
    """By the interface that it is compared with: Python and the server have loaded their models.

    The script ends by calling `peers.sampling.work_on`.
    """
    run = command(sys.executable, "-m", f"benchmarks.speed.peers.{script}", *arguments)
    *lines, last = run.result.splitlines()
    sample, whole = json.loads(last)
    cold = replace(run, seconds=run.seconds - sample + whole, result="\n".join(lines), cores=0)
    warm = replace(cold, seconds=whole)
    return {"command line": cold, "Python": warm, "HTTP": warm}


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds of `work`, and its last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def call(function: Callable[..., tuple[float, Any]], *arguments: object) -> Run:
    """Python in a new process. `function` loads what it needs, and returns `timed(the work)`."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pid = pool.submit(_own_id).result()
        with Memory(pid).watched() as memory:
            seconds, result = pool.submit(function, *arguments).result()
    return Run(seconds, memory.megabytes, result)


def request(server: int, ask: Callable[[], Any], repeats: int = 1) -> Run:
    """A request to a running server, whose process id gives the memory."""
    with Memory(server).watched() as memory:
        seconds, result = timed(ask, repeats)
    return Run(seconds, memory.megabytes, result)


def _children_seconds() -> float:
    return os.times().children_user + os.times().children_system


def _own_id() -> int:
    return psutil.Process().pid
