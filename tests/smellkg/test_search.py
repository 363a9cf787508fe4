import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smellkg import Collection, SmellKGError
from smellkg.records import Picture, Sighting
from tests.written import NOSE, iri, measured, passage, smell_of, store

LABELS = ["rose", "flower", "lemon", "herring", "fish", "smoke"]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    collection, chance = Collection.create(tmp_path_factory.mktemp("varied")), random.Random(1)
    for number in range(40):
        described = {
            "date": chance.choice([None, "c. 1625-30", "1750", "18XX"]),
            "place": chance.choice([None, "Delft", "DELFT", "Rome"]),
            "facets": {"gallery": chance.choice("AB"), "tone": "sepia"},
        }
        first, second = chance.sample(LABELS, 2)
        if number % 4:
            text = f"{first} and {second}"
            named = passage(text, chance.choice(["de", "en"]), {second: second}, start=50)
            smelled = smell_of(first, hedonic=chance.choice([None, "foul"]))
            store(collection, f"t{number}", "text", [smelled, named], **described)
        else:
            seen = (
                Sighting(iri(first), chance.random(), (1, 1, 5, 5)),
                Sighting(iri(second), 0.6, None),
            )
            store(collection, f"p{number}", "picture", [Picture(20, 20, seen)], **described)
    return collection


@pytest.fixture
def empty(tmp_path):
    return Collection.create(tmp_path / "collection")


@pytest.mark.parametrize("query", ["", "flower", "faint", "flower and"])
def test_a_facets_count_is_what_choosing_it_leaves(varied, query):
    facets = varied.search(query).facets
    assert {"kind", "concept", "family", "century", "evidence", "confidence"} <= set(facets)
    assert (len(facets["place"]), list(facets["own tone"])) == (2, ["sepia"])
    for name, counts in facets.items():
        assert {v: varied.search(query, {name: v}).total for v in counts} == counts, name


@given(
    st.sampled_from(["", "flower", "fish"]),
    st.sampled_from(["best", "oldest", "newest"]),
    st.integers(1, 30),
)
def test_pages_follow_one_another_without_gaps_or_repeats(varied, query, order, size):
    whole = varied.search(query, limit=1000, order=order).hits
    pages = [varied.search(query, {}, size, at, order).hits for at in range(0, 3 * size, size)]
    assert [hit for page in pages for hit in page] == whole[: 3 * size]


def test_undated_findings_come_last_in_either_order(varied):
    for order, dates in (("oldest", 1), ("newest", -1)):
        found = [hit.item.description.date for hit in varied.search("", {}, 1000, 0, order).hits]
        assert list(dict.fromkeys(found)) == [*["c. 1625-30", "1750", "18XX"][::dates], None]


def test_smells_come_before_mentions_in_any_language(varied):
    hits = varied.search(iri("lemon"), {"kind": "text"}, 1000).hits
    smelled = [bool(hit.finding.smells) for hit in hits]
    assert smelled == sorted(smelled, reverse=True)
    assert varied.search(iri("lemon"), {"kind": "text", "evidence": "smelled"}).total == sum(
        smelled
    )


def test_an_empty_collection_answers_every_question(empty):
    assert empty.search("rose", {"evidence": "x", "family": "floral"}).total == 0
    assert empty.search("").facets == {}
    assert empty.searcher.portrait(iri("rose")).timeline == []
    assert empty.searcher.best(iri("rose"), "text", 3) == []


def test_one_perfumers_manual_is_one_work_on_the_timeline(empty):
    manual = [smell_of("rose", "sweet", start) for start in range(50)]
    store(empty, "manual", "text", manual, date="1710", place="Grasse")
    for number in range(3):
        store(empty, f"other{number}", "text", [smell_of("smoke", "acrid")], date="1712")
    store(empty, "novel", "text", [smell_of("rose", "sweet", hedonic="pleasant")], date="1850")
    store(empty, "denial", "text", [smell_of("rose", "real", negated=True)], date="1851")
    portrait = empty.searcher.portrait(iri("flower"))
    assert (portrait.works, portrait.held) == (2, 6)
    assert [(p.start, p.share) for p in portrait.timeline if p.held] == [(1710, 0.25), (1850, 0.5)]
    assert (portrait.words, portrait.places) == ({"sweet": 2}, {"Grasse": 1})
    assert portrait.tones == {"pleasant": 1, "foul": 0}
    assert empty.searcher.portrait(iri("rose"), {"century": "1800s"}).works == 1


