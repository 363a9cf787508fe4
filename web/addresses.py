"""The site's URLs. Those that a page has by the hundred are put together without `url_for`."""

import hashlib
from functools import lru_cache
from urllib.parse import quote, urlencode, urlsplit

from flask import abort, request, url_for

from detectors.text.words import searchable
from smellkg.records import Finding, Item, Passage
from smellkg.vocabulary import Concept, Vocabulary
from web import current
from web.safety import is_local


def concept_url(concept: Concept, page: str = "concept") -> str:
    return f"{request.script_root}/{page}/{quote(slug(concept))}"


def slug(concept: Concept) -> str:
    return _slugs(current.vocabulary())[concept.iri]


def concept_at(name: str) -> Concept:
    """The concept with this slug, this IRI under the base URL, or this name in any language."""
    vocabulary = current.vocabulary()
    own = f"{current.collection().base_url}concept/{quote(name, safe='')}"
    iri = next((iri for iri, each in _slugs(vocabulary).items() if each == name), own)
    concept = vocabulary[iri] if iri in vocabulary else vocabulary.find(name)
    return concept or abort(404, f"the vocabulary has no smell called “{name}”")


def item_url(item: Item, finding: Finding | None = None) -> str:
    if isinstance(finding, Passage):
        return passage_url(item.id, finding.start)
    return f"{request.script_root}/item/{item.id}"


def passage_url(item_id: str, start: int) -> str:
    return f"{request.script_root}/item/{item_id}?at={start}#passage-{start}"


def permalink(item: Item, finding: Finding | None = None) -> str:
    """The finding's IRI; but where that is on localhost, at the address that is being served."""
    root = _published_root(current.collection().base_url) or request.url_root
    part = f"/passage/{finding.start}" if isinstance(finding, Passage) else ""
    return f"{root}item/{item.id}{part}"


def with_arguments(changes: dict[str, object], path: str | None = None) -> str:
    """This request's URL with some arguments changed. None takes one out."""
    arguments = request.args.to_dict() | changes
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return (path or quote(request.script_root + request.path)) + (query and f"?{query}")


def back() -> str:
    """The page of this site that the request came from, or else the first one."""
    referrer = request.referrer or ""
    if referrer.partition("://")[2].startswith(f"{request.host}/"):
        parts = urlsplit(referrer)
        return "/" + parts.path.lstrip("/\\") + (parts.query and f"?{parts.query}")
    return url_for("home.page")


@lru_cache(maxsize=4)
def _published_root(base_url: str) -> str | None:
    return None if is_local(base_url) else base_url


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
