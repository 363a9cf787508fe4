"""Answers SPARQL queries on a snapshot, and writes it out."""

import csv
import io
import re
from pathlib import Path
from typing import IO, NamedTuple

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store, serialize

from smellkg.errors import SmellKGError
from smellkg.namespaces import PREFIXES

JSON = "application/sparql-results+json"
CSV = "text/csv"
RESULT_TYPES = (JSON, "application/sparql-results+xml", CSV, "text/tab-separated-values")
GRAPH_TYPES = ("text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml")
EXPORT_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "nquads": RdfFormat.N_QUADS,
    "jsonld": RdfFormat.JSON_LD,
}
_FORMULA = re.compile(r"(?![-+][\d.]+([eE][-+]?\d+)?$)\s*[-+=@]")


class QueryError(SmellKGError):
    """A query that is wrong, or that is not allowed."""


class Formats(NamedTuple):
    """Media types: for the answer to SELECT or ASK, and for that to CONSTRUCT or DESCRIBE."""

    results: str = JSON
    graph: str = GRAPH_TYPES[0]


def answer(snapshot: Path, query: str, formats: Formats, output: IO[bytes]) -> str:
    """Write the answer to `output`, and return its media type."""
    try:
        # In this order: with SERVICE ruled out, trying a query cannot reach the network.
        if _uses("service", query) and re.search(
            r"(?i)(?<![?$])service\s*(silent|[<?$]|\w*:)", query
        ):
            raise QueryError("SERVICE is refused: queries do not reach other servers")
        Store().query(_disguised("service", query), prefixes=PREFIXES)
        # The union would override a query's own FROM clauses.
        union = not _uses("from", query)
        store = Store.read_only(str(snapshot))
        result = store.query(query, prefixes=PREFIXES, use_default_graph_as_union=union)
    except SyntaxError as error:
        if re.search(r"(?im)^\s*(insert|delete|drop|clear|load|create)\b", query):
            raise QueryError("updates are refused: the graph follows from the collection") from None
        raise QueryError(f"the query has a syntax {str(error)[:200]}") from None
    try:
        if isinstance(result, QueryTriples):
            serialize(result, output, RdfFormat.from_media_type(formats.graph), prefixes=PREFIXES)
            return formats.graph
        result.serialize(output, QueryResultsFormat.from_media_type(formats.results))
    except RuntimeError as error:
        raise QueryError(f"the query failed: {error}") from None
    return formats.results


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
    statements = store if syntax == "nquads" else (quad.triple for quad in store)
    serialize(statements, output, EXPORT_FORMATS[syntax], prefixes=PREFIXES)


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
