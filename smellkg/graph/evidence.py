"""What texts and pictures share in the graph: a smell's three nodes, and annotations."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from pyoxigraph import NamedNode, Triple

from smellkg.graph.terms import CRM, OA, OD, PROV, RDF, SKG, about, below
from smellkg.records import Part


class SmellEvent(NamedTuple):
    """Odeuropa's model: an emission generates a smell, and an experience perceives it."""

    smell: NamedNode
    emission: NamedNode
    experience: NamedNode

    @classmethod
    def at(cls, smell: NamedNode) -> Self:
        return cls(smell, below(smell, "emission"), below(smell, "experience"))

    def triples(self, witness: NamedNode) -> Iterator[Triple]:
        """`witness` is the passage or picture that tells of the smell."""
        yield from about(witness, *((CRM.P67_refers_to, node) for node in self))
        yield Triple(self.smell, RDF.type, OD.L11_Smell)
        yield Triple(self.emission, RDF.type, OD.L12_Smell_Emission)
        yield Triple(self.emission, OD.F1_generated, self.smell)
        yield Triple(self.experience, RDF.type, OD.L13_Olfactory_Experience)
        yield Triple(self.experience, OD.F2_perceived, self.smell)


def annotation(
    node: NamedNode, body: NamedNode, target: NamedNode, part: Part, models: Sequence[NamedNode]
) -> Iterator[Triple]:
    return about(
        node,
        (RDF.type, OA.Annotation),
        (OA.hasBody, body),
        (OA.hasTarget, target),
        (SKG.confidence, part.score or None),
        (SKG.review, part.review and getattr(SKG, part.review)),
        *((PROV.wasAttributedTo, model) for model in models),
    )
