"""The concepts that a collection adopts from imported RDF.

Not every SKOS concept is a smell: Odeuropa's also hold emotions and intensities. So a concept is
adopted if something smells of it, or of a narrower one, and only with its labels and links.
"""

from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import NamedNode, RdfFormat, Store, Triple, parse

from smellkg.graph.terms import CRM, OD, RDF, SKG, SKOS, SOSA
from smellkg.storage.database import IMPORTED, Database
from smellkg.vocabulary import Vocabulary

_DESCRIBING = {
    *(SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel, SKOS.broader),
    *(SKG.depiction, SKG.family),
}
_KINDS = {SKOS.Concept, SKG.Source, SKG.Carrier, SKG.Place, SKG.Gesture}
_USING = (
    *(OD.F3_had_source, OD.F4_had_carrier, OD.F5_involved_gesture, OD.F6_evoked),
    *(CRM.P138_represents, SKG.mentions, SOSA.isSampleOf),
)


def describes_a_concept(triple: Triple) -> bool:
    predicate = triple.predicate
    return predicate in _DESCRIBING or (predicate == RDF.type and triple.object in _KINDS)


def wanted_concepts(database: Database, store: Store, known: Vocabulary) -> list[Triple]:
    stated = "".join(database.column("SELECT concepts FROM imports"))
    offered = _by_concept(quad.triple for quad in parse(stated, RdfFormat.N_TRIPLES))
    wanted = [
        concept
        for concept, triples in offered.items()
        if concept.value not in known
        and (
            any(triple.predicate == SKG.depiction for triple in triples)
            or any(next(store.quads_for_pattern(None, each, concept), None) for each in _USING)
        )
    ]
    for concept in wanted:
        parents = [t.object for t in offered[concept] if t.predicate == SKOS.broader]
        wanted += [p for p in offered.keys() & parents if p.value not in known and p not in wanted]
    return [triple for concept in wanted for triple in offered[concept]]


def without(triples: Iterable[Triple], others: Iterable[Triple]) -> list[Triple]:
    """The triples of the concepts that `others` do not describe."""
    described = {triple.subject for triple in others}
    return [triple for triple in triples if triple.subject not in described]


def still_found(database: Database, triples: list[Triple]) -> list[Triple]:
    """The triples of the concepts that the collection's own items have come to use."""
    statement = """SELECT 1 FROM findings JOIN items ON items.id = item
        WHERE origin NOT GLOB ?1 AND instr(findings.record || coalesce(uncorrected, ''), ?2)
        UNION ALL SELECT 1 FROM corrections WHERE instr(record, ?2) LIMIT 1"""
    return [
        triple
        for concept, own in _by_concept(triples).items()
        if database.value(statement, f"{IMPORTED}*", f'"{concept.value}"')
        for triple in own
    ]


def _by_concept(triples: Iterable[Triple]) -> dict[NamedNode, set[Triple]]:
    found = defaultdict(set)
    for triple in triples:
        if isinstance(triple.subject, NamedNode):
            found[triple.subject].add(triple)
    return {node: own for node, own in found.items() if Triple(node, RDF.type, SKOS.Concept) in own}
