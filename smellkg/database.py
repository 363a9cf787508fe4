"""The collection's SQLite database: each item with its findings, and a log of what changed."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from smellkg.errors import SmellKGError
from smellkg.indexing import index
from smellkg.records import Description, Finding, Item, Observation, Passage, Picture

SCHEMA = Path(__file__).with_name("schema.sql")
WAIT_SECONDS = 120  # for another writer

_FINDINGS: dict[str, msgspec.json.Decoder[Any]] = {
    "text": msgspec.json.Decoder(Passage),
    "picture": msgspec.json.Decoder(Picture),
    "observation": msgspec.json.Decoder(Observation),
}


@dataclass(frozen=True)
class Origin:
    """Where items come from, and a fingerprint of all that went into their findings."""

    name: str
    fingerprint: str
    catalogued: Description


@dataclass(frozen=True)
class Analysed:
    """An item, ready to be stored."""

    item: Item
    findings: Sequence[Finding]
    text: str | None = None
    embedding: tuple[str, bytes] | None = None  # its encoder, and the vector


class Database:
    """Safe to share between threads: each gets its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    def create(self) -> None:
        """Make the tables, unless an interrupted start has already."""
        with closing(sqlite3.connect(self.path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                connection.executescript(f"BEGIN; {SCHEMA.read_text('utf-8')} COMMIT;")

    def execute(self, statement: str, *values: object) -> list[Any]:
        return list(self.rows(statement, *values))

    def rows(self, statement: str, *values: object) -> Iterator[Any]:
        try:
            yield from self._connection.execute(statement, values)
        except sqlite3.DatabaseError as error:
            raise SmellKGError(f"{self.path}: {error}") from error

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(statement, *values)]

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        """Within it, reads see one state of the database, and writes happen all or not at all."""
        self.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._connection.rollback()

    def item(self, item_id: str) -> Item | None:
        records = self.column("SELECT record FROM items WHERE id = ?", item_id)
        return msgspec.json.decode(records[0], type=Item) if records else None

    def items(self) -> list[Item]:
        records = self.column("SELECT record FROM items ORDER BY rowid")
        return [msgspec.json.decode(record, type=Item) for record in records]

    def findings(self, item_id: str) -> list[Finding]:
        rows = self.execute("SELECT kind, record FROM findings WHERE item = ? ORDER BY id", item_id)
        return [_FINDINGS[kind].decode(record) for kind, record in rows]

    def finding(self, finding_id: int) -> tuple[Item, Finding]:
        [(item, kind, record)] = self.execute(
            """SELECT items.record, kind, findings.record
            FROM findings JOIN items ON items.id = item WHERE findings.id = ?""",
            finding_id,
        )
        return msgspec.json.decode(item, type=Item), _FINDINGS[kind].decode(record)

    def holds(self, origin: str, fingerprint: str) -> bool:
        statement = "SELECT 1 FROM items WHERE origin = ? AND fingerprint = ? LIMIT 1"
        return bool(self.execute(statement, origin, fingerprint))

    def catalogued(self, origin: str) -> Description:
        records = self.column("SELECT catalogued FROM items WHERE origin = ? LIMIT 1", origin)
        return msgspec.json.decode(records[0], type=Description) if records else Description()

    def ids_of(self, name: str) -> list[str]:
        """The items with this id or catalogue id, or from this file, folder or URL."""
        path = Path(name).resolve()
        return self.column(
            """SELECT id FROM items WHERE ? != '' AND (origin = ? OR instr(origin, ?) = 1
            OR ? IN (id, origin, json_extract(record, '$.description.catalogue_id')))""",
            *(name, str(path), str(path).rstrip(os.sep) + os.sep, name),
        )

    def replace(self, origin: Origin, analysed: Sequence[Analysed]) -> None:
        """In one step, make these the items that come from `origin`."""
        with self.transaction(writing=True):
            earlier = self.column("SELECT id FROM items WHERE origin = ?", origin.name)
            self._delete([*earlier, *(each.item.id for each in analysed)])
            for each in analysed:
                self._insert(origin, each)

    def remove(self, ids: Sequence[str]) -> None:
        with self.transaction(writing=True):
            self._delete(ids)

    def reindex(self) -> None:
        with self.transaction(writing=True):
            for table in ("evidence", "facets", "words"):
                self.execute(f"DELETE FROM {table}")
            for finding_id in self.column("SELECT id FROM findings"):
                self._index(finding_id, *self.finding(finding_id))

    def last_change(self) -> int:
        return int(self.column("SELECT coalesce(max(id), 0) FROM changes")[0])

    def changed_since(self, change: int) -> list[str]:
        return self.column("SELECT item FROM changes WHERE id > ?", change)

    def _delete(self, ids: Sequence[str]) -> None:
        for item_id in dict.fromkeys(ids):
            self.execute("DELETE FROM items WHERE id = ?", item_id)
            self.execute("INSERT OR REPLACE INTO changes (item) VALUES (?)", item_id)

    def _insert(self, origin: Origin, analysed: Analysed) -> None:
        item = analysed.item
        values = item.id, origin.name, origin.fingerprint, _json(origin.catalogued), _json(item)
        self.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", *values, analysed.text)
        if analysed.embedding:
            self.execute("INSERT INTO embeddings VALUES (?, ?, ?)", item.id, *analysed.embedding)
        for finding in analysed.findings:
            language = finding.language if isinstance(finding, Passage) else None
            [finding_id] = self.column(
                "INSERT INTO findings VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                *(item.id, item.kind, language, _json(finding)),
            )
            self._index(finding_id, item, finding)

    def _index(self, finding_id: int, item: Item, finding: Finding) -> None:
        entry = index(item, finding)
        self.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", finding_id, entry.words)
        for concept, weight in entry.evidence.items():
            self.execute("INSERT INTO evidence VALUES (?, ?, ?)", concept, finding_id, weight)
        for name, value in entry.facets:
            self.execute("INSERT INTO facets VALUES (?, ?, ?)", finding_id, name, value)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self.path.stat()  # if it is lost, say so rather than make an empty one
            opened = sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)
            opened.execute("PRAGMA foreign_keys = ON")
            self._local.connection = opened
        connection: sqlite3.Connection = self._local.connection
        return connection


def _json(record: object) -> str:
    return msgspec.json.encode(record).decode()
