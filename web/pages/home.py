"""The first page, which opens on the smell that the collection knows best."""

from math import prod

from flask import Blueprint, render_template

from smellkg.json_output import Json
from web import current
from web.pages.concepts import evidence_for

blueprint = Blueprint("home", __name__)

FEATURED = {"picture": 1, "text": 3, "observation": 1}
OTHERS = 12


@blueprint.get("/")
def page() -> str:
    counts, vocabulary = _best_first(), current.vocabulary()
    if not counts:
        return render_template("empty.html", findings=current.collection().search("", limit=0))
    featured, *others = [vocabulary[iri] for iri in counts][: 1 + OTHERS]
    return render_template(
        "home.html",
        concept=featured,
        evidence=evidence_for(featured, FEATURED),
        others=[
            (concept, counts[concept.iri], evidence_for(concept, {"picture": 1})["picture"])
            for concept in others
        ],
    )


@blueprint.get("/index.json")
def twin() -> Json:
    describe = current.vocabulary().describe
    return {"concepts": [describe(iri) | {"evidence": n} for iri, n in _best_first().items()]}


def _best_first() -> dict[str, dict[str, int]]:
    """More kinds of evidence win; then the product of their counts, which rewards balance."""
    counts = current.collection().evidence_counts()
    return dict(sorted(counts.items(), key=lambda c: (-len(c[1]), -prod(c[1].values()), c[0])))
