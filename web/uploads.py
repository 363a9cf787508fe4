"""Uploaded files, kept under their own names for as long as their job takes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from werkzeug.datastructures import FileStorage

from smellkg import SmellKGError
from smellkg.errors import USER_ERRORS, one_line
from smellkg.sources.source import TABLE_SUFFIXES, printable
from web.display.wording import counted
from web.jobs import Job

LONGEST_NAME = 240  # bytes
_NOT_IN_A_NAME = re.compile(r'^[.\s]+|[<>:"|?*\x00-\x1f]')


class Upload:
    """Files under the names that they came with, in a folder that lasts until their job ends."""

    def __init__(self, files: Sequence[FileStorage]) -> None:
        self._scratch = TemporaryDirectory(prefix="smellkg-upload-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        self._namesakes: Counter[str] = Counter()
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

    def keep_to_its_own_files(self) -> None:
        """A study's manifest names files to read, which must not be the server's."""
        from sensing.tables import read_rows

        for table in self.paths:
            rows: list[list[str]] = []
            if table.suffix.lower() in {*TABLE_SUFFIXES, ".txt"}:
                with suppress(*USER_ERRORS):  # reading the study will name the fault
                    rows = read_rows(table)
            for cell in {cell for row in rows for cell in row if "/" in cell or "\\" in cell}:
                path = PureWindowsPath(cell.strip())
                if path.anchor or ".." in path.parts:
                    advice = "give only uploaded files’ names"
                    raise SmellKGError(f"{table.name}: names {cell}; {advice}")

    def _as_named(self, message: str) -> str:
        folder = re.escape(str(self.folder))
        return re.sub(folder, "the upload", re.sub(rf"{folder}[/\\](\d+[/\\])?", "", message))

    def _save(self, file: FileStorage) -> Path:
        """Side by side, as a header and its data must be. Only namesakes are kept apart."""
        name = _NOT_IN_A_NAME.sub("_", PureWindowsPath(printable(file.filename or "")).name)
        name = name.encode()[-LONGEST_NAME:].decode(errors="ignore") or "unnamed"
        folders = (self.folder / str(n) if n else self.folder for n in count(self._namesakes[name]))
        path = next(f / name for f in folders if not f.is_file() and not (f / name).exists())
        self._namesakes[name] += 1
        path.parent.mkdir(exist_ok=True)
        file.save(path)
        return path
