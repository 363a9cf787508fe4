"""Compares the parts of a collection with one another."""

from collections.abc import Iterator

import msgspec
from pyoxigraph import Store
from tqdm import tqdm

from smellkg.database import Database
from smellkg.files import Files
from smellkg.graph.items import Describer
from smellkg.graph.store import Graph
from smellkg.indexing import Entry, index

REINDEX = "`smellkg reindex` mends this"


def faults(database: Database, files: Files, graph: Graph) -> Iterator[str]:
    if damage := [line for line in database.column("PRAGMA integrity_check") if line != "ok"]:
        yield f"{database.path} is damaged: {damage[0]}"
        return
    try:
        with graph.in_step() as snapshot:
            yield from _compare(database, files, graph.describer, Store.read_only(str(snapshot)))
    except (OSError, RuntimeError) as error:
        yield f"the graph cannot be read ({error}); {REINDEX}"
    except msgspec.DecodeError as error:
        yield f"{database.path} has a damaged record: {error}"


def _compare(database: Database, files: Files, describer: Describer, store: Store) -> Iterator[str]:
    items = database.items()
    for digest, item in {item.file: item for item in items}.items():
        if digest and not files.is_intact(digest):
            yield f"{item.name}: its copy is missing or damaged; add the file again"
        elif digest and item.kind == "picture" and not files.preview(digest).exists():
            yield f"{item.name}: its preview is missing; remove the file and add it again"
    for item in tqdm(items, desc="Checking", unit="item", delay=2, leave=False, disable=None):
        graph = describer.graph(item.id)
        quads = describer.quads(item, database.findings(item.id))
        expected = {quad for quad in quads if quad.graph_name == graph}
        stored = sum(1 for _ in store.quads_for_pattern(None, None, None, graph))
        if stored != len(expected) or not all(quad in store for quad in expected):
            yield f"{item.name}: the graph differs from the database; {REINDEX}"
        ids = database.column("SELECT id FROM findings WHERE item = ?", item.id)
        if any(_indexed(database, each) != index(*database.finding(each)) for each in ids):
            yield f"{item.name}: the search tables differ from its findings; {REINDEX}"
    known = {describer.graph(name) for name in ("shared", "vocabulary", *(i.id for i in items))}
    if strays := set(store.named_graphs()) - known:
        yield f"the graph holds {len(strays)} items that the database does not; {REINDEX}"


def _indexed(database: Database, finding: int) -> Entry:
    return Entry(
        "".join(database.column("SELECT text FROM words WHERE rowid = ?", finding)),
        dict(database.execute("SELECT concept, weight FROM evidence WHERE finding = ?", finding)),
        set(database.execute("SELECT name, value FROM facets WHERE finding = ?", finding)),
    )
