"""Items as quads. Each has its own named graph, and what items share has one more."""

from collections.abc import Iterator, Sequence

from pyoxigraph import Literal, NamedNode, Quad, Triple

from smellkg.dates import years
from smellkg.graph.evidence import SmellEvent, annotation
from smellkg.graph.passages import PassageTriples
from smellkg.graph.terms import (
    CRM,
    DCTERMS,
    MA,
    OD,
    PROV,
    RDF,
    RDFS,
    SCHEMA,
    SKG,
    SOSA,
    TIME,
    XSD,
    about,
    below,
    labelled,
)
from smellkg.records import Finding, Item, Model, Observation, Passage, Picture
from smellkg.vocabulary import Vocabulary


class Describer:
    """Queries see the union of all graphs, which keeps duplicates: so no triple is in two."""

    def __init__(self, base_url: str, vocabulary: Vocabulary) -> None:
        self.base_url, self.vocabulary = base_url, vocabulary

    def graph(self, name: str) -> NamedNode:
        return below(self.base_url, "graph", name)

    def quads(self, item: Item, findings: Sequence[Finding]) -> Iterator[Quad]:
        for graph, triples in (
            (self.graph(item.id), self._own(item, findings)),
            (self.graph("shared"), self._shared(item, findings)),
        ):
            yield from (Quad(*triple, graph) for triple in triples)  # type: ignore[call-arg]

    def _own(self, item: Item, findings: Sequence[Finding]) -> Iterator[Triple]:
        node = below(self.base_url, "item", item.id)
        models = [self._model(model) for model in item.models]
        yield from _description(node, item)
        if item.kind == "text":
            yield Triple(node, RDF.type, CRM.E33_Linguistic_Object)
        for finding in findings:
            match finding:
                case Passage():
                    yield from PassageTriples(node, finding).triples(models)
                case Picture():
                    yield from self._picture(node, finding, models)
                case Observation():
                    yield from self._observation(node, finding)

    def _picture(
        self, node: NamedNode, picture: Picture, models: list[NamedNode]
    ) -> Iterator[Triple]:
        yield from about(
            node,
            (RDF.type, CRM.E36_Visual_Item),
            (SCHEMA.width, picture.width or None),
            (SCHEMA.height, picture.height or None),
            *((SKG.rejected, NamedNode(concept)) for concept in picture.rejected),
        )
        event = SmellEvent.at(below(node, "smell"))
        if picture.sightings:
            yield from event.triples(node)
        for number, sighting in enumerate(picture.sightings, start=1):
            concept, target = NamedNode(sighting.concept), node
            yield Triple(node, CRM.P138_represents, concept)
            if "Gesture" in self.vocabulary[sighting.concept].kinds:
                yield Triple(event.experience, OD.F5_involved_gesture, concept)
            else:
                yield Triple(event.emission, OD.F3_had_source, concept)
            if sighting.box:
                target = NamedNode(f"{node.value}#xywh={','.join(map(str, sighting.box))}")
                yield Triple(node, MA.hasFragment, target)
                yield from about(
                    target, (RDF.type, MA.MediaFragment), (CRM.P138_represents, concept)
                )
            evidence = below(node, "sighting", number)
            yield from annotation(evidence, concept, target, sighting, models)

    def _observation(self, node: NamedNode, observation: Observation) -> Iterator[Triple]:
        sample, time = below(node, "sample"), below(node, "time")
        sensor, observed, procedure = self._apparatus(observation)
        yield from about(
            node,
            (RDF.type, SOSA.Observation),
            (SOSA.hasFeatureOfInterest, sample),
            (SOSA.observedProperty, observed),
            (SOSA.hasSimpleResult, observation.result),
            (SOSA.madeBySensor, sensor),
            (SOSA.usedProcedure, procedure),
            (SKG.confidence, observation.confidence),
            (SKG.simulated, observation.simulated or None),
            (SKG.participant, observation.participant),
            (SKG.reported, observation.reported),
        )
        yield from about(
            sample, (RDF.type, SOSA.Sample), (SOSA.isSampleOf, NamedNode(observation.concept))
        )
        if observation.time:
            yield Triple(node, SOSA.phenomenonTime, time)
            yield from _time(time, observation.time)

    def _shared(self, item: Item, findings: Sequence[Finding]) -> Iterator[Triple]:
        for model in item.models:
            yield from labelled(self._model(model), PROV.SoftwareAgent, model.name)
            yield from about(self._model(model), (SCHEMA.version, model.version))
        for finding in findings:
            if isinstance(finding, Observation):
                sensor, observed, node = self._apparatus(finding)
                procedure = finding.procedure
                yield from labelled(sensor, SOSA.Sensor, finding.instrument)
                yield from labelled(observed, SOSA.ObservableProperty, finding.observed)
                yield from labelled(node, SOSA.Procedure, procedure.name)
                yield from about(
                    node,
                    (SCHEMA.version, procedure.version),
                    (SKG.method, procedure.method),
                    (SKG.metric, procedure.metric),
                    (SKG.score, procedure.score),
                    (SKG.scoreLow, procedure.interval[0]),
                    (SKG.scoreHigh, procedure.interval[1]),
                    (SKG.baseline, procedure.baseline),
                    (SKG.stimulusBaseline, procedure.stimulus_baseline),
                    (SKG.protocol, procedure.protocol),
                )

    def _model(self, model: Model) -> NamedNode:
        return below(self.base_url, "model", model.name, model.version)

    def _apparatus(self, observation: Observation) -> tuple[NamedNode, NamedNode, NamedNode]:
        procedure = observation.procedure
        return (
            below(self.base_url, "sensor", observation.instrument),
            below(self.base_url, "property", observation.observed),
            self._model(Model(procedure.name, procedure.version)),
        )


