"""An RDF file as plain triples that any store takes, the same each time that it is read."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, NamedNode, Quad, Triple

from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, about, below
from smellkg.sources.rdf import read_quads
from smellkg.sources.source import Source, naming

MAX_NESTING = 8  # of statements about statements


def read_triples(source: Source, digest: str, base_url: str) -> Iterator[Triple]:
    """The union of the file's graphs. `digest` is of its content, and names its blank nodes."""
    names, scope = below(base_url, ".well-known", "genid").value, digest[:16]
    with naming(source.location):
        triples = _plain(read_quads(source.path, f"{names}/{scope}/"), names, scope)
        if (first := next(triples, None)) is None:
            raise SmellKGError("holds no RDF statements")
        yield first
        yield from triples


def _plain(quads: Iterable[Quad], names: str, scope: str) -> Iterator[Triple]:
    """Blank nodes get IRIs, and RDF-star becomes reification named by what it reifies."""
    named: dict[BlankNode, NamedNode] = {}

    def reify(statement: Triple, node: NamedNode | None, depth: int) -> Iterator[Triple]:
        """Its first triple has the statement's node as subject."""
        if depth > MAX_NESTING:
            raise SmellKGError(f"its statements about statements nest over {MAX_NESTING} deep")
        value: Any
        subject, predicate, value = statement
        inner = list(reify(value, None, depth + 1)) if isinstance(value, Triple) else []
        subject, value = name(subject), name(inner[0].subject if inner else value)
        digest = hashlib.sha256(f"{subject} {predicate} {value}".encode()).hexdigest()
        yield from about(
            node or NamedNode(f"{names}/{digest[:32]}"),
            (RDF.type, RDF.Statement),
            (RDF.subject, subject),
            (RDF.predicate, predicate),
            (RDF.object, value),
        )
        yield from inner

    def name(term: Any) -> Any:
        if isinstance(term, BlankNode) and term not in named:
            named[term] = NamedNode(f"{names}/{scope}-{len(named)}")
        return named[term] if isinstance(term, BlankNode) else term

    for quad in quads:
        subject, value = quad.subject, quad.object
        if not isinstance(value, Triple):
            has_blank = isinstance(subject, BlankNode) or isinstance(value, BlankNode)
            yield Triple(name(subject), quad.predicate, name(value)) if has_blank else quad.triple
        elif quad.predicate != RDF.reifies:
            reified = list(reify(value, None, 1))
            yield from (Triple(name(subject), quad.predicate, reified[0].subject), *reified)
        elif isinstance(subject, BlankNode) and subject not in named:
            reified = list(reify(value, None, 1))
            named[subject] = NamedNode(reified[0].subject.value)  # type: ignore[union-attr]
            yield from reified
        else:
            yield from reify(value, name(subject), 1)
