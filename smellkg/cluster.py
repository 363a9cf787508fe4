"""Analyses files on a Dask cluster, which need share no disk with this machine.

Dask runs again whatever a lost worker was doing, and only this machine writes to the collection.
"""

import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from smellkg.analysis import Analyst, Models
from smellkg.errors import SmellKGError, one_line
from smellkg.outcomes import Outcome, analyse
from smellkg.records import Model, Problem
from smellkg.sources import Source
from smellkg.storage.files import record_digest
from smellkg.vocabulary import Concept, Vocabulary

BYTES_A_TASK = 200_000  # a few seconds of text, or one picture
FILES_A_TASK = 16
TASKS_A_WORKER = 3  # under way at once, which bounds the files in memory
CONNECT_SECONDS = 15
WORKER_SECONDS = 120


@dataclass(frozen=True)
class _Setup:
    """What a worker needs to make the same analyst, and to know that it has."""

    key: str
    concepts: list[Concept]
    vocabulary_version: str
    models: dict[str, str]  # each one's hub name, or the name of its file or folder in `files`
    files: dict[str, bytes]
    versions: dict[str, tuple[Model, Model]]  # by kind of source


def analyse_on(
    address: str, sources: Sequence[Source], analyst: Analyst
) -> Iterator[Outcome | Problem]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError:
        raise SmellKGError(
            '--scheduler needs the cluster extra: pip install ".[cluster]"'
        ) from None

    setup, batches = _setup(analyst, {source.kind for source in sources}), _batches(sources)
    warnings.filterwarnings("ignore", "Sending large graph")  # no worker can fetch a file itself
    with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise SmellKGError(f"{address}: no worker joined in {WORKER_SECONDS} s") from None
        # A task, not scattered data, so that it outlives the workers that hold it.
        shared = client.submit(_same, setup, key=f"setup-{setup.key}")
        running = as_completed(loop=client.loop)
        sent: dict[Any, list[Source]] = {}

        def send() -> Iterator[Problem]:
            room = TASKS_A_WORKER * max(len(client.nthreads()), 1) - len(sent)
            for batch in islice(batches, max(room, 0)):
                files = []
                for source in batch:
                    try:
                        files.append((source, source.path.read_bytes()))
                    except OSError as error:
                        yield Problem(one_line(error))
                future = client.submit(_analyse, shared, _Files(files), pure=False)
                sent[future] = batch
                running.add(future)

        yield from send()
        for future in running:
            batch = sent.pop(future)
            try:
                yield from future.result()
            except FutureCancelledError:
                raise SmellKGError(f"{address}: the cluster was lost; run `add` again") from None
            except KilledWorker:
                yield from (
                    Problem(f"{s.location}: every worker that tried it died") for s in batch
                )
            yield from send()


@dataclass(frozen=True)
class _Files:
    """Dask would look inside a plain list, for tasks."""

    contents: list[tuple[Source, bytes]]


def _batches(sources: Sequence[Source]) -> Iterator[list[Source]]:
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        size += source.path.stat().st_size if source.path.exists() else 0
        if size >= BYTES_A_TASK or len(batch) == FILES_A_TASK:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _setup(analyst: Analyst, kinds: set[str]) -> _Setup:
    models, files = {}, {}
    for role, given in vars(analyst.models).items():
        if given and Path(given).exists():
            models[role] = name = f"{role}/{Path(given).resolve().name}"
            for path in filter(Path.is_file, (Path(given), *Path(given).rglob("*"))):
                files[Path(name, path.relative_to(given)).as_posix()] = path.read_bytes()
        elif given:
            models[role] = given
    vocabulary, versions = analyst.vocabulary, {k: analyst.models_for(k) for k in sorted(kinds)}
    key = record_digest([vocabulary.version, models, versions])
    return _Setup(key, list(vocabulary), vocabulary.version, models, files, versions)


# The rest runs on the workers.


def _same(setup: _Setup) -> _Setup:
    return setup


def _analyse(setup: _Setup, files: _Files) -> list[Outcome | Problem]:
    with _one_at_a_time, TemporaryDirectory() as scratch:
        copies, names = [], {}
        for number, (source, content) in enumerate(files.contents):
            path = Path(scratch, str(number), source.path.name)
            path.parent.mkdir()
            path.write_bytes(content)
            copies.append(replace(source, path=path))
            names[str(path)] = source.location

        def renamed(problem: Problem) -> Problem:
            message = problem.message
            for copy, name in names.items():
                message = message.replace(copy, name)
            return replace(problem, message=message)

        return [
            renamed(each)
            if isinstance(each, Problem)
            else replace(each, problems=[*map(renamed, each.problems)])
            for each in analyse(copies, _analyst(setup))
        ]


def _analyst(setup: _Setup) -> Analyst:
    """Kept between tasks, so that a worker loads the models once."""
    if setup.key not in _loaded:
        _loaded.clear()
        scratch = TemporaryDirectory()
        for name, content in setup.files.items():
            Path(scratch.name, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch.name, name).write_bytes(content)
        paths: dict[str, Any] = {
            role: path if (path := Path(scratch.name, name)).exists() else name
            for role, name in setup.models.items()
        }
        if "encoder" in paths:
            paths["encoder"] = str(paths["encoder"])
        analyst = Analyst(Vocabulary(setup.concepts, setup.vocabulary_version), Models(**paths))
        if any(analyst.models_for(kind) != each for kind, each in setup.versions.items()):
            raise SmellKGError("a worker has other models than this machine; install one version")
        _loaded[setup.key] = analyst, scratch
    return _loaded[setup.key][0]


_loaded: dict[str, tuple[Analyst, "TemporaryDirectory[str]"]] = {}
_one_at_a_time = threading.Lock()  # the runtime uses all of a worker's cores for one task
