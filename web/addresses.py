"""The site's URLs."""

import hashlib
from functools import lru_cache
from urllib.parse import quote, urlencode

from flask import request, url_for

from detectors.text.words import searchable
from smellkg.records import Finding, Item, Passage
from smellkg.vocabulary import Concept, Vocabulary
from web import current


def concept_url(concept: Concept, endpoint: str = "concepts.page") -> str:
    return url_for(endpoint, name=slug(concept))


def slug(concept: Concept) -> str:
    return _slugs(current.vocabulary())[concept.iri]


def concept_at(name: str) -> Concept | None:
    """The concept with this slug, this IRI under the base URL, or this name in any language."""
    vocabulary = current.vocabulary()
    own = f"{current.collection().base_url}concept/{quote(name, safe='')}"
    iri = next((iri for iri, each in _slugs(vocabulary).items() if each == name), own)
    return vocabulary[iri] if iri in vocabulary else vocabulary.find(name)


def item_url(item: Item, finding: Finding | None = None) -> str:
    if isinstance(finding, Passage):
        return passage_url(item.id, finding.start)
    return url_for("items.page", item_id=item.id)


def passage_url(item_id: str, start: int) -> str:
    return url_for("items.page", item_id=item_id, at=start, _anchor=f"passage-{start}")


def with_arguments(changes: dict[str, object], path: str | None = None) -> str:
    """This request's URL with some arguments changed. None takes one out."""
    arguments = request.args.to_dict() | changes
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return (path or quote(request.script_root + request.path)) + (query and f"?{query}")


@lru_cache(maxsize=4)
def _slugs(vocabulary: Vocabulary) -> dict[str, str]:
    """Shipped concepts come first, so an owner's namesake never takes their address."""
    iris: dict[str, str] = {}
    for concept in vocabulary:
        name = "-".join(searchable(concept.label)) or "concept"
        if name in iris:
            name += "-" + hashlib.sha256(concept.iri.encode()).hexdigest()[:8]
        iris[name] = concept.iri
    return {iri: name for name, iri in iris.items()}
