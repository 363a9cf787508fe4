"""Takes items out of every answer, and on request out of every file."""

import shutil
from collections.abc import Iterable

from smellkg.errors import SmellKGError
from smellkg.graph.store import Graph
from smellkg.storage.database import Database
from smellkg.storage.files import Files
from smellkg.storage.folder import SCRATCH

UNFINISHED = "unfinished"  # a setting: the command whose work goes on after its transaction
REMOVE, PURGE = "remove", "remove --purge"


def remove(
    database: Database, names: Iterable[str], pseudonyms: dict[str, str], *, purging: bool
) -> int:
    """Remove all that is named or nothing, and return how many items and RDF files that was.

    `pseudonyms` are those of participants, by their names. Hold the folder's lock around this.
    """
    ids, imports, unknown = set(), set(), []
    with database.transaction(writing=True):
        for name in names:
            items, files = database.ids_of(name), database.imports_of(name)
            if not items and not files:
                unknown.append(f"{name}: no item has this id or comes from here")
            ids.update(items)
            imports.update(files)
        for name, pseudonym in pseudonyms.items():
            statement = "SELECT item FROM findings WHERE json_extract(record, '$.participant') = ?"
            if not (items := database.column(statement, pseudonym)):
                unknown.append(f"{name}: no observation is of this participant")
            ids.update(items)
        # The same command again finds its names gone, and must still finish its work.
        unfinished = database.setting(UNFINISHED)
        if unknown and (ids or imports or not unfinished):
            raise SmellKGError(unknown[0])
        for item in filter(None, map(database.item, ids)):
            if item.is_in_imported_rdf:
                raise SmellKGError(f"{item.title} is part of imported RDF; remove that file")
        database.remove(sorted(ids))
        for origin in imports:
            database.execute("DELETE FROM imports WHERE origin = ?", origin)
        database.set_setting(UNFINISHED, PURGE if purging or unfinished == PURGE else REMOVE)
    return len(ids) + len(imports)


def finish(database: Database, files: Files, graph: Graph) -> None:
    """Purge, if that was asked for. Hold the folder's lock around this."""
    if (unfinished := database.setting(UNFINISHED)) == PURGE:
        _purge(database, files, graph)
    database.execute("DELETE FROM settings WHERE name = ? AND value = ?", UNFINISHED, unfinished)


def _purge(database: Database, files: Files, graph: Graph) -> None:
    """Erase every trace of what has been removed or replaced."""
    with database.transaction(writing=True):
        quoted = {
            "entries": "quotation",
            "corrections": "json_extract(corrections.record, '$.context')",
        }
        for table, quotation in quoted.items():
            database.execute(
                f"""DELETE FROM {table} WHERE NOT EXISTS (
                    SELECT 1 FROM findings WHERE findings.item = {table}.item
                    AND (json_extract(findings.record, '$.text') != {quotation}) IS NOT TRUE)"""
            )
        database.reindex()
    with database.transaction(writing=True):  # so that no file is being added meanwhile
        needed, folder = files.needed_by(database.file_digests()), files.folder.parent
        for path in {*files.folder.glob("*/*"), *folder.glob(".*.part")} - needed:
            path.unlink()
        for scratch in folder.glob(f"{SCRATCH}*"):
            shutil.rmtree(scratch)
    graph.drop_older_snapshots()
    database.execute("VACUUM")  # deleted rows stay in free pages, and in the write-ahead log
    [(busy, _, _)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise SmellKGError(f"{database.path} is being read; run `remove --purge` again")
