import pytest

from smellkg import Collection, SmellKGError
from smellkg.vocabulary import LANGUAGES, load_vocabulary

vocabulary = load_vocabulary()


def test_every_concept_has_six_labels_and_its_own_english_one():
    assert len(vocabulary) >= 600
    assert all(concept.preferred.keys() == LANGUAGES.keys() for concept in vocabulary)
    assert len({concept.label for concept in vocabulary}) == len(vocabulary)


def test_no_concept_is_a_kind_of_its_own_kinds():
    for concept in vocabulary:
        assert not set(vocabulary.ancestors(concept.iri)) & set(vocabulary.descendants(concept.iri))


@pytest.mark.parametrize("name", ["Zitrone", "ZITRONEN", "lemons", "limoni", "citroen", "limona"])
def test_a_concept_is_found_in_any_language_case_and_number(name):
    assert vocabulary.find(name).label == "lemon"


def test_odeuropas_concepts_keep_their_iris():
    assert vocabulary.find("rose").iri == "http://data.odeuropa.eu/vocabulary/olfactory-objects/138"


def test_every_smellnet_food_is_a_concept_of_its_own(shared_data):
    foods = [path.name for path in (shared_data / "enose/smellnet/offline_training").iterdir()]
    assert len({vocabulary.find(food).iri for food in foods}) == len(foods) == 50


TABLE = (
    "Our concepts\n\nLabel;German;Broader\nyuzu;Yuzu|Yuzufrucht;citrus fruit\nlemon;Sauerapfel;\n"
)
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/yuzu> a skos:Concept ; skos:prefLabel "yuzu"@en ;
    skos:altLabel "Yuzufrucht"@de ;
    skos:broader <{citrus}> .
<{lemon}> skos:altLabel "Sauerapfel"@de ."""


@pytest.mark.parametrize(("name", "content"), [("own.csv", TABLE), ("own.ttl", SKOS)])
def test_an_owners_concepts_work_in_texts_and_the_graph(tmp_path, name, content):
    iris = {"citrus": vocabulary.find("citrus fruit").iri, "lemon": vocabulary.find("lemon").iri}
    (tmp_path / name).write_text(content.format(**iris))
    collection = Collection.create(tmp_path / "collection")
    assert collection.add_concepts(tmp_path / name) == 1
    assert collection.add_concepts(tmp_path / name) == 0

    own = collection.vocabulary
    [passage] = collection.analyst.read("Sie aß eine Yuzufrucht und einen Sauerapfel.", "de")
    assert [own[mention.concept].label for mention in passage.mentions] == ["yuzu", "lemon"]
    assert "fruit" in own.describe(own.find("yuzu").iri)["broader"]
    assert own.find("yuzu").depiction == "yuzu"
    assert b"true" in collection.sparql('ASK { ?c skos:prefLabel "yuzu"@en }').content


def test_an_unknown_broader_concept_is_named(tmp_path):
    (tmp_path / "own.csv").write_text("label,broader\nyuzu,citruss froot\n")
    with pytest.raises(SmellKGError, match=r"own\.csv.*citruss froot"):
        Collection.create(tmp_path / "collection").add_concepts(tmp_path / "own.csv")


def test_own_concepts_hide_no_shipped_one_and_can_be_corrected(tmp_path):
    collection = Collection.create(tmp_path / "collection")
    for broader in ("fish", "lemon"):
        table = f"label,de,broader\nLemons,,\nMeyer lemon,Zitrone,{broader}\n"
        (tmp_path / "own.csv").write_text(table)
        collection.add_concepts(tmp_path / "own.csv")
    own = collection.vocabulary
    assert len(own) == len(vocabulary) + 1
    assert own.find("Meyer lemon").broader == (own.find("lemon").iri,)
    [passage] = collection.analyst.read("Sie aß eine Zitrone.", "de")
    assert "lemon" in [own[mention.concept].label for mention in passage.mentions]
