"""The RDF here is model-written, in the shape of Odeuropa's dumps."""

import gzip

import pytest
import rdflib

from smellkg import Collection, SmellKGError
from smellkg.curation.applying import part_key
from smellkg.namespaces import PREFIXES
from smellkg.records import Picture, Sighting
from tests.written import exported, iri, measured, passage, select, smell_of, store

HEAD = "".join(f"@prefix {name}: <{start}> .\n" for name, start in PREFIXES.items())
HEAD += "@prefix : <http://example.org/> .\n"
BOOKS = """:book a crm:E33_Linguistic_Object ; rdfs:label "Le jardin"@fr ;
    schema:dateCreated :year ; schema:author [ rdfs:label "Anonyme" ] .
:unread a crm:E33_Linguistic_Object ; rdfs:label "No smells" .
:year rdfs:label "1780" . olf:138 a skos:Concept .
"""
PASSAGES = """:book crm:P165_incorporates :fragment .
:year rdfs:label "1780" .
:fragment a crm:E33_Linguistic_Object ; schema:position 3 ;
    rdf:value "Une douce odeur de Roses et de vieux grimoires."@fr ;
    crm:P106_is_composed_of "de Roses"@fr, "odeur"@fr ; crm:P67_refers_to :smell, :emission .
:smell a od:L11_Smell ; rdfs:label "odeur"@fr .
:emission a od:L12_Smell_Emission ; od:F1_generated :smell ;
    od:F3_had_source olf:138, :thing, :new .
:thing rdfs:label "vieux grimoires"@fr .
:quality crm:P140_assigned_attribute_to :smell ; rdfs:label "douce"@fr ;
    crm:P141_assigned <http://data.odeuropa.eu/vocabulary/vdi-hedonic/29p> .
<< :fragment crm:P67_refers_to :smell >> prov:wasGeneratedBy :tagging .
:painting a crm:E36_Visual_Item ; crm:P138_represents olf:138 ;
    ma:hasFragment <http://example.org/painting#xywh=1,2,30,40> .
<http://example.org/painting#xywh=1,2,30,40> oa:hasBody olf:138 ; rdf:value 0.75 ;
    oa:hasTarget <http://example.org/painting#xywh=1,2,30,40> .
"""
TWICE = "SELECT ?s { ?s ?p ?o } GROUP BY ?s ?p ?o HAVING (COUNT(*) > 1)"


@pytest.fixture
def dumps(tmp_path):
    folder = tmp_path / "dumps"
    folder.mkdir()
    (folder / "books.TTL").write_text(HEAD + BOOKS, "utf-8-sig")
    (folder / "passages.ttl.gz").write_bytes(gzip.compress((HEAD + PASSAGES).encode()))
    return folder


@pytest.fixture
def collection(tmp_path):
    return Collection.create(tmp_path / "collection")


@pytest.fixture
def own(tmp_path):
    made = Collection.create(tmp_path / "own")
    (tmp_path / "own.csv").write_text("label,broader\nbog myrtle tea,tea\n")
    made.add_concepts(tmp_path / "own.csv")
    denied = {"Smell_Word": "smell", "Smell_Source": "smoke"}
    named = passage("Eine Roſe ſtand da.", "de", {"Roſe": "rose"}, start=90)
    passages = [
        smell_of("rose", hedonic="pleasant"),
        passage("No smell of smoke.", "en", {"smoke": "smoke"}, denied, 40, negated=True),
        named,
    ]
    store(made, "book", "text", passages, title="Diary", date="c. 1625-30", facets={"genre": "LIT"})
    seen = Sighting(iri("lemon"), 0.9, (1, 2, 3, 4)), Sighting(iri("fish"), 0.6, None)
    store(made, "still", "picture", [Picture(100, 80, seen)], title="Still life", place="Delft")
    made.attach([measured("lemon", probabilities={"lemon": 0.8})])
    return made


