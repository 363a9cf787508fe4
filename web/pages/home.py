"""The first page, which opens on the smell that the collection knows best."""

from collections.abc import Iterator
from itertools import islice
from math import prod

from flask import Blueprint, render_template

from smellkg.json_output import Json
from smellkg.search.results import Hit
from smellkg.vocabulary import Concept
from web import current
from web.showing import evidence_for, showable_pictures

blueprint = Blueprint("home", __name__)

SHOWN = {"picture": 1, "text": 3, "observation": 1}
OTHERS = 12
PICTURES_TRIED = 4


@blueprint.get("/")
def page() -> str:
    counts, vocabulary = _best_first(), current.vocabulary()
    whole = current.collection().search("", limit=0)
    if not counts:
        return render_template("empty.html", whole=whole)
    concepts = [vocabulary[iri] for iri in counts][: 4 * OTHERS]
    featured = next((each for each in concepts[:OTHERS] if _pictures(each)), concepts[0])
    evidence = evidence_for(featured, SHOWN)
    others = [each for each in concepts if each is not featured]
    return render_template(
        "home.html",
        concept=featured,
        evidence=evidence,
        whole=whole,
        tiles=list(islice(_tiles(others, shown=evidence.best["picture"]), OTHERS)),
        lists=[each for each in current.collection().lists.all() if each.length],
    )


@blueprint.get("/index.json")
def twin() -> Json:
    describe = current.vocabulary().describe
    return {"concepts": [describe(iri) | {"evidence": n} for iri, n in _best_first().items()]}


def _best_first() -> dict[str, dict[str, int]]:
    """More kinds of evidence win; then the product of their counts, which rewards balance."""
    counts = current.collection().searcher.evidence_counts()
    return dict(sorted(counts.items(), key=lambda c: (-len(c[1]), -prod(c[1].values()), c[0])))


def _pictures(concept: Concept) -> list[Hit]:
    return showable_pictures(concept.iri, PICTURES_TRIED)


def _tiles(concepts: list[Concept], shown: list[Hit]) -> Iterator[tuple[Concept, Hit | None]]:
    """Each with its best picture that is not on the page yet: one still life shows them all."""
    used, bare = {hit.item.id for hit in shown}, []
    for concept in concepts:
        if hit := next((hit for hit in _pictures(concept) if hit.item.id not in used), None):
            used.add(hit.item.id)
            yield concept, hit
        else:
            bare.append(concept)
    yield from ((concept, None) for concept in bare)
