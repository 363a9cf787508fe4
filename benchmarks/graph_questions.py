"""The 15 questions on a collection's graph: ours, beside rdflib's own store and Virtuoso.

Each engine has the same triples and the same query text, is warm, and hands over every row. Ours
is timed as `Collection.sparql`, with its worker process and limits. A figure is the median of
five runs; rdflib runs a slow query once, and is stopped at a cap, which then counts as its time.

Usage: python -m benchmarks.graph_questions COLLECTION [--cpu] [--no-virtuoso]
"""

import argparse
import gc
import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
import rdflib
from pyoxigraph import NamedNode, Store
from rdflib.plugins.sparql.sparql import AlreadyBound
from tabulate import tabulate

from benchmarks import virtuoso
from smellkg import Collection
from smellkg.graph import queries
from smellkg.graph.server import PASSWORD, USER, Server

CAP_SECONDS = 8
RUNS = 5
AS_CSV = queries.Formats(queries.CSV)

Rows = list[list[str]]


class Timing(NamedTuple):
    seconds: float
    rows: Rows | None  # None if it was stopped or failed
    failed: bool = False


class CappedError(BaseException):
    """No Exception, which rdflib would swallow."""


def cpu_seconds() -> float:
    """Of this process, the query worker and Virtuoso."""
    children = psutil.Process().children()
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def timed(ask: Callable[[], Rows], clock: Callable[[], float]) -> Timing:
    times: list[float] = []
    while len(times) <= RUNS and sum(times) < 2:
        start = clock()
        try:
            rows = ask()
        except CappedError:
            return Timing(CAP_SECONDS, None)
        except AlreadyBound:  # rdflib's, on joining a subquery that has no groups
            return Timing(clock() - start, None, failed=True)
        times.append(clock() - start)
    return Timing(median(times[1:] or times), rows)


def ask_ours(collection: Collection, query: str) -> Rows:
    return queries.rows(collection.sparql(query, AS_CSV, here=True).content)[1:]


def ask_virtuoso(server: Server, query: str) -> Rows:
    output = io.BytesIO()
    queries.write(server.query(query, server.graph), AS_CSV, output)
    return queries.rows(output.getvalue())[1:]


def ask_rdflib(graph: rdflib.Graph, query: str) -> Rows:
    def stop(*_: object) -> None:
        raise CappedError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
    try:
        found: Iterable[Any] = graph.query(query)
        return [["" if term is None else str(term) for term in row] for row in found]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def in_rdflib(snapshot: Path) -> rdflib.Graph:
    @cache
    def term(ours: Any) -> rdflib.term.Identifier:
        if isinstance(ours, NamedNode):
            return rdflib.URIRef(ours.value)
        plain = ours.language or ours.datatype.value == str(rdflib.XSD.string)
        return rdflib.Literal(ours.value, ours.language, None if plain else ours.datatype.value)

    graph = rdflib.Graph()
    gc.disable()  # collecting millions of terms again and again would slow rdflib unfairly
    for quad in Store.read_only(str(snapshot)):
        graph.add((term(quad.subject), term(quad.predicate), term(quad.object)))
    gc.freeze()
    gc.enable()
    return graph


def agree(ours: Rows, theirs: Rows) -> bool:
    """Virtuoso writes numbers with six digits."""

    def same(one: str, other: str) -> bool:
        try:
            return one == other or abs(float(one) - float(other)) < 1e-5
        except ValueError:
            return False

    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(all(map(same, *pair)) for pair in pairs)


def report(timings: dict[str, dict[str, Timing]]) -> None:
    def cell(name: str, engine: str) -> str:
        (seconds, rows, failed), ours = timings[engine][name], timings["SmellKG"][name].rows or []
        if rows is None:
            return f"{'fails after' if failed else 'over'} {seconds * 1000:,.0f}"
        return f"{seconds * 1000:,.0f}" + ("" if agree(ours, rows) else " (another answer)")

    table = [
        [name, len(ours.rows or []), *(cell(name, engine) for engine in timings)]
        for name, ours in timings["SmellKG"].items()
    ]
    seconds = {engine: [each.seconds for each in of.values()] for engine, of in timings.items()}
    table.append(["all", "", *(f"{sum(each) * 1000:,.0f}" for each in seconds.values())])
    headers = ["Question", "Rows", *(f"{engine}, ms" for engine in timings)]
    print(tabulate(table, headers, "github", disable_numparse=True))
    ratios = [slow / ours for slow, ours in zip(seconds["rdflib"], seconds["SmellKG"], strict=True)]
    print(
        f"\nrdflib takes {sum(seconds['rdflib']) / sum(seconds['SmellKG']):.1f} times as long in "
        f"all, and {geometric_mean(ratios):.1f} times by the geometric mean. A query that was "
        f"stopped counts as {CAP_SECONDS} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Collection)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--no-virtuoso", action="store_true")
    options = parser.parse_args()
    collection, clock = options.collection, cpu_seconds if options.cpu else time.perf_counter
    snapshot = collection.graph.snapshot()
    examples = sorted((files("web") / "examples").iterdir(), key=str)
    questions = {path.name.removesuffix(".rq"): path.read_text("utf-8") for path in examples}

    with ExitStack() as stack:
        if not options.no_virtuoso:
            os.environ.update({USER: virtuoso.USER, PASSWORD: virtuoso.PASSWORD})
            folder = Path(stack.enter_context(TemporaryDirectory()))
            running = stack.enter_context(virtuoso.running(folder, megabytes=1000))
            server = Server(running.query_url, running.update_url, "urn:benchmark")
            aside = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            sent = aside.submit(virtuoso.send, server, snapshot)
        graph = in_rdflib(snapshot)
        print(f"{len(graph):,} triples.", file=sys.stderr)
        engines = {"SmellKG": partial(ask_ours, collection), "rdflib": partial(ask_rdflib, graph)}
        if not options.no_virtuoso:
            print(f"Sent to Virtuoso in {sent.result():.0f} s, as rdflib loaded.", file=sys.stderr)
            engines["Virtuoso"] = partial(ask_virtuoso, server)
        report(
            {
                engine: {
                    name: timed(partial(ask, query), clock) for name, query in questions.items()
                }
                for engine, ask in engines.items()
            }
        )


if __name__ == "__main__":
    main()
