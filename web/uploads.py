"""The jobs that add to a collection: uploaded texts, pictures and recordings, and embeddings."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from werkzeug.datastructures import FileStorage

from smellkg import Collection, SmellKGError
from smellkg.adding import observation_id
from smellkg.errors import USER_ERRORS, one_line
from smellkg.records import Description, Problem
from smellkg.sources import Source, gather
from smellkg.sources.descriptions import filled
from smellkg.sources.source import TABLE_SUFFIXES, printable
from smellkg.storage.files import content_digest
from web.display.wording import counted
from web.jobs import Job

if TYPE_CHECKING:
    from sensing.model import Model

STEPS = 20  # each brings the graph up to date, which is too slow to do for every file
LONGEST_NAME = 240  # bytes
_NOT_IN_A_NAME = re.compile(r'^[.\s]+|[<>:"|?*\x00-\x1f]')


class Upload:
    """Files under the names that they came with, in a folder that lasts until their job ends."""

    def __init__(self, files: Sequence[FileStorage]) -> None:
        self._scratch = TemporaryDirectory(prefix="smellkg-upload-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        self.paths = [self._save(file) for file in files]

    @property
    def title(self) -> str:
        first, *others = self.paths
        return first.name + (f" and {counted(len(others), 'more file')}" if others else "")

    @contextmanager
    def used_by(self, job: Job) -> Iterator[None]:
        try:
            yield
        except USER_ERRORS as error:
            raise SmellKGError(self._as_named(one_line(error))) from None
        finally:
            job.problems = [replace(e, message=self._as_named(e.message)) for e in job.problems]
            self._scratch.cleanup()

    def _as_named(self, message: str) -> str:
        folder = re.escape(str(self.folder))
        return re.sub(folder, "the upload", re.sub(rf"{folder}[/\\](\d+[/\\])?", "", message))

    def _save(self, file: FileStorage) -> Path:
        """Side by side, as a header and its data must be. Only namesakes are kept apart."""
        name = _NOT_IN_A_NAME.sub("_", PureWindowsPath(printable(file.filename or "")).name)
        name = name.encode()[-LONGEST_NAME:].decode(errors="ignore") or "unnamed"
        folders = (self.folder / str(n) if n else self.folder for n in count())
        path = next(f / name for f in folders if not f.is_file() and not (f / name).exists())
        path.parent.mkdir(exist_ok=True)
        file.save(path)
        return path


def add(collection: Collection, upload: Upload, typed: Description, job: Job) -> str:
    """A `metadata` table among the files describes them, and `typed` fills its gaps."""
    added = unchanged = 0
    with upload.used_by(job):
        sources = []
        for each in gather([upload.folder]):
            if isinstance(each, Problem):
                job.problems.append(each)
            elif each.kind == "rdf":
                job.problems.append(Problem(f"{each.name}: RDF is imported by `smellkg add`"))
            else:
                sources.append(_as_uploaded(each, typed))
        job.total, step = len(sources), len(sources) // STEPS + 1
        for batch in (sources[n : n + step] for n in range(0, len(sources), step)):
            report = collection.add_sources(batch, job.problems.append)
            added, unchanged = added + report.added, unchanged + report.unchanged
            job.items += [i for each in batch for i in collection.database.ids_of(each.origin)]
            job.done += len(batch)
    return f"Added {counted(added, 'file')}" + (
        f"; {unchanged} already here." if unchanged else "."
    )


def predict(
    collection: Collection, upload: Upload, name: str, model: "Model", about: str | None, job: Job
) -> str:
    from smellkg.observations import observe

    job.total = 3
    with upload.used_by(job):
        _keep_to_its_own_files(upload)
        study = model.read(upload.paths[0] if len(upload.paths) == 1 else upload.folder)
        job.done += 1
        predictions, unusable = model.predict(study)
        job.done += 1
        records, left_out = observe(
            model,
            predictions,
            collection.vocabulary,
            name=name,
            about=about,
            pseudonym=collection.pseudonym,
        )
        job.problems += [*map(Problem, unusable), *left_out]
        changed = collection.attach(records)
        job.items += [observation_id(each) for _, each in records]
        job.done += 1
    predicted = counted(len(predictions), "prediction")
    return f"Attached {len(records)} of {predicted}; {changed} new or changed."


def embed(collection: Collection, job: Job) -> str:
    waiting, finished = collection.searcher.passages_without_meaning, threading.Event()

    def watch() -> None:
        while not finished.wait(1):
            job.done = max(job.total - waiting(), 0)

    job.total = waiting()
    threading.Thread(target=watch, daemon=True).start()
    try:
        return f"{counted(collection.embed(), 'more passage')} can be found by meaning."
    finally:
        finished.set()


def _as_uploaded(source: Source, typed: Description) -> Source:
    """Known by its name and content: sent twice it is one item, and a namesake is another."""
    origin = f"upload:{content_digest(source.path)[:20]}/{source.name}"
    description = filled(source.description, typed)
    return replace(source, origin=origin, description=description)


def _keep_to_its_own_files(upload: Upload) -> None:
    """A study's manifest names files to read, which must not be the server's."""
    from sensing.tables import read_rows

    for table in upload.paths:
        rows: list[list[str]] = []
        if table.suffix.lower() in {*TABLE_SUFFIXES, ".txt"}:
            with suppress(*USER_ERRORS):  # reading the study will name the fault
                rows = read_rows(table)
        for cell in {cell for row in rows for cell in row if "/" in cell or "\\" in cell}:
            path = PureWindowsPath(cell.strip())
            if path.anchor or ".." in path.parts:
                raise SmellKGError(f"{table.name}: names {cell}; give only uploaded files’ names")
