"""The documents, pictures and observations that imported RDF describes, as items."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from pyoxigraph import Literal, NamedNode, Store

from smellkg.graph.terms import (
    CRM,
    DCTERMS,
    MA,
    OA,
    OD,
    RDF,
    SCHEMA,
    SKG,
    SOSA,
    TIME,
    XSD,
    below,
)
from smellkg.imports.nodes import Node, Nodes
from smellkg.imports.passages import PassageReader, primary_subtag, verdict
from smellkg.imports.places import place_name
from smellkg.records import (
    UNSCORED,
    Description,
    Finding,
    Item,
    Kind,
    Observation,
    Passage,
    Picture,
    Procedure,
    Sighting,
)
from smellkg.storage.database import Analysed
from smellkg.vocabulary import Vocabulary

_BOX = re.compile(r"#xywh=(?:pixel:)?(\d{1,9}),(\d{1,9}),(\d{1,9}),(\d{1,9})$")
_SIGNS: tuple[tuple[Kind, NamedNode, NamedNode | None], ...] = (
    ("text", CRM.P165_incorporates, None),
    ("picture", CRM.P138_represents, None),
    ("observation", RDF.type, SOSA.Observation),
)


class Works:
    """A catalogue entry with no passage and no sighting stays in the graph, and is no item."""

    def __init__(self, store: Store, vocabulary: Vocabulary, base_url: str) -> None:
        self._nodes, self._vocabulary = Nodes(store), vocabulary
        self._passages = PassageReader(vocabulary)
        self._own_items = re.compile(re.escape(below(base_url, "item").value) + r"/([\w-]+)")
        graph = below(base_url, "graph", "imported")
        self.kinds = {
            quad.subject: kind
            for kind, predicate, value in _SIGNS
            for quad in store.quads_for_pattern(None, predicate, value, graph)
            if isinstance(quad.subject, NamedNode) and "#xywh=" not in quad.subject.value
        }
        # Our own pictures are items even if nothing was seen in them.
        for quad in store.quads_for_pattern(None, SCHEMA.width, None, graph):
            if isinstance(term := quad.subject, NamedNode) and self._nodes.node(term).is_a(
                CRM.E36_Visual_Item
            ):
                self.kinds[term] = "picture"

    def __iter__(self) -> Iterator[Analysed | None]:
        for term in sorted(self.kinds, key=str):
            node, kind = self._nodes.node(term), self.kinds[term]
            description = _description(node)
            findings = list(self._findings(node, kind, description))
            # An export of a collection with this base URL keeps its addresses.
            own = self._own_items.fullmatch(node.iri)
            item_id = own[1] if own else hashlib.sha256(node.iri.encode()).hexdigest()[:20]
            name, row = description.title or "Untitled", node.text(SKG.row)
            item = Item(item_id, kind, name, description, row=row, imported_from=node.iri)
            yield Analysed(item, findings) if findings else None

    def _findings(self, node: Node, kind: Kind, description: Description) -> Iterator[Finding]:
        if kind == "text":
            parts = node.nodes(CRM.P165_incorporates)
            read = filter(None, (self._passages.read(e, description.language) for e in parts))
            yield from _in_sequence(sorted(read, key=lambda passage: passage.start))
        elif kind == "observation":
            yield from self._observation(node)
        else:
            width, height = (int(node.number(each) or 0) for each in (SCHEMA.width, SCHEMA.height))
            yield Picture(width, height, self._sightings(node), tuple(node.texts(SKG.rejected)))

    def _sightings(self, node: Node) -> tuple[Sighting, ...]:
        found = []
        for target in (node, *node.nodes(MA.hasFragment)):
            box = (at := _BOX.search(target.iri)) and (
                int(at[1]),
                int(at[2]),
                int(at[3]),
                int(at[4]),
            )
            for note in target.pointed_at_by(OA.hasTarget):
                score, review = verdict(
                    note, RDF.value if note.texts(RDF.value) else SKG.confidence
                )
                found += [Sighting(c, score, box or None, review) for c in note.texts(OA.hasBody)]
        events = node.nodes(CRM.P67_refers_to)
        stated = node.texts(CRM.P138_represents)
        stated += [iri for e in events for iri in e.texts(OD.F3_had_source, OD.F5_involved_gesture)]
        annotated = {sighting.concept for sighting in found}
        found += [Sighting(c, UNSCORED, None) for c in dict.fromkeys(stated) if c not in annotated]
        known = [sighting for sighting in found if sighting.concept in self._vocabulary]
        return tuple(sorted(known, key=lambda sighting: -sighting.score))

    def _observation(self, node: Node) -> Iterator[Observation]:
        samples, model = node.nodes(SOSA.hasFeatureOfInterest), node.node(SOSA.usedProcedure)
        concepts = [c for e in samples for c in e.texts(SOSA.isSampleOf) if c in self._vocabulary]
        result, confidence = _result(node, SOSA.hasSimpleResult), node.number(SKG.confidence)
        if concepts and model and result is not None and model.texts(SKG.score):
            yield Observation(
                recording=node.iri,
                instrument=", ".join(node.labels(SOSA.madeBySensor)),
                observed=", ".join(node.labels(SOSA.observedProperty)),
                result=result,
                concept=concepts[0],
                procedure=_procedure(model),
                probabilities={str(result): min(max(confidence, 0), 1)} if confidence else {},
                time=next(iter(node.labels(SOSA.phenomenonTime)), None),
                simulated=node.text(SKG.simulated) == "true",
                participant=node.text(SKG.participant),
                reported=_result(node, SKG.reported),
            )


def _in_sequence(passages: list[Passage]) -> Iterator[Passage]:
    """Each gets a start of its own, which is how a passage is addressed."""
    free = 0
    for passage in passages:
        yield passage if passage.start >= free else replace(passage, start=free)
        free = max(passage.start, free) + 1


def _description(node: Node) -> Description:
    facets = node.nodes(SCHEMA.additionalProperty)
    places = node.labels(SCHEMA.locationCreated) or map(
        place_name, node.texts(SCHEMA.locationCreated)
    )
    return Description(
        title=node.label,
        author="; ".join(node.labels(SCHEMA.author, SCHEMA.artist)) or None,
        date=next(filter(None, map(_date, node.nodes(SCHEMA.dateCreated))), None)
        or _inferred(node),
        place=next(filter(None, places), None),
        language=primary_subtag(node.text(SCHEMA.inLanguage)),
        source_url=node.text(SCHEMA.url, SCHEMA.image),
        rights="; ".join(node.texts(DCTERMS.rights) or node.texts(SCHEMA.license)) or None,
        catalogue_id=node.text(DCTERMS.identifier),
        facets={
            name: value
            for facet in facets
            if (name := facet.text(SCHEMA.name)) and (value := facet.text(SCHEMA.value))
        },
        sample=node.text(SKG.sample) == "true",
    )


def _date(time: Node) -> str | None:
    return time.label or "-".join(dict.fromkeys(time.texts(TIME.hasBeginning, TIME.hasEnd)))


def _inferred(work: Node) -> str | None:
    """Odeuropa dates a smell by its work, so a work without its catalogue entry is dated back."""
    times = (time for event in work.nodes(CRM.P67_refers_to) for time in event.nodes(TIME.hasTime))
    return next((_date(time) for time in times if time.texts(TIME.hasBeginning)), None)


def _result(node: Node, predicate: NamedNode) -> str | float | None:
    for term in node.terms(predicate):
        is_text = not isinstance(term, Literal) or term.datatype == XSD.string
        return term.value if is_text else node.number(predicate)
    return None


def _procedure(model: Node) -> Procedure:
    version, method, metric, protocol = (
        model.text(each) or "" for each in (SCHEMA.version, SKG.method, SKG.metric, SKG.protocol)
    )
    score, low, high, baseline = (
        model.number(each) or 0.0 for each in (SKG.score, SKG.scoreLow, SKG.scoreHigh, SKG.baseline)
    )
    stimulus = model.number(SKG.stimulusBaseline)
    name = model.label or ""
    return Procedure(
        name, version, method, metric, score, (low, high), baseline, protocol, stimulus
    )
