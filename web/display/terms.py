"""RDF terms as cells of a table."""

from typing import NamedTuple

from flask import request
from pyoxigraph import Literal, NamedNode

from smellkg.namespaces import PREFIXES
from web import current
from web.addresses import concept_url
from web.safety import is_web_link


class Cell(NamedTuple):
    text: str
    url: str | None = None
    language: str | None = None


def cell(term: object) -> Cell:
    """Concepts and items link to this site, whatever port or base URL their IRIs have."""
    if isinstance(term, Literal):
        return Cell(term.value, language=term.language)
    if not isinstance(term, NamedNode):
        return Cell("" if term is None else str(term))
    iri, vocabulary, base = term.value, current.vocabulary(), current.collection().base_url
    if iri in vocabulary:
        return Cell(_short(iri), concept_url(vocabulary[iri]))
    if iri.startswith(f"{base}item/"):
        path = iri.removeprefix(base)
        return Cell(path, f"{request.script_root}/{path}")
    return Cell(_short(iri), iri if is_web_link(iri) and not iri.startswith(base) else None)


def _short(iri: str) -> str:
    """As a query would spell it."""
    for prefix, start in PREFIXES.items():
        if iri.startswith(start):
            return f"{prefix}:{iri.removeprefix(start)}"
    return iri
