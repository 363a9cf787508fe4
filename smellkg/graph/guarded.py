"""Runs a visitor's query in a process of its own, since Oxigraph cannot stop one."""

import io
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from smellkg.graph.queries import Formats, QueryError, answer

_REFUSED, _TOO_LARGE = 3, 4  # exit codes


class Limits(NamedTuple):
    seconds: float = 20
    answer_bytes: int = 64 * 2**20
    memory_bytes: int = 2 * 2**30  # enforced on Linux only


class Answer(NamedTuple):
    media_type: str
    content: bytes


class LimitError(QueryError):
    """The query was stopped. No part of its answer is given, so none can pass for the whole."""


def answer_within(limits: Limits, snapshot: Path, query: str, formats: Formats) -> Answer:
    request = json.dumps([limits, str(snapshot), query, formats]).encode()
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=limits.seconds)
    except subprocess.TimeoutExpired:
        raise LimitError(f"the query was stopped after {limits.seconds:g} seconds") from None
    if done.returncode == _REFUSED:
        raise QueryError(done.stdout.decode())
    if done.returncode == _TOO_LARGE:
        raise LimitError(f"the answer is over {limits.answer_bytes / 2**20:g} MB; add a LIMIT")
    if done.returncode:
        raise LimitError("the query was stopped: it needs too much memory, or nests too deeply")
    media_type, _, content = done.stdout.partition(b"\n")
    return Answer(media_type.decode(), content)


class _Capped(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self.limit:
            sys.exit(_TOO_LARGE)
        return super().write(data)


def _main() -> None:
    limits, snapshot, query, formats = json.load(sys.stdin.buffer)
    limits = Limits(*limits)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_bytes,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    content = _Capped(limits.answer_bytes)
    try:
        media_type = answer(Path(snapshot), query, Formats(*formats), content)
    except QueryError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)
    sys.stdout.buffer.write(media_type.encode() + b"\n" + content.getvalue())


if __name__ == "__main__":
    _main()
