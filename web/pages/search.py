"""Search by concept and words, by meaning or by look, with facets as filters."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from detectors.text.words import searchable
from smellkg.json_output import Json, results_json
from web import current, models, queueing
from web.addresses import concept_url
from web.display.facets import facets
from web.dropped import received
from web.pages.downloads import MOST_DOWNLOADED
from web.paging import Window
from web.safety import share
from web.searching import Search
from web.showing import lacks_preview

blueprint = Blueprint("search", __name__)

PAGE = 20


@blueprint.get("/search")
def page() -> str:
    search, window = Search.requested(), Window.requested(PAGE)
    if search.mode != "words":  # it waits for the models instead
        return _results(search, window)
    with queueing.pages.turn():
        return _results(search, window)


@blueprint.get("/search.json")
def twin() -> ResponseReturnValue:
    search = Search.requested()
    if not search.can_run:
        what = "`q` is empty" if not search.words else "`smellkg embed` has not run"
        abort(400, f"nothing can be found by {search.mode}, since {what}")
    return results_json(search.run(Window.requested(PAGE)), current.vocabulary())


@blueprint.post("/search/picture")
def by_picture() -> ResponseReturnValue:
    with models.turn(), received(request.files.get("picture")) as (_, dropped):
        return redirect(url_for(".page", picture=current.site().dropped.keep(dropped)), 303)


@blueprint.get("/suggest.json")
def suggest() -> Json:
    describe = current.vocabulary().describe
    return {
        "suggestions": [
            describe(concept.iri)
            | {"name": name.text, "lang": name.language}
            | {"findings": findings, "page": concept_url(concept)}
            for concept, name, findings in current.collection().searcher.suggestions(
                request.args.get("q", "")
            )
        ]
    }


@blueprint.after_request
def _shared(response: Response) -> Response:
    """Pages stay unshared: the owner's have the token that changes are signed with."""
    return share(response) if request.path.endswith(".json") else response


def _results(search: Search, window: Window) -> str:
    results, searcher = search.run(window), current.collection().searcher
    return render_template(
        "search.html",
        search=search,
        typed=_words_to_mark(search),
        results=results,
        hits=sorted(results.hits, key=lacks_preview) if search.order == "best" else results.hits,
        facets=facets(results, search.filters),
        window=window,
        most_downloaded=MOST_DOWNLOADED,
        unembedded=searcher.passages_without_meaning() if search.mode == "meaning" else 0,
        suggestions=[] if results.total else searcher.suggestions(search.words[:3], 6),
    )


def _words_to_mark(search: Search) -> set[str]:
    is_concept = search.query in current.vocabulary()
    return set() if is_concept or search.mode != "words" else set(searchable(search.query))
