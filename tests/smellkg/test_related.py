import json

import pytest

from smellkg.errors import SmellKGError
from smellkg.related import FILE, load_learnt, related, related_triples, store_learnt
from smellkg.vocabulary import load_vocabulary

VOCABULARY = load_vocabulary()
LEMON, DOG = VOCABULARY.find("lemon").iri, VOCABULARY.find("dog").iri


def links_of(label, learnt=()):
    links = related(VOCABULARY, learnt, VOCABULARY.find(label).iri)
    return {VOCABULARY[link.other].label: link for link in links}


def test_links_are_ranked_and_say_where_they_come_from():
    links = links_of("lemon")
    weights = [link.weight for link in links.values()]
    assert weights == sorted(weights, reverse=True)
    assert links["orange"].provenance == "both are kinds of citrus fruit"
    assert links["lemonade"].basis == "related"
    assert links["lemon balm"].basis == "family"
    assert links["orange"].weight > links["lemon balm"].weight
    assert not {"lemon", "citrus fruit", "fruit", "dog"} & links.keys()


def test_links_hold_both_ways():
    for concept in list(VOCABULARY)[::40]:
        for link in related(VOCABULARY, [], concept.iri)[:3]:
            back = {each.other: each.weight for each in related(VOCABULARY, [], link.other)}
            assert back[concept.iri] == link.weight


def test_fitting_again_replaces_only_its_own_links(tmp_path):
    assert load_learnt(tmp_path) == []
    store_learnt(tmp_path, {(LEMON, DOG): 0.3}, "first")
    store_learnt(tmp_path, {(LEMON, "https://example.org/unknown"): 0.9}, "second")
    store_learnt(tmp_path, {(LEMON, DOG): 0.7}, "first")
    learnt = load_learnt(tmp_path)
    assert [(link.provenance, link.weight) for link in learnt] == [("second", 0.9), ("first", 0.7)]
    assert links_of("lemon", learnt)["dog"].weight == links_of("dog", learnt)["lemon"].weight == 0.7


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), (json.dumps({"format": 99, "links": {}}), "newer SmellKG")],
)
def test_an_unreadable_file_is_named(tmp_path, content, message):
    (tmp_path / FILE).write_text(content)
    with pytest.raises(SmellKGError, match=f"{FILE}.*{message}"):
        load_learnt(tmp_path)


def test_a_learnt_link_is_one_node_in_the_graph(tmp_path):
    store_learnt(tmp_path, {(LEMON, DOG): 0.25}, "my pairs")
    triples = list(related_triples(VOCABULARY, load_learnt(tmp_path), "https://example.org/"))
    assert len(set(triples)) == len(triples)
    [node] = [each.subject for each in triples if each.object.value == "my pairs"]
    values = {each.object.value for each in triples if each.subject == node}
    assert node.value.startswith("https://example.org/link/")
    assert {LEMON, DOG, "0.25", "learnt"} <= values
