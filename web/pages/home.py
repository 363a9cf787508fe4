"""The first page, which opens on the smell that the collection knows best."""

from collections.abc import Iterator
from math import prod

from flask import Blueprint, render_template

from smellkg.json_output import Json
from smellkg.search.results import Hit
from smellkg.vocabulary import Concept
from web import current
from web.pages.concepts import SHOWN, evidence_for

blueprint = Blueprint("home", __name__)

OTHERS = 12
PICTURES_TRIED = 4


@blueprint.get("/")
def page() -> str:
    counts, vocabulary = _best_first(), current.vocabulary()
    if not counts:
        return render_template("empty.html", findings=current.collection().search("", limit=0))
    featured, *others = [vocabulary[iri] for iri in counts][: 1 + OTHERS]
    evidence = evidence_for(featured, SHOWN)
    return render_template(
        "home.html",
        concept=featured,
        evidence=evidence,
        tiles=list(_tiles(others, shown=evidence["picture"].hits[:1])),
    )


@blueprint.get("/index.json")
def twin() -> Json:
    describe = current.vocabulary().describe
    return {"concepts": [describe(iri) | {"evidence": n} for iri, n in _best_first().items()]}


def _best_first() -> dict[str, dict[str, int]]:
    """More kinds of evidence win; then the product of their counts, which rewards balance."""
    counts = current.collection().searcher.evidence_counts()
    return dict(sorted(counts.items(), key=lambda c: (-len(c[1]), -prod(c[1].values()), c[0])))


def _tiles(concepts: list[Concept], shown: list[Hit]) -> Iterator[tuple[Concept, Hit | None]]:
    """Each with its best picture that is not on the page yet: one still life shows them all."""
    used = {hit.item.id for hit in shown}
    for concept in concepts:
        hits = evidence_for(concept, {"picture": PICTURES_TRIED})["picture"].hits
        if hit := next((hit for hit in hits if hit.item.id not in used), None):
            used.add(hit.item.id)
        yield concept, hit
