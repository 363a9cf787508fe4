"""One smell in two periods or languages, side by side."""

from dataclasses import dataclass

from flask import Blueprint, abort, render_template, request

from smellkg.json_output import Json, hit_json, portrait_json
from smellkg.search.portraits import Portrait
from smellkg.search.results import Hit
from smellkg.vocabulary import Concept
from web import current
from web.addresses import concept_at
from web.display.facets import TITLES, in_order, label

blueprint = Blueprint("compare", __name__)

COMPARED = ("century", "language")
SIDES = ("left", "right")
PASSAGES = 3


@dataclass(frozen=True)
class Side:
    choice: str  # as in the URL: "century:1700s"
    title: str
    filters: dict[str, str]
    portrait: Portrait
    passages: list[Hit]


@blueprint.get("/compare/<path:name>")
def page(name: str) -> str:
    concept = concept_at(name)
    overview = current.collection().search(concept.iri, {"evidence": "smelled"}, limit=0)
    choices = {
        TITLES[facet]: {
            f"{facet}:{value}": label(facet, value) for value in in_order(facet, counts)
        }
        for facet in COMPARED
        if (counts := overview.facets.get(facet))
    }
    sides = _sides(concept, overview.facets)
    return render_template(
        "compare.html", concept=concept, choices=choices, sides=sides, sought=overview.matching
    )


@blueprint.get("/compare/<path:name>.json")
def twin(name: str) -> Json:
    concept, vocabulary = concept_at(name), current.vocabulary()
    overview = current.collection().search(concept.iri, {"evidence": "smelled"}, limit=0)
    return vocabulary.describe(concept.iri) | {
        "sides": [
            {"filters": side.filters, "portrait": portrait_json(side.portrait)}
            | {"results": [hit_json(hit, vocabulary) for hit in side.passages]}
            for side in _sides(concept, overview.facets).values()
        ]
    }


def _sides(concept: Concept, facets: dict[str, dict[str, int]]) -> dict[str, Side]:
    """Unless others are asked for: the two periods, or else languages, that have most of it."""
    usual = [
        f"{facet}:{value}"
        for facet in COMPARED
        if len(counts := facets.get(facet, {})) > 1
        for value in in_order(facet, dict(list(counts.items())[:2]))
    ]
    chosen = dict(zip(SIDES, usual, strict=False))
    chosen |= {side: choice for side in SIDES if (choice := request.args.get(side))}
    return {side: _side(concept, chosen[side]) for side in SIDES} if len(chosen) > 1 else {}


def _side(concept: Concept, choice: str) -> Side:
    facet, _, value = choice.partition(":")
    if facet not in COMPARED or not value:
        abort(400, "a side is a period, such as century:1700s, or a language, such as language:de")
    searcher, filters = current.collection().searcher, {facet: value}
    passages = searcher.best(concept.iri, "text", PASSAGES, evidence="smelled", **filters)
    portrait = searcher.portrait(concept.iri, filters)
    return Side(choice, label(facet, value), filters, portrait, passages)
