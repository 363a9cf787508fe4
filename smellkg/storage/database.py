"""The collection's SQLite database: each item with its findings, and a log of what changed."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from smellkg.curation.applying import Correction, corrected
from smellkg.progress import progress
from smellkg.records import Description, Finding, Item, Observation, Passage, Picture
from smellkg.storage.connection import Connections, as_json
from smellkg.storage.files import record_digest
from smellkg.storage.indexing import summary, words_of

SCHEMA = Path(__file__).with_name("schema.sql")
IMPORTED = "imported:"  # followed by its IRI, the origin of an imported item

_ITEM = msgspec.json.Decoder(Item)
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


class State(NamedTuple):
    """Differs whenever the items do. Within an era, the log says which of them."""

    era: str
    change: int


class Database(Connections):
    def create(self) -> None:
        """Make the tables, unless an interrupted start has already."""
        with self.explained(), closing(sqlite3.connect(self.path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                connection.executescript(f"BEGIN; {SCHEMA.read_text('utf-8')} COMMIT;")

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)

    def state(self) -> State:
        [row] = self.execute(
            """SELECT value, (SELECT coalesce(max(id), 0) FROM changes)
            FROM settings WHERE name = 'era'"""
        )
        return State(*row)

    def changed_since(self, change: int) -> list[str]:
        return self.column("SELECT item FROM changes WHERE id > ? ORDER BY id", change)

    def imported_files(self) -> list[str]:
        return self.column("SELECT DISTINCT file FROM imports ORDER BY file")

    def has_unread_imports(self, vocabulary_version: str) -> bool:
        """Whether the imported items may differ from what the files and the vocabulary give."""
        read = self.setting("imports read") or ""
        return read != _reading(self.imported_files(), vocabulary_version)

    def note_imports_read(self, files: list[str], vocabulary_version: str) -> None:
        self.set_setting("imports read", _reading(files, vocabulary_version))

    def import_describing(self, iri: str) -> str | None:
        origin: str | None = self.value("SELECT origin FROM claims WHERE iri = ?", iri)
        return origin

    def file_digests(self) -> list[str]:
        return self.column(
            """SELECT json_extract(record, '$.file') AS file FROM items WHERE file NOT NULL
            UNION SELECT file FROM imports"""
        )

    def item(self, item_id: str) -> Item | None:
        record = self.value("SELECT record FROM items WHERE id = ?", item_id)
        return _ITEM.decode(record) if record else None

    def items(self) -> Iterator[Item]:
        for (record,) in self.rows("SELECT record FROM items ORDER BY rowid"):
            yield _ITEM.decode(record)

    def findings(self, item: Item) -> dict[int, Finding]:
        """By their ids, with corrections applied."""
        rows = self.rows("SELECT id, record FROM findings WHERE item = ? ORDER BY id", item.id)
        return {number: _FINDINGS[item.kind].decode(record) for number, record in rows}

    def finding(self, finding_id: int) -> tuple[Item, Finding]:
        [(described, record)] = self.execute(
            """SELECT items.record, findings.record
            FROM findings JOIN items ON items.id = item WHERE findings.id = ?""",
            finding_id,
        )
        item = _ITEM.decode(described)
        return item, _FINDINGS[item.kind].decode(record)

    def corrections(self, item_id: str) -> dict[int, Correction]:
        rows = self.rows("SELECT id, record FROM corrections WHERE item = ? ORDER BY id", item_id)
        return {number: msgspec.json.decode(record, type=Correction) for number, record in rows}

    def holds(self, origin: str, fingerprint: str) -> bool:
        statement = "SELECT 1 FROM items WHERE origin = ? AND fingerprint = ? LIMIT 1"
        return bool(self.execute(statement, origin, fingerprint))

    def catalogued(self, origin: str) -> Description:
        record = self.value("SELECT catalogued FROM items WHERE origin = ? LIMIT 1", origin)
        return msgspec.json.decode(record, type=Description) if record else Description()

    def ids_from(self, origin: str) -> list[str]:
        return self.column("SELECT id FROM items WHERE origin = ?", origin)

    def ids_of(self, name: str) -> list[str]:
        """The items with this id or catalogue id, or from this file, folder or URL."""
        return self.column(
            f"""SELECT id FROM items WHERE {_FROM_THERE}
            OR ?1 IN (id, json_extract(record, '$.description.catalogue_id'))""",
            *_places(name),
        )

    def imports_of(self, name: str) -> list[str]:
        """The origins of the RDF that came from this file, folder or URL."""
        return self.column(f"SELECT origin FROM imports WHERE {_FROM_THERE}", *_places(name))

    def replace(self, origin: Origin, analysed: Sequence[Analysed]) -> None:
        """In one step, make these the items that come from `origin`."""
        with self.transaction(writing=True):
            earlier = self.ids_from(origin.name)
            self._hand_on(origin, analysed)
            for item_id in dict.fromkeys([*earlier, *(each.item.id for each in analysed)]):
                self._delete(item_id)
            for each in analysed:
                self._insert(origin, each)

    def remove(self, ids: Sequence[str]) -> None:
        """With their corrections, and their places in lists."""
        with self.transaction(writing=True):
            origins = {self.value("SELECT origin FROM items WHERE id = ?", each) for each in ids}
            for item_id in ids:
                self._delete(item_id)
                self.execute("DELETE FROM corrections WHERE item = ?", item_id)
                self.execute("DELETE FROM entries WHERE item = ?", item_id)
            # A table's other rows give up the copy that holds a removed one, and can be read again.
            for origin in origins:
                self.execute(
                    """UPDATE items SET fingerprint = '', record = json_set(record, '$.file', NULL)
                    WHERE origin = ?""",
                    origin,
                )

    def apply_corrections(self, item: Item) -> None:
        """Bring an item's findings into line with its corrections as they are now."""
        corrections = list(self.corrections(item.id).values())
        for number, stored, found in self.execute(
            "SELECT id, record, coalesce(uncorrected, record) FROM findings WHERE item = ?", item.id
        ):
            record = as_json(corrected(item, _FINDINGS[item.kind].decode(found), corrections))
            if record != stored:
                statement = (
                    "UPDATE findings SET record = ?, uncorrected = nullif(?, ?1) WHERE id = ?"
                )
                self.execute(statement, record, found, number)
        self._summarise(item, self.findings(item))
        self._log(item.id)

    def reindex(self) -> None:
        """Make the search tables anew, and put the graph out of date."""
        with self.transaction(writing=True):
            for table in ("summaries", "labels", "words", "changes"):
                self.execute(f"DELETE FROM {table}")
            self.execute("INSERT INTO words (words) VALUES ('rebuild')")  # drops deleted words
            count = self.value("SELECT count(*) FROM items")
            for item in progress(self.items(), "Indexing", "item", count):
                self._index(item, self.findings(item))
                self._log(item.id)
            self.begin_era()

    def begin_era(self) -> None:
        self.execute("UPDATE settings SET value = hex(randomblob(8)) WHERE name = 'era'")

    def label(self, kind: str, text: str) -> int | None:
        number: int | None = self.value(
            "SELECT id FROM labels WHERE kind = ? AND text = ?", kind, text
        )
        return number

    def _hand_on(self, origin: Origin, analysed: Sequence[Analysed]) -> None:
        """Corrections and entries follow a text to its new row, and a file to its new id."""
        by_text = {each.text: each.item.id for each in reversed(analysed) if each.text}
        by_row = {each.item.row: each for each in analysed}
        for table in ("corrections", "entries"):
            for number, row, text in self.execute(
                f"""SELECT {table}.id, json_extract(items.record, '$.row'), text FROM items
                JOIN {table} ON {table}.item = items.id LEFT JOIN texts ON texts.item = items.id
                WHERE origin = ?""",
                origin.name,
            ):
                heir = by_row[row].item.id if row in by_row else None
                if heir is None or by_row[row].text != text:
                    heir = by_text.get(text, heir)
                if heir:
                    self.execute(
                        f"UPDATE OR IGNORE {table} SET item = ? WHERE id = ?", heir, number
                    )

    def _delete(self, item_id: str) -> None:
        self.execute("DELETE FROM items WHERE id = ?", item_id)
        self._log(item_id)

    def _log(self, item_id: str) -> None:
        self.execute("INSERT OR REPLACE INTO changes (item) VALUES (?)", item_id)

    def _insert(self, origin: Origin, analysed: Analysed) -> None:
        item = analysed.item
        self.execute(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?)",
            *(item.id, origin.name, origin.fingerprint, as_json(origin.catalogued), as_json(item)),
        )
        if analysed.text:
            self.execute("INSERT INTO texts VALUES (?, ?)", item.id, analysed.text)
        if analysed.embedding:
            self.execute("INSERT INTO embeddings VALUES (?, ?, ?)", item.id, *analysed.embedding)
        statement = "INSERT INTO findings (item, record) VALUES (?, ?) RETURNING id"
        self._index(
            item, {self.value(statement, item.id, as_json(f)): f for f in analysed.findings}
        )
        if self.corrections(item.id):
            self.apply_corrections(item)

    def _index(self, item: Item, findings: dict[int, Finding]) -> None:
        for number, finding in findings.items():
            statement = "INSERT INTO words (rowid, text) VALUES (?, ?)"
            self.execute(statement, number, words_of(item, finding))
        self._summarise(item, findings)

    def _summarise(self, item: Item, findings: dict[int, Finding]) -> None:
        def label(kind: str, text: str) -> int:
            statement = "INSERT INTO labels (kind, text) VALUES (?, ?) RETURNING id"
            return self.label(kind, text) or int(self.value(statement, kind, text))

        if findings:
            statement = "INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)"
            self.execute(statement, min(findings), *summary(item, findings, label))


_FROM_THERE = "?1 != '' AND (origin IN (?1, ?2) OR instr(origin, ?3) = 1)"


def _reading(files: list[str], vocabulary_version: str) -> str:
    return record_digest([files, vocabulary_version]) if files else ""


def _places(name: str) -> tuple[str, str, str]:
    path = str(Path(name).resolve())
    return name, path, path.rstrip(os.sep) + os.sep
