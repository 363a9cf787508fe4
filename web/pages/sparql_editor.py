"""What a browser sees at the endpoint: a form with examples, and the start of the answer."""

from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

from flask import render_template, request
from flask.typing import ResponseReturnValue
from pyoxigraph import QueryResultsFormat, QuerySolutions, parse_query_results
from werkzeug.exceptions import HTTPException

from smellkg.graph import terms
from smellkg.graph.guarded import Answer
from smellkg.graph.queries import JSON
from smellkg.namespaces import PREFIXES
from web.display.terms import cell

ROWS_SHOWN = 500
BYTES_SHOWN = 100_000
EXAMPLES = Path(__file__).parents[1] / "examples"


def page(query: str, answer: Callable[[], Answer]) -> ResponseReturnValue:
    shown: dict[str, object] = {}
    status = 200
    if query.strip():
        try:
            shown = _readable(answer())
        except HTTPException as error:
            shown, status = {"problem": error.description}, error.code or 500
    graphs = {name: iris for name, iris in request.values.lists() if name.endswith("-graph-uri")}
    html = render_template(
        "sparql.html",
        query=query or next(iter(_examples().values())),
        graphs=graphs,
        examples=_examples(),
        prefixes=PREFIXES,
        terms=_terms(),
        **shown,
    )
    return html, status


@cache
def _examples() -> dict[str, str]:
    """By the question on their first line."""
    texts = [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.rq"))]
    return {text.partition("\n")[0].removeprefix("# "): text for text in texts}


@cache
def _terms() -> list[str]:
    """The classes and properties that the editor completes."""
    spaces = [each for each in vars(terms).values() if isinstance(each, SimpleNamespace)]
    return sorted(term.value for space in spaces for term in vars(space).values())


def _readable(answer: Answer) -> dict[str, object]:
    """The start of the answer: a table, or else text."""
    if answer.media_type != JSON:
        text = answer.content[:BYTES_SHOWN].decode(errors="ignore")
        return {"text": text, "cut": len(answer.content) > BYTES_SHOWN}
    results = parse_query_results(answer.content, QueryResultsFormat.JSON)
    if not isinstance(results, QuerySolutions):
        return {"text": "Yes" if results else "No", "cut": False}
    columns = [variable.value for variable in results.variables]
    rows = [[*map(cell, row)] for row in islice(results, ROWS_SHOWN + 1)]
    return {"columns": columns, "rows": rows[:ROWS_SHOWN], "cut": len(rows) > ROWS_SHOWN}
