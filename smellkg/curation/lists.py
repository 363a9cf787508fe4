"""Named, ordered lists of findings with notes: a scent tour, a reading list."""

from dataclasses import dataclass

from smellkg.errors import SmellKGError
from smellkg.records import Finding, Item, Passage
from smellkg.storage.database import Database

MAX_NAME = 200
MAX_NOTE = 10_000
MAX_ENTRIES = 2000


@dataclass(frozen=True)
class FindingList:
    id: int
    name: str
    note: str
    length: int


@dataclass(frozen=True)
class Entry:
    """If its file has changed since, the finding may be gone; the quotation and the note stay."""

    id: int
    item: Item | None
    finding: Finding | None
    quotation: str
    note: str


class Lists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[FindingList]:
        rows = self._database.execute(
            """SELECT id, name, note, (SELECT count(*) FROM entries WHERE list = lists.id)
            FROM lists ORDER BY name COLLATE NOCASE"""
        )
        return [FindingList(*row) for row in rows]

    def get(self, list_id: int) -> FindingList | None:
        return next((each for each in self.all() if each.id == list_id), None)

    def named(self, name: str) -> FindingList | None:
        wanted = " ".join(name.split()).casefold()
        return next((each for each in self.all() if each.name.casefold() == wanted), None)

    def create(self, name: str, note: str = "") -> int:
        with self._database.transaction(writing=True):
            statement = "INSERT INTO lists (name, note) VALUES (?, ?) RETURNING id"
            return int(self._database.value(statement, self._free(name, None), _note(note)))

    def describe(self, list_id: int, name: str, note: str) -> None:
        with self._database.transaction(writing=True):
            self._existing(list_id)
            statement = "UPDATE lists SET name = ?, note = ? WHERE id = ?"
            self._database.execute(statement, self._free(name, list_id), _note(note), list_id)

    def delete(self, list_id: int) -> None:
        self._database.execute("DELETE FROM lists WHERE id = ?", list_id)

    def entries(self, list_id: int) -> list[Entry]:
        with self._database.transaction():
            rows = self._database.execute(
                "SELECT id, item, quotation, note FROM entries WHERE list = ? ORDER BY position",
                list_id,
            )
            return [
                Entry(n, *self._found(item, quote), quote, note) for n, item, quote, note in rows
            ]

    def append(self, list_id: int, item_id: str, start: int | None = None, note: str = "") -> int:
        """Put a picture, an observation, or the passage at `start` last. Returns its entry's id."""
        with self._database.transaction(writing=True):
            if self._existing(list_id).length >= MAX_ENTRIES:
                raise SmellKGError(f"a list can have at most {MAX_ENTRIES} entries")
            entry = self._database.value(
                """INSERT INTO entries (list, position, item, quotation, note)
                SELECT ?1, coalesce(max(position) + 1, 0), ?2, ?3, ?4 FROM entries WHERE list = ?1
                ON CONFLICT DO UPDATE SET note = iif(?4 = '', note, ?4) RETURNING id""",
                *(list_id, item_id, self._quotation(item_id, start), _note(note)),
            )
        return int(entry)

    def annotate(self, entry_id: int, note: str) -> None:
        self._database.execute("UPDATE entries SET note = ? WHERE id = ?", _note(note), entry_id)

    def move(self, entry_id: int, position: int) -> None:
        """To this place in its list, counted from 0."""
        with self._database.transaction(writing=True):
            order = self._database.column(
                """SELECT id FROM entries WHERE id != ?1
                AND list = (SELECT list FROM entries WHERE id = ?1) ORDER BY position""",
                entry_id,
            )
            order.insert(max(position, 0), entry_id)
            for place, each in enumerate(order):
                self._database.execute("UPDATE entries SET position = ? WHERE id = ?", place, each)

    def drop(self, entry_id: int) -> None:
        self._database.execute("DELETE FROM entries WHERE id = ?", entry_id)

    def _existing(self, list_id: int) -> FindingList:
        if not (found := self.get(list_id)):
            raise SmellKGError("there is no such list; it may have been deleted")
        return found

    def _free(self, typed: str, own_id: int | None) -> str:
        name = " ".join(typed.split())
        if not 0 < len(name) <= MAX_NAME:
            raise SmellKGError(f"a list needs a name of at most {MAX_NAME} characters")
        if (namesake := self.named(name)) and namesake.id != own_id:
            raise SmellKGError(f"there is a list called “{namesake.name}” already")
        return name

    def _quotation(self, item_id: str, start: int | None) -> str:
        item = self._database.item(item_id)
        for finding in self._database.findings(item).values() if item else ():
            if not isinstance(finding, Passage):
                return ""
            if finding.start == start:
                return finding.text
        raise SmellKGError("there is no such finding; its file may have changed")

    def _found(self, item_id: str, quotation: str) -> tuple[Item | None, Finding | None]:
        number = self._database.value(
            """SELECT id FROM findings
            WHERE item = ? AND coalesce(json_extract(record, '$.text'), '') = ? LIMIT 1""",
            *(item_id, quotation),
        )
        return self._database.finding(number) if number else (self._database.item(item_id), None)


def _note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise SmellKGError(f"a note can have at most {MAX_NOTE} characters")
    return note.strip()
