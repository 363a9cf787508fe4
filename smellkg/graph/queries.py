"""Answers SPARQL queries on a snapshot, and writes it out."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    serialize,
)

from smellkg.errors import SmellKGError
from smellkg.namespaces import PREFIXES
from smellkg.progress import progress

JSON = "application/sparql-results+json"
CSV = "text/csv"
RESULT_TYPES = (JSON, "application/sparql-results+xml", CSV, "text/tab-separated-values")
GRAPH_TYPES = ("text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml")
EXPORT_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "nquads": RdfFormat.N_QUADS,
    "jsonld": RdfFormat.JSON_LD,
}
NO_UPDATES = "updates are refused: the graph follows from the collection"
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_FORMULA = re.compile(r"(?![-+][\d.]+([eE][-+]?\d+)?$)\s*[-+=@]")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|<[^<>\s]*+>?|#.*""")
_PREFIX = re.compile(r"(?i)(\bprefix\s+)?(?<![\w:?$.-])((?:[a-z][\w.-]*+)?):")

Result = QuerySolutions | QueryBoolean | QueryTriples


class QueryError(SmellKGError):
    """A query that is wrong, or that is not allowed."""


class LimitError(QueryError):
    """The query was stopped. No part of its answer is given, so none can pass for the whole."""


class Formats(NamedTuple):
    """Media types: for the answer to SELECT or ASK, and for that to CONSTRUCT or DESCRIBE."""

    results: str = JSON
    graph: str = GRAPH_TYPES[0]


class Dataset(NamedTuple):
    """The IRIs of the graphs that a query sees, whatever its own FROM clauses say."""

    default: Sequence[str] = ()
    named: Sequence[str] = ()


def check(query: str) -> None:
    """Refuse an update, a wrong query, and one that would reach out."""
    try:
        # In this order: with SERVICE ruled out, trying a query cannot reach the network.
        if _uses("service", query) and re.search(
            r"(?i)(?<![?$])service\s*(silent|[<?$]|\w*:)", query
        ):
            raise QueryError("SERVICE is refused: queries do not reach other servers")
        Store().query(_disguised("service", query), prefixes=PREFIXES)
    except SyntaxError as error:
        if re.search(r"(?im)(^|>)\s*(insert|delete|drop|clear|load|create)\b", query):
            raise QueryError(NO_UPDATES) from None
        if prefix := _undeclared_prefix(query):
            raise QueryError(
                f"the prefix {prefix} is not declared; start the query with PREFIX {prefix} <IRI>"
            ) from None
        raise QueryError(f"the query has a syntax {str(error)[:200]}") from None
    except RuntimeError as error:  # such as a function that SPARQL does not have
        raise QueryError(f"the query failed: {error}") from None


def is_portable(query: str) -> bool:
    """Whether another server, with our union as its default graph, reads a checked query as we do.

    Servers differ in where they undo \\u escapes, and Virtuoso takes BASE only as the first word.
    """
    return (
        "\\u" not in query.lower()
        and not any(_uses(keyword, query) for keyword in ("from", "graph", "base"))
        and not isinstance(Store().query(query, prefixes=PREFIXES), QueryTriples)
    )


def evaluate(store: Store, query: str, dataset: Dataset | None) -> Result:
    """Of a query that has been checked."""
    if dataset is None:
        union = not _uses("from", query)  # which the union would override
        return store.query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
    default, named = ([*map(_graph_name, dict.fromkeys(iris))] for iris in dataset)
    return store.query(query, prefixes=PREFIXES, default_graph=[*default], named_graphs=[*named])


def write(result: Result, formats: Formats, output: IO[bytes]) -> str:
    """Returns the media type that it chose."""
    if isinstance(result, QueryTriples):
        serialize(result, output, RdfFormat.from_media_type(formats.graph), prefixes=PREFIXES)
        return formats.graph
    if isinstance(result, QuerySolutions) and formats.results == CSV:
        _write_csv(result, output)
    else:
        result.serialize(output, QueryResultsFormat.from_media_type(formats.results))
    return formats.results


def well_formed(xml: bytes) -> bytes:
    """XML cannot hold a page break or other such marks, which books do: each becomes a space."""
    return _NOT_XML.sub(b" ", xml).replace(b"\r", b"&#13;")


def for_spreadsheets(answer: bytes) -> bytes:
    """A CSV answer in which no text can pass for a formula."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows(answer)
    )
    return output.getvalue().encode()


def rows(answer: bytes) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(answer)))
    return list(csv.reader(io.StringIO(answer.decode(), newline="")))


def export(snapshot: Path, syntax: str, output: IO[bytes]) -> None:
    """N-Quads keep each item's named graph; the other syntaxes hold the union."""
    store = Store.read_only(str(snapshot))
    quads = store if output.isatty() else progress(store, "Exporting", " statements")
    statements = quads if syntax == "nquads" else (quad.triple for quad in quads)
    serialize(statements, output, EXPORT_FORMATS[syntax], prefixes=PREFIXES)


def _write_csv(solutions: QuerySolutions, output: IO[bytes]) -> None:
    """Oxigraph's own writer leaves an IRI unquoted, and a region's has commas."""

    def cell(term: object) -> object:
        return term.value if isinstance(term, NamedNode | Literal) else term

    writer = csv.writer(codecs.getwriter("utf-8")(output))
    writer.writerow(variable.value for variable in solutions.variables)
    writer.writerows(map(cell, solution) for solution in solutions)


def _graph_name(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError as error:
        raise QueryError(f"{iri[:200]} cannot name a graph: {error}") from None


def _undeclared_prefix(query: str) -> str | None:
    """The parser's own message names no prefix, and often blames something else."""
    found = _PREFIX.findall(_QUOTED.sub(" ", query))
    declared = {*PREFIXES, *(name for declaration, name in found if declaration)}
    return next((f"{name[:200]}:" for _, name in found if name not in declared), None)


def _uses(keyword: str, query: str) -> bool:
    """Asks the real parser: a misspelling harms the word only where it is a keyword."""
    if keyword not in query.lower():
        return False
    try:
        Store().query(_disguised(keyword, _disguised("service", query)), prefixes=PREFIXES)
    except SyntaxError:
        return True
    return False


def _disguised(keyword: str, query: str) -> str:
    return re.sub(f"(?i)(?<={keyword[:-1]}){keyword[-1]}", "q", query)
