"""Search, with facets as filters."""

from typing import NamedTuple

from flask import Blueprint, render_template, request

from detectors.text.words import searchable
from smellkg.json_output import Json, results_json
from smellkg.search.results import Results
from smellkg.vocabulary.concepts import LANGUAGES
from web import current
from web.addresses import with_arguments
from web.display.wording import FACETS, KINDS
from web.paging import Window
from web.safety import share

blueprint = Blueprint("search", __name__)
blueprint.after_request(share)

PAGE = 20
OWN_FACET = "by."  # keeps a catalogue's columns apart from `q`, `limit` and the like


class Choice(NamedTuple):
    label: str
    findings: int
    chosen: bool
    url: str  # that chooses it, or takes it back


class Facet(NamedTuple):
    title: str
    choices: list[Choice]
    open: bool


@blueprint.get("/search")
def page() -> str:
    query, window = request.args.get("q", ""), Window.requested(PAGE)
    results, vocabulary = _search(window), current.vocabulary()
    return render_template(
        "search.html",
        query=vocabulary[query].label if query in vocabulary else query,
        typed=set() if query in vocabulary else set(searchable(query)),
        results=results,
        facets=_facets(results),
        window=window,
    )


@blueprint.get("/search.json")
def twin() -> Json:
    return results_json(_search(Window.requested(PAGE)), current.vocabulary())


def _search(window: Window) -> Results:
    query, related = request.args.get("q", ""), bool(request.args.get("related"))
    return current.collection().search(query, _filters(), *window, with_related=related)


def _filters() -> dict[str, str]:
    return {
        argument.removeprefix(OWN_FACET): value
        for argument, value in request.args.items()
        if value and (argument in FACETS or argument.startswith(OWN_FACET))
    }


def _facets(results: Results) -> list[Facet]:
    """A filter that leaves nothing is still shown, so that it can be taken back."""
    filters, facets = _filters(), []
    for name in dict.fromkeys([*FACETS, *results.facets, *filters]):
        argument, chosen = name if name in FACETS else OWN_FACET + name, filters.get(name)
        counts = ({chosen: 0} if chosen else {}) | results.facets.get(name, {})
        choices = [
            Choice(
                _label(name, value),
                counts[value],
                value == chosen,
                with_arguments({argument: None if value == chosen else value, "offset": None}),
            )
            for value in (sorted(counts) if name == "century" else counts)
        ]
        if choices:
            title = FACETS.get(name, name.replace("_", " "))
            is_open = bool(chosen) or (name in FACETS and name != "place")
            facets.append(Facet(title, choices, is_open))
    return facets


def _label(facet: str, value: str) -> str:
    if facet == "kind" and value in KINDS:
        return f"{KINDS[value]}s".capitalize()
    if facet == "language":
        return LANGUAGES.get(value, value)
    return value.capitalize() if facet == "tone" else value
