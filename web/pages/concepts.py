"""The vocabulary, and each concept with all the evidence for it."""

from collections import defaultdict
from dataclasses import asdict

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue
from pyoxigraph import NamedNode

from smellkg.json_output import Json, hit_json, pairing_json, portrait_json
from smellkg.vocabulary import Concept
from web import current, queueing, rdf
from web.addresses import concept_at, concept_url, slug
from web.showing import evidence_for

blueprint = Blueprint("concepts", __name__)

SHOWN = {"picture": 6, "text": 6, "observation": 3}
MATCHES = 2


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
@queueing.pages.turn()
def page(name: str) -> ResponseReturnValue:
    concept, searcher = concept_at(name), current.collection().searcher
    if (wanted := rdf.wanted()) == rdf.JSON:
        return twin(name)
    if wanted != rdf.HTML:
        return rdf.answer(rdf.about(NamedNode(concept.iri)), wanted)
    if name != slug(concept):
        return redirect(concept_url(concept))
    evidence = evidence_for(concept, SHOWN)
    return render_template(
        "concept.html",
        concept=concept,
        neighbours=_neighbours(concept),
        evidence=evidence,
        portrait=searcher.portrait(concept.iri),
        pairings=evidence.matches(MATCHES),
        likings=searcher.liking(concept.iri) if evidence.totals["observation"] else [],
    )


@blueprint.get("/concept/<path:name>.json")
def twin(name: str) -> Json:
    concept, vocabulary = concept_at(name), current.vocabulary()
    searcher, evidence = current.collection().searcher, evidence_for(concept, SHOWN)
    return _described(concept) | {
        "narrower": [vocabulary.describe(each.iri) for each in _neighbours(concept)["narrower"]],
        "related": [
            vocabulary.describe(link.other) | {"weight": link.weight, "why": link.provenance}
            for link in current.collection().related(concept.iri)
        ],
        "evidence": {
            kind: {
                "total": evidence.totals[kind],
                "results": [hit_json(h, vocabulary) for h in hits],
            }
            for kind, hits in evidence.best.items()
        },
        "portrait": portrait_json(searcher.portrait(concept.iri)),
        "matches": [pairing_json(e, vocabulary) for e in evidence.matches(MATCHES)],
        "liking": [asdict(each) for each in searcher.liking(concept.iri)],
    }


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
