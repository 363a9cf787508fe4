"""A SQLite file, used from several threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from smellkg.errors import SmellKGError

WAIT_SECONDS = 120  # for another writer


class Connections:
    """Safe to share between threads: each gets its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    def execute(self, statement: str, *values: object) -> list[Any]:
        return list(self.rows(statement, *values))

    def rows(self, statement: str, *values: object) -> Iterator[Any]:
        with self.explained():
            yield from self.connection.execute(statement, values)

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(statement, *values)]

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(statement, *values)), None)

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        """Within it, reads see one state of the database, and writes happen all or not at all.

        One that is begun inside another is part of that.
        """
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self.connection.rollback()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a full disk or a damaged file into an error that names the file."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise SmellKGError(f"{self.path}: {error}") from error

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self.path.stat()  # if it is lost, say so rather than make an empty one
            opened = sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)
            opened.execute("PRAGMA foreign_keys = ON")
            self._local.connection = opened
        connection: sqlite3.Connection = self._local.connection
        return connection


def as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()
