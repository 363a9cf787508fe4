"""The steps that bring a server's graph up to a snapshot. Any of them can be taken twice.

The union is one graph there: servers differ in what a query sees by default, and a request
cannot list thousands of graphs. So that an item can still be replaced, a ledger says which
subjects came from which of our named graphs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from pyoxigraph import NamedNode, Quad, Store

from smellkg.graph.server import Server, ServerError

TRIPLES_AT_ONCE = 1000  # Virtuoso 7.2.16 refuses twice as many
GRAPHS_AT_ONCE = 100

Step = Callable[[], None]
Each = TypeVar("Each")


def steps(
    server: Server, store: Store, graphs: list[NamedNode] | None, growing: set[NamedNode]
) -> Iterator[Step]:
    """Replace these graphs, or all. The `growing` ones lose no triple until all are replaced."""
    if graphs is None:
        yield partial(clear, server)
        graphs = sorted((g for g in store.named_graphs() if isinstance(g, NamedNode)), key=str)
    else:
        for some in _batches((g for g in graphs if g not in growing), GRAPHS_AT_ONCE):
            yield partial(_delete, server, some)
    quads = (quad for graph in graphs for quad in store.quads_for_pattern(None, None, None, graph))
    for batch in _batches(quads, TRIPLES_AT_ONCE):
        yield partial(_insert, server, batch, growing)


def clear(server: Server) -> None:
    for graph in (server.graph, server.ledger):
        server.update(f"CLEAR SILENT GRAPH <{graph}>")
        if not server.is_empty(graph):
            raise ServerError(f"{server.update_url}: did not clear <{graph}>")


def _delete(server: Server, graphs: Sequence[NamedNode]) -> None:
    entries = f"GRAPH <{server.ledger}> {{ ?graph skg:describes ?s }}"
    triples = f"GRAPH <{server.graph}> {{ ?s ?p ?o }}"
    chosen = f"VALUES ?graph {{ {' '.join(map(str, graphs))} }} {entries}"
    _delete_all(server, triples, f"{chosen} {triples}")
    _delete_all(server, entries, chosen)


def _delete_all(server: Server, template: str, pattern: str) -> None:
    """A part at a time, since a server's limit on rows holds for a deletion as well."""
    part, before = f"{{ SELECT * {{ {pattern} }} LIMIT {TRIPLES_AT_ONCE} }}", None
    while left := int(server.value(f"SELECT (COUNT(*) AS ?left) {{ {pattern} }}") or 0):
        if left == before:
            raise ServerError(f"{server.update_url}: does not delete from <{server.graph}>")
        server.update(f"DELETE {{ {template} }} WHERE {{ {part} }}")
        before = left


def _insert(server: Server, quads: Sequence[Quad], growing: set[NamedNode]) -> None:
    """The ledger comes first, so that no triple is ever there without its entry."""
    entries = {
        f"{quad.graph_name} skg:describes {quad.subject} ."
        for quad in quads
        if quad.graph_name not in growing
    }
    triples = [f"{quad.triple} ." for quad in quads]
    for graph, lines in ((server.ledger, entries), (server.graph, triples)):
        if text := "\n".join(lines):
            server.update(f"INSERT DATA {{ GRAPH <{graph}> {{\n{text}\n}} }}")


def _batches(things: Iterable[Each], size: int) -> Iterator[list[Each]]:
    rest = iter(things)
    return iter(lambda: list(islice(rest, size)), [])
