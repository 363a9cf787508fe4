"""Nodes of a store, each fetched with all its properties in one look-up."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from pyoxigraph import Literal, NamedNode, Store

from smellkg.graph.terms import RDF, RDFS, SKOS


class Node:
    """Values are in a fixed order, so that the same triples always give the same items."""

    def __init__(self, nodes: "Nodes", term: NamedNode) -> None:
        self.term, self.iri, self._nodes = term, term.value, nodes
        self._values: dict[NamedNode, list[Any]] = defaultdict(list)
        for quad in nodes.store.quads_for_pattern(term, None, None):
            self._values[quad.predicate].append(quad.object)

    def is_a(self, kind: NamedNode) -> bool:
        return kind in self._values.get(RDF.type, ())

    def terms(self, *predicates: NamedNode) -> list[NamedNode | Literal]:
        values = [value for each in predicates for value in self._values.get(each, ())]
        return sorted(values, key=str) if len(values) > 1 else values

    def texts(self, *predicates: NamedNode) -> list[str]:
        return [term.value for term in self.terms(*predicates)]

    def text(self, *predicates: NamedNode) -> str | None:
        """The value of the first of these that the node has."""
        return next((texts[0] for each in predicates if (texts := self.texts(each))), None)

    def number(self, predicate: NamedNode) -> float | None:
        try:
            number = float(self.text(predicate) or "")
        except ValueError:
            return None
        return number if abs(number) < 2**31 else None  # nor is NaN one

    def nodes(self, *predicates: NamedNode) -> list["Node"]:
        terms = self.terms(*predicates)
        return [self._nodes.node(term) for term in terms if isinstance(term, NamedNode)]

    def node(self, predicate: NamedNode) -> "Node | None":
        return next(iter(self.nodes(predicate)), None)

    def labels(self, *predicates: NamedNode) -> list[str]:
        """The values in words: a literal as it is, and a node by its label."""
        found = [
            term.value if isinstance(term, Literal) else self._nodes.node(term).label
            for term in self.terms(*predicates)
        ]
        return list(dict.fromkeys(filter(None, found)))

    def pointed_at_by(self, predicate: NamedNode) -> list["Node"]:
        quads = self._nodes.store.quads_for_pattern(None, predicate, self.term)
        subjects = sorted((quad.subject for quad in quads), key=str)
        return [self._nodes.node(term) for term in subjects if isinstance(term, NamedNode)]

    @property
    def label(self) -> str | None:
        return self.text(RDFS.label, SKOS.prefLabel)


class Nodes:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.node = lru_cache(20_000)(lambda term: Node(self, term))
