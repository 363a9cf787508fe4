"""The command line and the site as processes of their own, for benchmarks and tests."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

SMELLKG = [sys.executable, "-c", "from smellkg.cli import main; main()"]


class Site(NamedTuple):
    address: str  # ends with a slash
    pid: int


@contextmanager
def served(collection: Path) -> Iterator[Site]:
    command = [*SMELLKG, "serve", "-c", str(collection), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Site(server.stdout.readline().split()[-1], server.pid)
        finally:
            server.terminate()
