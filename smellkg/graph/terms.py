"""The terms that we write. They are declared, so that a misspelt one fails at once."""

from collections.abc import Iterator
from types import SimpleNamespace
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from smellkg.namespaces import PREFIXES

Value = NamedNode | Literal | str | int | float | bool | None


def _declare(prefix: str, names: str) -> SimpleNamespace:
    return SimpleNamespace(**{name: NamedNode(PREFIXES[prefix] + name) for name in names.split()})


CRM = _declare(
    "crm",
    """E13_Attribute_Assignment E21_Person E33_Linguistic_Object E36_Visual_Item E39_Actor E53_Place
    E55_Type E70_Thing P7_took_place_at P14_carried_out_by P17_was_motivated_by P67_refers_to
    P106_is_composed_of P137_exemplifies P138_represents P140_assigned_attribute_to P141_assigned
    P165_incorporates""",
)
DCTERMS = _declare("dcterms", "identifier rights")
MA = _declare("ma", "MediaFragment hasFragment")
OA = _declare(
    "oa",
    "Annotation SpecificResource TextPositionSelector end hasBody hasSelector hasSource hasTarget "
    "start",
)
OD = _declare(
    "od",
    """L11_Smell L12_Smell_Emission L13_Olfactory_Experience F1_generated F2_perceived F3_had_source
    F4_had_carrier F5_involved_gesture F6_evoked""",
)
PROV = _declare("prov", "SoftwareAgent wasAttributedTo wasDerivedFrom")
RDF = _declare("rdf", "Statement object predicate reifies subject type value")
RDFS = _declare("rdfs", "label")
SCHEMA = _declare(
    "schema",
    """PropertyValue additionalProperty artist author dateCreated height image inLanguage license
    locationCreated name pagination position url value version width""",
)
SKG = _declare(
    "skg",
    """Carrier DeniedSmell Gesture Place SmellLink Source baseline basis between circumstances
    confidence confirmed deniedSource depiction effect family foul hedonic mentions method metric
    participant pleasant protocol provenance rejected relinked reported review row sample score
    scoreHigh scoreLow simulated stimulusBaseline weight""",
)
SKOS = _declare("skos", "Concept altLabel broader hiddenLabel prefLabel")
SOSA = _declare(
    "sosa",
    """ObservableProperty Observation Procedure Sample Sensor hasFeatureOfInterest hasSimpleResult
    isSampleOf madeBySensor observedProperty phenomenonTime usedProcedure""",
)
TIME = _declare("time", "TemporalEntity hasBeginning hasEnd hasTime")
XSD = _declare("xsd", "gYear string")


def below(parent: NamedNode | str, *steps: object) -> NamedNode:
    """An IRI under another, with each step escaped."""
    root = parent.value if isinstance(parent, NamedNode) else parent.rstrip("/")
    return NamedNode("/".join([root, *(quote(str(step), safe="") for step in steps)]))


def text(value: str, language: str) -> Literal:
    return Literal(value, language=language)


def about(subject: NamedNode, *statements: tuple[NamedNode, Value]) -> Iterator[Triple]:
    """Triples with one subject. A statement whose value is None is left out."""
    for predicate, value in statements:
        if value is not None:
            term = value if isinstance(value, NamedNode | Literal) else Literal(value)
            yield Triple(subject, predicate, term)


def labelled(node: NamedNode, kind: NamedNode, label: Value) -> Iterator[Triple]:
    return about(node, (RDF.type, kind), (RDFS.label, label))
