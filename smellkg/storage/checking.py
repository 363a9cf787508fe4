"""Compares the parts of a collection with one another."""

from collections.abc import Iterator

import msgspec
from pyoxigraph import Quad, Store

from smellkg.graph.items import Describer
from smellkg.graph.store import Graph
from smellkg.progress import progress
from smellkg.records import Finding, Item
from smellkg.storage.database import Database
from smellkg.storage.files import Files
from smellkg.storage.indexing import summary, words_of
from smellkg.storage.removing import UNFINISHED

REINDEX = "`smellkg reindex` mends this"


def faults(database: Database, files: Files, graph: Graph) -> Iterator[str]:
    if damage := [line for line in database.column("PRAGMA integrity_check") if line != "ok"]:
        yield f"{database.path} is damaged: {damage[0]}"
        return
    if unfinished := database.setting(UNFINISHED):
        yield f"a `smellkg {unfinished}` was interrupted; run it again"
    try:
        with database.transaction():
            yield from file_faults(database, files)
        with graph.in_step() as snapshot:
            store = Store.read_only(str(snapshot))
            yield from _of_items(database, graph.describer, store)
            yield from _of_imports(database, files, graph.describer, store)
    except (OSError, RuntimeError, EOFError, SyntaxError) as error:
        yield f"the graph cannot be read ({error}); {REINDEX}"
    except msgspec.DecodeError as error:
        yield f"{database.path} has a damaged record: {error}"


def file_faults(database: Database, files: Files) -> Iterator[str]:
    for digest, item in {item.file: item for item in database.items()}.items():
        if digest and not item.copied and not files.is_intact(digest):
            yield f"{item.name}: its copy is missing or damaged; add the file again"
        elif digest and item.kind == "picture" and not files.preview(digest).exists():
            yield f"{item.name}: its preview is missing; remove the file and add it again"
    for origin, digest in database.execute("SELECT origin, file FROM imports"):
        if not files.is_intact(digest):
            yield f"{origin}: its copy is missing or damaged; add the file again"


def _of_items(database: Database, describer: Describer, store: Store) -> Iterator[str]:
    known = {describer.graph(name) for name in ("shared", "vocabulary", "imported")}
    total = database.value("SELECT count(*) FROM items")
    for item in progress(database.items(), "Checking", "item", total):
        graph, findings = describer.graph(item.id), database.findings(item)
        known.add(graph)
        quads = () if item.is_in_imported_rdf else describer.quads(item, [*findings.values()])
        expected = {quad for quad in quads if quad.graph_name == graph}
        stored = sum(1 for _ in store.quads_for_pattern(None, None, None, graph))
        if stored != len(expected) or not all(quad in store for quad in expected):
            yield f"{item.name}: the graph differs from the database; {REINDEX}"
        if findings and not _is_indexed(database, item, findings):
            yield f"{item.name}: the search tables differ from its findings; {REINDEX}"
    if strays := set(store.named_graphs()) - known:
        yield f"the graph holds {len(strays)} items that the database does not; {REINDEX}"


def _is_indexed(database: Database, item: Item, findings: dict[int, Finding]) -> bool:
    statement = "SELECT findings, evidence, phrases FROM summaries WHERE first_finding = ?"
    expected = summary(item, findings, lambda kind, text: database.label(kind, text) or 0)
    return database.execute(statement, min(findings)) == [expected] and all(
        database.value("SELECT text FROM words WHERE rowid = ?", number) == words_of(item, finding)
        for number, finding in findings.items()
    )


def _of_imports(
    database: Database, files: Files, describer: Describer, store: Store
) -> Iterator[str]:
    vocabulary, imported = describer.graph("vocabulary"), describer.graph("imported")
    imports = database.execute("SELECT origin, file FROM imports")
    for origin, digest in progress(imports, "Checking RDF", "file"):
        if files.is_intact(digest):
            absent = (q for q in files.quads(digest) if q.graph_name == imported and q not in store)
            if any(Quad(q.subject, q.predicate, q.object, vocabulary) not in store for q in absent):
                yield f"{origin}: the graph lacks some of its triples; {REINDEX}"