def test_their_passages_and_pictures_are_found_beside_ours(smellkg, collection, dumps):
    store(collection, "ours", "text", [smell_of("rose")])
    assert "Added 2" in smellkg("add", dumps, "-c", collection.folder).stderr
    results = collection.search("Rose", {"provenance": "imported"})
    picture, text = results.hits
    assert (collection.search("flower").total, len(collection.items())) == (3, 3)
    assert picture.finding.sightings == (Sighting(iri("rose"), 0.75, (1, 2, 30, 40)),)
    [smell] = text.finding.smells
    assert {r: [text.finding.text[a:b] for a, b in spans] for r, spans in smell.roles.items()} == {
        "Smell_Word": ["odeur"],
        "Smell_Source": ["Roses", "vieux grimoires"],
        "Quality": ["douce"],
    }
    assert (text.item.title, text.item.description.author) == ("Le jardin", "Anonyme")
    assert (results.facets["century"], results.facets["tone"]) == ({"1700s": 1}, {"pleasant": 1})
    query = "SELECT ?text { [] rdf:value ?text ; crm:P67_refers_to/od:F3_had_source olf:138 }"
    assert len(select(collection, query)) == 2
    assert collection.check() == []


def test_nothing_comes_twice_however_often_it_is_imported(collection, dumps):
    collection.add(dumps)
    before = sorted(exported(collection).splitlines())
    (dumps / "again.ttl").write_text(f"# The same, in another file.\n{HEAD}{PASSAGES}")
    (dumps / "books again.ttl").write_bytes((dumps / "books.TTL").read_bytes())
    report = collection.add(dumps)
    assert (report.added, report.unchanged) == (2, 2)
    assert sorted(exported(collection).splitlines()) == before
    assert select(collection, TWICE) == []
    graph = rdflib.Graph().parse(data=exported(collection, "turtle"), format="turtle")
    assert len(list(graph.subjects(rdflib.RDF.type, rdflib.RDF.Statement))) == 1


def test_a_book_described_in_a_later_file_gains_its_title(collection, dumps):
    collection.add(dumps / "passages.ttl.gz")
    collection.add(dumps / "books.TTL")
    assert collection.search("grimoires").hits[0].item.title == "Le jardin"


