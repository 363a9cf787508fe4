"""The vocabulary, and each concept with all the evidence for it."""

from collections import defaultdict
from dataclasses import replace

from flask import Blueprint, abort, redirect, render_template
from flask.typing import ResponseReturnValue

from smellkg.json_output import Json, results_json
from smellkg.records import Passage
from smellkg.search.results import Hit, Results
from smellkg.vocabulary import Concept
from web import current
from web.addresses import concept_at, concept_url, slug

blueprint = Blueprint("concepts", __name__)

SHOWN = {"picture": 6, "text": 12, "observation": 2}


@blueprint.get("/concepts")
def index() -> str:
    vocabulary = current.vocabulary()
    families: dict[str | None, list[Concept]] = defaultdict(list)
    for concept in sorted(vocabulary, key=lambda c: (not c.family, c.family, c.label.casefold())):
        families[concept.family].append(concept)
    found = current.collection().searcher.evidence_counts()
    attested = {*found, *(broader for iri in found for broader in vocabulary.ancestors(iri))}
    return render_template("concepts.html", families=families, attested=attested)


@blueprint.get("/concepts.json")
def index_twin() -> Json:
    return {"concepts": [_described(concept) for concept in current.vocabulary()]}


@blueprint.get("/concept/<path:name>")
def page(name: str) -> ResponseReturnValue:
    concept = _named(name)
    if name != slug(concept):
        return redirect(concept_url(concept))
    return render_template(
        "concept.html",
        concept=concept,
        neighbours=_neighbours(concept),
        evidence=evidence_for(concept, SHOWN),
    )


@blueprint.get("/concept/<path:name>.json")
def twin(name: str) -> Json:
    concept, vocabulary = _named(name), current.vocabulary()
    neighbours = _neighbours(concept)
    return _described(concept) | {
        "narrower": [vocabulary.describe(each.iri) for each in neighbours["narrower"]],
        "related": [
            vocabulary.describe(link.other) | {"weight": link.weight, "why": link.provenance}
            for link in current.collection().related(concept.iri)
        ],
        "evidence": {
            kind: results_json(results, vocabulary)
            for kind, results in evidence_for(concept, SHOWN).items()
        },
    }


def evidence_for(concept: Concept, limits: dict[str, int]) -> dict[str, Results]:
    """The best findings of each kind, those of narrower concepts included."""
    search = current.collection().search
    return {
        kind: _smelled_first(search(concept.iri, {"kind": kind}, limit))
        for kind, limit in limits.items()
    }


def _smelled_first(results: Results) -> Results:
    """A search lets languages take turns, which can put a mere mention before a smell."""

    def only_named(hit: Hit) -> bool:
        return isinstance(hit.finding, Passage) and results.matching.isdisjoint(
            mention.concept for mention in hit.finding.smelled()
        )

    return replace(results, hits=sorted(results.hits, key=only_named))


def _named(name: str) -> Concept:
    return concept_at(name) or abort(404, f"the vocabulary has no smell called “{name}”")


def _described(concept: Concept) -> Json:
    names: Json = {"labels": concept.preferred, "family": concept.family}
    return current.vocabulary().describe(concept.iri) | names | {"page": concept_url(concept)}


def _neighbours(concept: Concept) -> dict[str, list[Concept]]:
    vocabulary = current.vocabulary()
    return {
        "broader": [vocabulary[iri] for iri in vocabulary.ancestors(concept.iri)],
        "narrower": sorted(vocabulary.narrower(concept.iri), key=lambda each: each.label),
        "related": [vocabulary[link.other] for link in current.collection().related(concept.iri)],
    }