def test_liking_counts_each_participant_once_and_leaves_out_a_useless_model(empty):
    useless = replace(NOSE, name="useless", stimulus_baseline=0.9)
    trials = [("A", "like", "like")] * 3 + [("B", "dislike", "like")]
    empty.attach(
        measured(
            "rose", f"{model.name}{n}", "liking", predicted, model, participant=who, reported=said
        )
        for model in (NOSE, useless)
        for n, (who, said, predicted) in enumerate(trials)
    )
    found = {
        e.procedure.name: (e.reported, e.predicted) for e in empty.searcher.liking(iri("rose"))
    }
    assert found == {"nose": (0.5, 1.0), "useless": (0.5, None)}


def test_suggestions_ignore_accents_and_put_what_is_held_first(varied):
    assert varied.searcher.suggestions("HERI")[0].concept.label == "herring"
    assert "crème" in [each.name.text for each in varied.searcher.suggestions("creme")]
    assert varied.searcher.suggestions('"') == []


def test_a_passage_is_found_by_its_meaning_in_another_language(smellkg, empty):
    texts = {
        "sick": "Der Gestank der Kloake machte die ganze Stadt krank.",
        "garden": "Le jardin embaumait les roses au matin.",
    }
    for name, text in texts.items():
        store(empty, name, "text", [passage(text, "de", {})], place=name)
    with pytest.raises(SmellKGError, match="smellkg embed"):
        empty.passages_like("disease")
    assert "Embedded 2" in smellkg("embed", "-c", empty.folder).stderr
    smellkg("embed", "--encoder", empty.folder, "-c", empty.folder, fails=True)
    assert empty.passages_like("illness caused by bad air").hits[0].item.id == "sick"
    assert [h.item.id for h in empty.passages_like("illness", {"place": "garden"}).hits] == [
        "garden"
    ]

    store(empty, "sea", "text", [passage("Il porto sapeva di sale e di alghe.", "it", {})])
    asked = "search", "a harbour by the sea", "--by-meaning", "-c", empty.folder
    assert "1 passages were not searched" in smellkg(*asked).stderr
    assert (empty.embed(), empty.passages_like("a harbour by the sea").hits[0].item.id) == (
        1,
        "sea",
    )


def test_a_tone_belongs_to_its_own_smell(empty):
    sweet = {"Smell_Word": "scent", "Smell_Source": "rose"}
    foul = {"Smell_Word": "stench", "Smell_Source": "fish"}
    text, concepts = "A scent of rose and a stench of fish.", {"rose": "rose", "fish": "fish"}
    first = passage(text, "en", concepts, sweet, hedonic="pleasant")
    second = passage(text, "en", concepts, foul, hedonic="foul")
    store(empty, "both", "text", [replace(first, smells=first.smells + second.smells)])
    assert [empty.search(q, {"tone": "foul"}).total for q in ("rose", "fish", "")] == [0, 1, 1]
    assert empty.searcher.portrait(iri("rose")).tones == {"pleasant": 1, "foul": 0}


def test_a_filter_needs_no_query_and_a_wrong_one_is_explained(varied, smellkg):
    def search(*arguments, fails=False):
        return smellkg("search", "-c", varied.folder, *arguments, fails=fails).stderr

    assert "10 of 10 results" in search("--where", "kind=picture")
    assert "QUERY" in search(fails=True)
    (line,) = search("rose", "--where", "colour=red", fails=True).splitlines()
    assert "no filter 'colour'" in line and "century" in line and "gallery" in line
    hint = search("xyzzy", "--where", "century=17th", "--where", "Gallery=a", "--json")
    assert "century=17th" in hint and "1600s" in hint and "Gallery" not in hint


def test_a_cell_of_several_values_counts_as_each(empty):
    for name, tags in (("both", "Apples|Flowers"), ("one", "Flowers | ")):
        store(empty, name, "text", [smell_of("rose")], facets={"tags": tags})
    assert empty.search("").facets["tags"] == {"Flowers": 2, "Apples": 1}
    for value, total in (("flowers", 2), ("Apples|Flowers", 1), ("Apples|Pears", 0), ("|", 0)):
        assert empty.search("", {"tags": value}).total == total
