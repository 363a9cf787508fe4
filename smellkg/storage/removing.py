"""Takes items out of every answer, and on request out of every file."""

from collections.abc import Iterable

from smellkg.errors import SmellKGError
from smellkg.graph.store import Graph
from smellkg.storage.database import Database
from smellkg.storage.files import Files


def remove(database: Database, names: Iterable[str], pseudonyms: dict[str, str]) -> int:
    """Remove all that is named or nothing, and return how many items and RDF files that was.

    `pseudonyms` are those of participants, by their names.
    """
    ids, imports = set(), set()
    with database.transaction(writing=True):
        for name in names:
            items, files = database.ids_of(name), database.imports_of(name)
            if not items and not files:
                raise SmellKGError(f"{name}: no item has this id or comes from here")
            ids.update(items)
            imports.update(files)
        for name, pseudonym in pseudonyms.items():
            statement = "SELECT item FROM findings WHERE json_extract(record, '$.participant') = ?"
            if not (items := database.column(statement, pseudonym)):
                raise SmellKGError(f"{name}: no observation is of this participant")
            ids.update(items)
        for item in filter(None, map(database.item, ids)):
            if item.is_in_imported_rdf:
                raise SmellKGError(f"{item.title} is part of imported RDF; remove that file")
        database.remove(sorted(ids))
        for origin in imports:
            database.execute("DELETE FROM imports WHERE origin = ?", origin)
            database.set_setting("imports removed", "yes")
    return len(ids) + len(imports)


def purge(database: Database, files: Files, graph: Graph) -> None:
    """Erase every trace of what has been removed or replaced. It can safely be run again."""
    with database.transaction(writing=True):
        for table in ("corrections", "entries"):
            database.execute(f"DELETE FROM {table} WHERE item NOT IN (SELECT id FROM items)")
        database.reindex()
    with database.transaction(writing=True):  # so that no file is being added meanwhile
        needed = files.needed_by(database.file_digests())
        for path in set(files.folder.glob("*/*")) - needed:
            path.unlink()
    graph.drop_older_snapshots()
    database.execute("VACUUM")  # deleted rows stay in free pages, and in the write-ahead log
    [(busy, _, _)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise SmellKGError(f"{database.path} is being read; run `remove --purge` again")
