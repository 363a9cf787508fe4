import pytest
from hypothesis import given
from hypothesis import strategies as st

from smellkg.matching import Calibration, match, reason
from smellkg.records import Mention, Passage, Sighting, Smell
from smellkg.vocabulary import load_vocabulary

VOCABULARY = load_vocabulary()
EAGER = Calibration(slope=3, intercept=3, similarity_weight=90, usual_similarity=0, mere_mention=1)


def iri(label):
    return VOCABULARY.find(label).iri


def passage(label, words=None, *, negated=False, score=0.95):
    words = words or label
    smell = Smell({"Smell_Source": [(0, len(words))]}, 0.9, negated)
    return Passage(0, words, "en", (smell,), (Mention(0, len(words), iri(label), score),))


def picture(*labels, score=0.95):
    return [Sighting(iri(label), score, None) for label in labels]


@pytest.mark.parametrize(
    ("named", "shown"),
    [
        ("lemon", ["lemon", "apple"]),
        ("fruit", ["apple"]),
        ("citrus fruit", ["lemon"]),
        ("carp", ["fish"]),
        ("carp", ["herring"]),
        ("ham", ["meat"]),
        ("tobacco smoke", ["smoke"]),
        ("honeysuckle", ["flower"]),
        ("tobacco", ["tobacco pipe"]),
        ("incense", ["censer"]),
        ("rose water", ["rose"]),
    ],
)
def test_a_shared_smell_matches(named, shown):
    assert match([passage(named)], picture(*shown), VOCABULARY).verdict


@pytest.mark.parametrize(
    ("named", "shown"),
    [
        ("lemon", ["apple"]),
        ("lemon", ["apple", "fruit"]),
        ("lemon", ["fruit"]),
        ("lime", ["apple", "fruit"]),
        ("honeysuckle", ["tulip", "flower"]),
        ("rose", ["tulip"]),
        ("dog", ["horse"]),
        ("plant", ["rose"]),
        ("food", ["bread"]),
        ("animal", ["dog"]),
        ("drink", ["wine"]),
        ("wine", ["grape"]),
        ("beef", ["cow"]),
        ("person", ["man"]),
        ("book", ["book"]),
    ],
)
def test_a_loose_relation_is_no_match_under_any_calibration(named, shown):
    assert not match([passage(named)], picture(*shown), VOCABULARY, lambda _: 0.2, EAGER).verdict


def test_a_denied_smell_matches_nothing():
    found = match([passage("smoke", negated=True)], picture("smoke"), VOCABULARY)
    assert (found.score, found.shared) == (0, ())


def test_part_of_a_word_counts_in_full_once_it_is_smelled():
    part = Mention(0, 9, iri("rose"), 0.6, partial=True)
    smelled = Passage(0, "Rosenduft", "de", (Smell({"Smell_Word": [(0, 9)]}, 0.9),), (part,))
    named = Passage(0, "Rosenbusch", "de", (), (part,))
    scores = [match([each], picture("rose"), VOCABULARY).score for each in (smelled, named)]
    assert scores[0] > scores[1] + 0.2


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_surer_sighting_never_lowers_the_probability(one, other):
    low, high = (
        match([passage("rose")], picture("rose", score=score), VOCABULARY).score
        for score in sorted([one, other])
    )
    assert 0 <= low <= high <= 1


def test_similarity_weighs_a_doubtful_sighting_but_makes_no_match_alone():
    def verdict(shown, cosine):
        sightings = picture(shown, score=0.3)
        return match([passage("rose")], sightings, VOCABULARY, lambda _: cosine, EAGER).verdict

    assert verdict("rose", 0.1)
    assert not verdict("rose", -0.1)
    assert not verdict("dog", 0.9)


def test_the_reason_quotes_the_text_and_names_the_relation():
    [shared] = match([passage("carp", "Karp-\nfen")], picture("fish"), VOCABULARY).shared
    assert shared.quotation == "Karp-\nfen"
    assert reason(shared, VOCABULARY) == (
        "fish: the text has “Karpfen” (a kind of fish), and the picture shows fish (95% sure)"
    )
