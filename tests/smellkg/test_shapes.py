from importlib.resources import files

import pyshacl
import pytest
import rdflib

from smellkg.graph import terms
from smellkg.namespaces import PREFIXES
from tests.questions import build
from tests.written import exported, passage, store

SHAPES = (files("smellkg.graph") / "shapes.ttl").read_text("utf-8")
PASSAGE = "http://localhost:8000/item/diary/passage/0"
STILL = "http://localhost:8000/item/still"


def faults(graph):
    """The nodes that do not conform."""
    _, report, _ = pyshacl.validate(graph, shacl_graph=rdflib.Graph().parse(data=SHAPES))
    return {str(node) for node in report.objects(None, rdflib.SH.focusNode)}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    collection = build(tmp_path_factory.mktemp("shapes"))
    words = "Smell_Word Smell_Source Odour_Carrier Evoked_Odorant Location Time Perceiver Creator"
    roles = {role: role for role in [*words.split(), "Quality", "Effect", "Circumstances"]}
    every_role = passage(" ".join(roles), "en", {}, roles)
    about = {"source_url": "not a link", "rights": "CC0", "catalogue_id": "7", "language": "en"}
    store(collection, "roles", "text", [every_role], date="50 BC", sample=True, **about)
    return rdflib.Graph().parse(data=exported(collection, "turtle"))


def test_an_export_conforms_with_odeuropas_nodes_in_it(whole):
    assert any("data.odeuropa.eu/test/" in subject for subject in whole.subjects())
    assert faults(whole) == set()


def test_real_files_of_odeuropa_are_left_alone(shared_data, tmp_path):
    collection = build(tmp_path)
    folder = shared_data / "odeuropa" / "graph"
    collection.add(folder / "dbnl-nl40000.ttl.gz", folder / "dlib_sl0000-docs.ttl.gz")
    assert faults(rdflib.Graph().parse(data=exported(collection, "turtle"))) == set()


BREAKS = {
    f"{PASSAGE}/smell/1/emission": "DELETE WHERE { ?node od:F1_generated ?smell }",
    f"{PASSAGE}/mention/1": "DELETE { ?node skg:confidence ?c } "
    "INSERT { ?node skg:confidence 1.2e0 } WHERE { ?node skg:confidence ?c }",
    f"{PASSAGE}/mention/1/position": "DELETE { ?node oa:end ?end } INSERT { ?node oa:end 0 } "
    "WHERE { ?node oa:end ?end }",
    PASSAGE: "DELETE WHERE { ?node rdf:value ?text }",
    f"{PASSAGE[:-1]}100/smell/1": "INSERT { ?node skg:hedonic skg:pleasant } WHERE {}",
    f"{PASSAGE[:-1]}200/smell/1": "INSERT { ?node a od:L11_Smell } WHERE {}",
    f"{PASSAGE[:-1]}300/smell/1/emission": 'INSERT { ?node od:F3_had_source "rose" } WHERE {}',
    STILL: "INSERT { ?node schema:widht 3 } WHERE {}",
    f"{STILL}/sighting/2": "DELETE WHERE { ?node oa:hasTarget ?target }",
    "http://localhost:8000/model/ratings/v1": "DELETE WHERE { ?node skg:baseline ?baseline }",
}


def test_each_broken_node_is_named(whole):
    broken = whole + rdflib.Graph()
    for node, update in BREAKS.items():
        broken.update(update.replace("?node", f"<{node}>"), initNs=PREFIXES)
    participant = rdflib.URIRef(terms.SKG.participant.value)
    trial = next(broken.subjects(participant, None))
    broken.set((trial, participant, rdflib.Literal("Ann")))
    found = faults(broken)
    assert {*BREAKS, str(trial)} <= found
    assert not any("/item/vespers" in node for node in found)


def test_our_terms_are_in_the_ontology_and_the_shapes():
    ontology = (files("smellkg.graph") / "ontology.ttl").read_text("utf-8")
    for name in vars(terms.SKG):
        assert f"\nskg:{name} a " in ontology and f"skg:{name}" in SHAPES
