"""A passage as triples."""

from collections.abc import Iterator, Sequence

from pyoxigraph import Literal, NamedNode, Triple

from detectors.text.roles import SMELL_WORD
from detectors.text.words import in_modern_type
from smellkg.graph.evidence import SmellEvent, annotation
from smellkg.graph.terms import (
    CRM,
    OA,
    OD,
    RDF,
    RDFS,
    SCHEMA,
    SKG,
    TIME,
    about,
    below,
    labelled,
    text,
)
from smellkg.records import CARRIER, EVOKED, SMELLED_ROLES, SOURCE, Part, Passage, Smell, Span


class PassageTriples:
    def __init__(self, document: NamedNode, passage: Passage) -> None:
        self.document, self.passage = document, passage
        self.node = below(document, "passage", passage.start)

    def triples(self, models: Sequence[NamedNode]) -> Iterator[Triple]:
        """The first of the `models` found the smells, and the others the mentions."""
        passage, tagger, linker = self.passage, models[:1], models[1:]
        yield Triple(self.document, CRM.P165_incorporates, self.node)
        yield from about(
            self.node,
            (RDF.type, CRM.E33_Linguistic_Object),
            (RDF.value, text(passage.text, passage.language)),
            (SCHEMA.position, passage.start),
            (SCHEMA.pagination, passage.page),
            *((SKG.rejected, NamedNode(concept)) for concept in passage.rejected),
        )
        for number, mention in enumerate(passage.mentions, start=1):
            concept, span = NamedNode(mention.concept), (mention.start, mention.end)
            yield Triple(self.node, SKG.mentions, concept)
            node = below(self.node, "mention", number)
            yield from self._evidence(node, concept, span, mention, linker)
        for number, smell in enumerate(passage.smells, start=1):
            node, span = below(self.node, "smell", number), smell.roles[SMELL_WORD][0]
            yield Triple(node, RDFS.label, self._words(span))
            yield from self._evidence(below(node, "evidence"), node, span, smell, tagger)
            yield from self._denial(node, smell) if smell.negated else self._event(node, smell)

    def _denial(self, node: NamedNode, smell: Smell) -> Iterator[Triple]:
        """No emission, so that a query for smells of smoke misses "no smell of smoke"."""
        yield Triple(self.node, CRM.P67_refers_to, node)
        yield Triple(node, RDF.type, SKG.DeniedSmell)
        for role in SMELLED_ROLES:
            for mention in self.passage.named(smell, role):
                yield Triple(node, SKG.deniedSource, NamedNode(mention.concept))

    def _event(self, node: NamedNode, smell: Smell) -> Iterator[Triple]:
        event = SmellEvent.at(node)
        _, emission, experience = event
        yield from event.triples(self.node)
        yield from about(node, (SKG.hedonic, smell.hedonic and getattr(SKG, smell.hedonic)))

        for role, subject, predicate in (
            (SOURCE, emission, OD.F3_had_source),
            (CARRIER, emission, OD.F4_had_carrier),
            (EVOKED, experience, OD.F6_evoked),
        ):
            mentions = self.passage.named(smell, role)
            yield from about(subject, *((predicate, NamedNode(m.concept)) for m in mentions))
            for thing, span in self._fillers(node, smell, role):
                if not any(mention.within(span) for mention in mentions):
                    yield Triple(subject, predicate, thing)
                    yield from labelled(thing, CRM.E70_Thing, self._words(span))

        for role, subjects, predicate, kind in (
            ("Location", (emission, experience), CRM.P7_took_place_at, CRM.E53_Place),
            ("Time", (emission, experience), TIME.hasTime, TIME.TemporalEntity),
            ("Perceiver", (experience,), CRM.P14_carried_out_by, CRM.E39_Actor),
            ("Creator", (emission,), CRM.P14_carried_out_by, CRM.E39_Actor),
        ):
            for filler, span in self._fillers(node, smell, role):
                yield from (Triple(subject, predicate, filler) for subject in subjects)
                yield from labelled(filler, kind, self._words(span))

        for place, span in self._fillers(node, smell, "Location"):
            for mention in self.passage.mentions:
                if mention.within(span):
                    yield Triple(place, CRM.P137_exemplifies, NamedNode(mention.concept))

        for assignment, span in self._fillers(node, smell, "Quality"):
            quality = below(assignment, "value")
            yield from labelled(assignment, CRM.E13_Attribute_Assignment, self._words(span))
            yield from labelled(quality, CRM.E55_Type, self._words(span))
            yield from about(
                assignment,
                (CRM.P140_assigned_attribute_to, node),
                (CRM.P141_assigned, quality),
                (CRM.P17_was_motivated_by, experience),
            )

        for role, predicate in (("Effect", SKG.effect), ("Circumstances", SKG.circumstances)):
            spans = smell.roles.get(role, [])
            yield from about(experience, *((predicate, self._words(span)) for span in spans))

    def _fillers(self, node: NamedNode, smell: Smell, role: str) -> list[tuple[NamedNode, Span]]:
        spans = enumerate(smell.roles.get(role, []), start=1)
        return [(below(node, role.lower(), number), span) for number, span in spans]

    def _evidence(
        self, node: NamedNode, body: NamedNode, span: Span, part: Part, models: Sequence[NamedNode]
    ) -> Iterator[Triple]:
        target, selector = below(node, "target"), below(node, "position")
        yield from annotation(node, body, target, part, models)
        yield from about(
            target,
            (RDF.type, OA.SpecificResource),
            (OA.hasSource, self.node),
            (OA.hasSelector, selector),
        )
        yield from about(
            selector, (RDF.type, OA.TextPositionSelector), (OA.start, span[0]), (OA.end, span[1])
        )

    def _words(self, span: Span) -> Literal:
        return text(in_modern_type(self.passage.text[slice(*span)]), self.passage.language)
