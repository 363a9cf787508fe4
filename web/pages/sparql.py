"""The SPARQL 1.1 endpoint, which a browser sees as a form."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from flask import Blueprint, Response, abort, current_app, render_template, request
from flask.typing import ResponseReturnValue
from pyoxigraph import QueryResultsFormat, QuerySolutions, parse_query_results
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from smellkg import SmellKGError
from smellkg.graph.guarded import Answer, LimitError, Limits
from smellkg.graph.queries import CSV, GRAPH_TYPES, JSON, RESULT_TYPES, Formats, for_spreadsheets
from smellkg.namespaces import PREFIXES
from web import current
from web.errors import as_text, for_visitors
from web.safety import share

blueprint = Blueprint("sparql", __name__)
blueprint.after_request(share)
blueprint.register_error_handler(HTTPException, as_text)

MOST_RUNNING = 4
MOST_ADMITTED = 12  # those that run, and those that wait for a turn
ROWS_SHOWN = 500
BYTES_SHOWN = 100_000
EXAMPLES = Path(__file__).parents[1] / "examples"
DOWNLOADS = {"csv": Formats(CSV), "json": Formats(JSON, "application/ld+json")}


class Turns:
    """Bounds the processes that queries use, and the threads that they keep from pages."""

    def __init__(self) -> None:
        self._admitted = threading.Semaphore(MOST_ADMITTED)
        self._running = threading.Semaphore(MOST_RUNNING)

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise ServiceUnavailable("too many queries are running; try again soon", retry_after=5)
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


blueprint.record_once(lambda state: state.app.extensions.update(sparql_turns=Turns()))


@blueprint.route("/sparql", methods=["GET", "POST"])
def endpoint() -> ResponseReturnValue:
    query = _query()
    wanted = request.accept_mimetypes.best_match([*RESULT_TYPES, *GRAPH_TYPES, "text/html"])
    if wanted == "text/html" and "format" not in request.values:
        return _page(query)
    if not query.strip():
        abort(400, "give a query: as `query` in the URL or a form, or as application/sparql-query")
    answer = _answer(query, _formats())
    if answer.media_type == CSV and "format" in request.values:  # a download, and no program's
        return Response(for_spreadsheets(answer.content), mimetype=CSV)
    return Response(answer.content, mimetype=answer.media_type)


@blueprint.after_request
def _varies(response: Response) -> Response:
    response.vary.add("Accept")
    return response


def _query() -> str:
    if request.mimetype == "application/sparql-update" or "update" in request.values:
        abort(400, "updates are refused: the graph follows from the collection")
    if {"default-graph-uri", "named-graph-uri"} & {k for k, v in request.values.items() if v}:
        abort(400, "choose graphs with FROM and FROM NAMED in the query")
    if request.mimetype == "application/sparql-query":
        try:
            return request.get_data().decode("utf-8-sig")
        except UnicodeDecodeError:
            abort(400, "the query is not in UTF-8")
    queries = request.values.getlist("query")
    if len(queries) > 1:
        abort(400, "give one query at a time")
    return "".join(queries)


def _formats() -> Formats:
    """By the `format` of a download link, or else by the Accept header."""
    if download := DOWNLOADS.get(request.values.get("format", "")):
        return download
    accepted, default = request.accept_mimetypes, Formats()
    results, graph = accepted.best_match(RESULT_TYPES), accepted.best_match(GRAPH_TYPES)
    if results or graph:
        return Formats(results or default.results, graph or default.graph)
    if accepted and not accepted.accept_json and not accepted.accept_html:
        abort(406, f"answers come as {', '.join(RESULT_TYPES + GRAPH_TYPES)}")
    return DOWNLOADS["json"] if accepted.accept_json else default


def _answer(query: str, formats: Formats) -> Answer:
    try:
        with current_app.extensions["sparql_turns"].take():
            return current.collection().sparql(query, formats, Limits())
    except LimitError as error:
        abort(503, str(error))
    except SmellKGError as error:
        raise for_visitors(error) from None


def _page(query: str) -> ResponseReturnValue:
    shown: dict[str, object] = {}
    status = 200
    if query.strip():
        try:
            shown = _readable(_answer(query, Formats()))
        except HTTPException as error:
            shown, status = {"problem": error.description}, error.code or 500
    texts = [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.rq"))]
    examples = {text.partition("\n")[0].removeprefix("# "): text for text in texts}
    return render_template(
        "sparql.html", query=query or texts[0], examples=examples, prefixes=PREFIXES, **shown
    ), status


def _readable(answer: Answer) -> dict[str, object]:
    """The start of the answer: a table, or else text."""
    if answer.media_type != JSON:
        text = answer.content[:BYTES_SHOWN].decode(errors="ignore")
        return {"text": text, "cut": len(answer.content) > BYTES_SHOWN}
    results = parse_query_results(answer.content, QueryResultsFormat.JSON)
    if not isinstance(results, QuerySolutions):
        return {"text": "Yes" if results else "No", "cut": False}
    columns = [variable.value for variable in results.variables]
    rows = [list(row) for row in islice(results, ROWS_SHOWN + 1)]
    return {"columns": columns, "rows": rows[:ROWS_SHOWN], "cut": len(rows) > ROWS_SHOWN}