def test_a_concept_is_adopted_if_something_smells_of_it(collection, dumps):
    collection.add(dumps)
    skos = ':new a skos:Concept ; skos:prefLabel "vellum dust"@en ; skos:broader :mid .'
    skos += ':mid a skos:Concept ; skos:prefLabel "old skins"@en ; skos:broader olf:539 .'
    skos += ':joy a skos:Concept ; skos:prefLabel "joyance"@en .'
    (dumps / "concepts.ttl").write_text(HEAD + skos)
    collection.add(dumps)
    assert collection.search("http://example.org/new", {"evidence": "smelled"}).total == 1
    assert collection.search("old skins").total == 1
    assert collection.vocabulary.find("joyance") is None
    assert select(collection, TWICE) == []
    collection.remove(dumps / "concepts.ttl")
    assert b"vellum dust" not in exported(collection)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.ttl", f"{HEAD}{PASSAGES}<http://a b> a :c .".encode(), "line 34"),
        ("cut.ttl.gz", gzip.compress((HEAD + PASSAGES).encode())[:-30], "ended before"),
        ("page.rdf", b"<html><p>Not found</html>", ""),
        ("empty.ttl", b"", "no RDF"),
        ("far.jsonld", b'{"@context": "urn:x:context", "@id": "urn:x:a"}', "never fetched"),
        ("deep.ttl", f"{HEAD}:a :b {'<<( :a :b ' * 20}:c{' )>>' * 20} .".encode(), "nest"),
    ],
)
def test_a_bad_file_is_named_and_none_of_it_is_imported(collection, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    [problem] = collection.add(tmp_path / name).problems
    assert name in problem.message and cause in problem.message
    assert b"example.org" not in exported(collection)


def test_a_changed_or_removed_file_takes_its_triples_and_items_along(collection, dumps):
    collection.add(dumps)
    item = collection.search("grimoires").hits[0].item
    with pytest.raises(SmellKGError, match="remove that file"):
        collection.remove(item.id)
    (dumps / "books.TTL").write_text(HEAD + BOOKS.replace("Le jardin", "Le verger"))
    collection.add(dumps)
    assert collection.item(item.id)[0].title == "Le verger"
    assert b"Le jardin" not in exported(collection)
    assert collection.remove(dumps) == 2
    assert (collection.items(), b"example.org" in exported(collection)) == ([], False)


@pytest.mark.parametrize(
    ("syntax", "suffix"), [("turtle", "ttl"), ("nquads", "nq"), ("jsonld", "jsonld")]
)
def test_an_export_round_trips_into_an_empty_collection(own, collection, tmp_path, syntax, suffix):
    def triples(of):
        return sorted(line.rsplit(b" ", 2)[0] for line in exported(of).splitlines())

    (path := tmp_path / f"export.{suffix}").write_bytes(exported(own, syntax))
    assert collection.add(path).failed == 0
    assert triples(collection) == triples(own)
    for item in own.items():
        again, findings = collection.item(item.id)
        assert (again.title, again.description.facets) == (item.title, item.description.facets)
        assert item.kind == "observation" or findings == own.item(item.id)[1]
    assert collection.search("lemon").facets["kind"] == {"picture": 1, "observation": 1}
    assert collection.vocabulary.find("bog myrtle tea")
    assert collection.check() == []


def test_a_collections_own_export_changes_nothing_and_a_rival_one_is_refused(own, tmp_path):
    before = exported(own)
    (tmp_path / "same.nq").write_bytes(before)
    (tmp_path / "rival.nq").write_bytes(before.replace(b"Diary", b"Letters"))
    [problem] = own.add(tmp_path / "same.nq", tmp_path / "rival.nq").problems
    assert "item/book otherwise than this collection" in problem.message
    assert sorted(exported(own).splitlines()) == sorted(before.splitlines())
    own.remove("book")
    own.reindex()
    assert b"Diary" not in exported(own)


def test_odeuropas_own_dumps(collection, shared_data):
    folder = shared_data / "odeuropa" / "graph"
    assert collection.add(*folder.glob("grimm-*")).failed == 0
    [(passages,)] = select(
        collection, "SELECT (COUNT(DISTINCT ?p) AS ?n) { [] crm:P165_incorporates ?p }"
    )
    assert (
        collection.search("", {"language": "fr", "evidence": "smelled"}).total == int(passages) > 0
    )


def test_two_exports_that_give_one_iri_to_different_works_are_not_merged(own, collection, tmp_path):
    (tmp_path / "a.nq").write_bytes(exported(own))
    (tmp_path / "b.nq").write_bytes(exported(own).replace(b"Diary", b"Letters"))
    (tmp_path / "c.ttl").write_bytes(exported(own, "turtle"))
    [problem] = collection.add(*(tmp_path / name for name in ("a.nq", "b.nq", "c.ttl"))).problems
    assert "b.nq: describes" in problem.message and "a.nq does" in problem.message
    assert b"Letters" not in exported(collection)


def test_a_link_from_one_of_our_items_is_welcome(own, tmp_path):
    (tmp_path / "links.ttl").write_text(f"{HEAD}<{own.base_url}item/book> rdfs:seeAlso :x .")
    assert own.add(tmp_path / "links.ttl").failed == 0
    assert select(own, "SELECT ?t { [] rdfs:seeAlso [] ; rdfs:label ?t }") == [("Diary",)]


def test_a_rejection_survives_the_round_trip(own, collection, tmp_path):
    first = own.item("book")[1][0]
    own.corrections.make("book", part_key(first, first.mentions[0]), "reject")
    (tmp_path / "export.nq").write_bytes(exported(own))
    collection.add(tmp_path / "export.nq")
    assert collection.search("rose").total == own.search("rose").total == 1


def test_what_odeuropa_leaves_implicit_is_filled_in(collection, tmp_path):
    (tmp_path / "a.ttl").write_text(
        HEAD
        + PASSAGES.replace("vieux grimoires", "vieux citrons")
        + """:book schema:locationCreated <https://sws.geonames.org/2988507/> ;
            schema:inLanguage "fr_FR" ; crm:P67_refers_to :emission .
        :emission time:hasTime :year . :year time:hasBeginning "1780"^^xsd:gYear .""",
        "utf-8",
    )
    collection.add(tmp_path / "a.ttl")
    [hit] = collection.search("lemon", {"evidence": "smelled"}).hits
    described = hit.item.description
    assert (described.place, described.date, described.language) == ("Paris", "1780", "fr")


def test_a_concept_that_is_added_later_links_to_what_was_imported(
    smellkg, collection, dumps, tmp_path
):
    collection.add(dumps)
    (tmp_path / "own.csv").write_text("en,fr\nspell book,grimoire\n")
    smellkg("add", "--concepts", tmp_path / "own.csv", "-c", collection.folder)
    assert collection.search("spell book").total == 1