def _description(node: NamedNode, item: Item) -> Iterator[Triple]:
    description = item.description
    yield from about(
        node,
        (RDFS.label, item.title),
        (SCHEMA.inLanguage, description.language),
        (SCHEMA.url, _link(description.source_url)),
        (DCTERMS.rights, description.rights),
        (DCTERMS.identifier, description.catalogue_id),
        (SKG.row, item.row),
        (PROV.wasDerivedFrom, _link(item.imported_from)),
        (SKG.sample, description.sample or None),
    )
    if description.author:
        author = below(node, "author")
        yield Triple(node, SCHEMA.artist if item.kind == "picture" else SCHEMA.author, author)
        yield from labelled(author, CRM.E21_Person, description.author)
    if description.place:
        yield Triple(node, SCHEMA.locationCreated, below(node, "place"))
        yield from labelled(below(node, "place"), CRM.E53_Place, description.place)
    if description.date:
        yield Triple(node, SCHEMA.dateCreated, below(node, "date"))
        yield from _time(below(node, "date"), description.date)
    for name, value in description.facets.items():
        facet = below(node, "facet", name)
        yield Triple(node, SCHEMA.additionalProperty, facet)
        yield from about(
            facet, (RDF.type, SCHEMA.PropertyValue), (SCHEMA.name, name), (SCHEMA.value, value)
        )


def _time(node: NamedNode, typed: str) -> Iterator[Triple]:
    yield from labelled(node, TIME.TemporalEntity, typed)
    for predicate, year in zip((TIME.hasBeginning, TIME.hasEnd), years(typed) or (), strict=False):
        digits = f"{'-' if year < 0 else ''}{abs(year):04}"
        yield Triple(node, predicate, Literal(digits, datatype=XSD.gYear))


def _link(url: str | None) -> NamedNode | str | None:
    """People's URLs are not all valid IRIs; such a one is kept as text."""
    try:
        return NamedNode(url) if url else None
    except ValueError:
        return url
