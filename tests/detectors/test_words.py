import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.text.words import MAX_SENTENCE_CHARACTERS, in_modern_type, sentences, words

awkward = st.lists(
    st.sampled_from(["Ge-\n", "ruch", "ſ", "uͤ", "e\u0301", "\u00ad", "🌹", ". ", "A", "\n\n", "\f"])
    | st.text(max_size=4)
).map("".join)


@given(awkward)
def test_words_cover_everything_but_space_once_and_in_order(text):
    end = 0
    for word in words(text):
        assert end <= word.start < word.end
        assert not text[end : word.start].strip()
        end = word.end
    assert not text[end:].strip()


@given(awkward, st.sampled_from([1, 300]))
def test_sentences_lose_nothing_and_stay_within_the_limit(text, repeats):
    text *= repeats
    pieces = [text[start:end] for start, end in sentences(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= MAX_SENTENCE_CHARACTERS for piece in pieces)


@pytest.mark.parametrize(
    ("printed", "modern"),
    [
        ("Ge-\nruch", "Geruch"),
        ("Ge-\r\nruch", "Geruch"),
        ("Ge-\f\fruch", "Geruch"),
        ("Ge\u00adruch", "Geruch"),
        ("ſuͤß", "süß"),
        ("cre\u0300me", "crème"),
        ("ﬂower", "flower"),
    ],
)
def test_old_type_and_broken_words_become_one_modern_word(printed, modern):
    assert words(printed) == [(0, len(printed), modern)]


def test_titles_and_initials_end_no_sentence():
    text = "Mr. J. Smith sniffed. “Gas!” he said.\n\nChapter two"
    assert [text[start:end] for start, end in sentences(text)] == [
        "Mr. J. Smith sniffed.",
        "“Gas!” he said.",
        "Chapter two",
    ]


def test_a_quotation_is_shown_in_modern_type_with_its_numbers_unchanged():
    assert in_modern_type("1½ ſuͤße ﬁgs,\n10² oun-\nces") == "1½ süße figs, 10² ounces"
