"""The SPARQL 1.1 protocol. A browser gets the page of `sparql_editor` at the same address."""

from functools import partial

from flask import Blueprint, Response, abort, current_app, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from smellkg import SmellKGError
from smellkg.graph.guarded import Answer, Limits
from smellkg.graph.queries import (
    CSV,
    GRAPH_TYPES,
    JSON,
    NO_UPDATES,
    RESULT_TYPES,
    Dataset,
    Formats,
    LimitError,
    for_spreadsheets,
)
from smellkg.graph.server import ServerError
from web import current
from web.errors import as_text, for_visitors
from web.pages import sparql_editor
from web.pages.sparql_service import description
from web.queueing import Turns
from web.safety import share

blueprint = Blueprint("sparql", __name__)
blueprint.after_request(share)
blueprint.register_error_handler(HTTPException, as_text)

MOST_RUNNING = 4
MOST_ADMITTED = 12  # those that run, and those that wait for a turn
DIRECT = "application/sparql-query"
FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
NO_GRAPH = ("", "urn:x-rdflib:default")  # what forms and rdflib send when none is chosen
DOWNLOADS = {"csv": Formats(CSV), "json": Formats(JSON, "application/ld+json")}
# What some clients accept, and what they mean by it.
LOOSE_TYPES = {
    "application/json": DOWNLOADS["json"],
    "application/xml": Formats("application/sparql-results+xml", "application/rdf+xml"),
    "text/plain": Formats(CSV, "application/n-triples"),
}


@blueprint.record_once
def _share_out_turns(state: BlueprintSetupState) -> None:
    """Bounds the processes that queries use, and the threads that they keep from pages."""
    busy = "too many queries are running; try again soon"
    state.app.extensions["sparql_turns"] = Turns(MOST_RUNNING, MOST_ADMITTED, busy)


@blueprint.route("/sparql", methods=["GET", "POST"])
def endpoint() -> ResponseReturnValue:
    query = _query()
    offered = [*RESULT_TYPES, *GRAPH_TYPES, *LOOSE_TYPES, "text/html"]
    wanted = request.accept_mimetypes.best_match(offered)
    download = DOWNLOADS.get(request.values.get("download", ""))
    if wanted == "text/html" and not download:
        return sparql_editor.page(query, partial(_answer, query, Formats()))
    if request.accept_mimetypes and not wanted and not download:
        abort(406, f"answers come as {', '.join(RESULT_TYPES + GRAPH_TYPES)}")
    formats = download or _accepted()
    if request.method != "POST" and "query" not in request.args:
        return Response(description(formats.graph), mimetype=formats.graph)
    if not query.strip():
        abort(400, f"give a query: as `query` in the URL or a form, or as {DIRECT}")
    answer = _answer(query, formats)
    is_for_people = download and answer.media_type == CSV
    content = for_spreadsheets(answer.content) if is_for_people else answer.content
    return Response(content, mimetype=answer.media_type)


@blueprint.after_request
def _with_headers(response: Response) -> Response:
    response.vary.add("Accept")
    if request.method == "OPTIONS":
        response.headers["Access-Control-Allow-Methods"] = "GET, POST"
        response.access_control_max_age = 3600
    return response


def _query() -> str:
    if request.mimetype == "application/sparql-update" or "update" in request.values:
        abort(400, NO_UPDATES)
    queries = request.values.getlist("query")
    if request.method == "POST" and request.mimetype == DIRECT:
        try:
            queries.append(request.get_data().decode("utf-8-sig"))
        except UnicodeDecodeError:
            abort(400, "the query is not in UTF-8")
    elif request.method == "POST" and request.mimetype not in FORMS and request.get_data():
        abort(415, f"post a query as {FORMS[0]} or {DIRECT}")
    if len(queries) > 1:
        abort(400, "give one query at a time")
    return "".join(queries)


def _dataset() -> Dataset | None:
    default, named = (
        [iri for iri in request.values.getlist(f"{kind}-graph-uri") if iri not in NO_GRAPH]
        for kind in ("default", "named")
    )
    return Dataset(default, named) if default or named else None


def _accepted() -> Formats:
    """A client that accepts only tables, or only graphs, gets the default for the other."""
    accepted = request.accept_mimetypes
    results, graph = accepted.best_match(RESULT_TYPES), accepted.best_match(GRAPH_TYPES)
    otherwise = LOOSE_TYPES.get(accepted.best_match(LOOSE_TYPES) or "", Formats())
    return Formats(results or otherwise.results, graph or otherwise.graph)


def _answer(query: str, formats: Formats) -> Answer:
    try:
        with current_app.extensions["sparql_turns"].take():
            return current.collection().sparql(query, formats, Limits(), _dataset())
    except LimitError as error:
        abort(503, str(error))
    except ServerError as error:
        current_app.logger.error(error)
        abort(502, "the server that holds the graph does not answer")
    except SmellKGError as error:
        raise for_visitors(error) from None
