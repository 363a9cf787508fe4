from hypothesis import given
from hypothesis import strategies as st

from smellkg.records import Mention, Passage, Smell
from web.display.passages import contexts, quote


@st.composite
def passages(draw):
    text = draw(st.text("abé<🍋,", min_size=2, max_size=30))
    spans = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted).map(tuple)
    names = st.sampled_from(["Smell_Word", "Smell_Source", "Effect"])
    roles = st.dictionaries(names, st.lists(spans, min_size=1, max_size=2))
    smells = [Smell(each, 1) for each in draw(st.lists(roles, max_size=3))]
    mentions = [Mention(*span, "x", 1) for span in draw(st.lists(spans, max_size=3))]
    return Passage(0, text, "en", tuple(smells), tuple(mentions))


@given(passages())
def test_overlapping_spans_keep_every_character_and_its_marks(passage):
    def covered(spans):
        return [any(a <= n < b for a, b in spans) for n in range(len(passage.text))]

    runs = quote(passage).runs
    assert "".join(run.text for run in runs) == passage.text
    mentions = [(mention.start, mention.end) for mention in passage.mentions]
    assert [run.marked for run in runs for _ in run.text] == covered(mentions)
    roles = [span for smell in passage.smells for spans in smell.roles.values() for span in spans]
    assert [bool(run.role) for run in runs for _ in run.text] == covered(roles)


def test_a_word_is_joined_even_where_a_mark_ends_inside_its_break():
    passage = Passage(0, "Der Roſen¬\r\n  duft - ja", "de", (), (Mention(4, 10, "rose", 1),))
    assert [run.text for run in quote(passage).runs] == ["Der ", "Roſen", "duft - ja"]


def test_context_stops_at_whole_words_and_is_never_shown_twice():
    text = "far " * 100 + "One. near Two." + " be-\ntween" * 100 + " Three."
    found = [Passage(text.index(each), each, "en", (), ()) for each in ("One.", "Two.", "Three.")]
    one, two, three = contexts(found, lambda start, end: text[start:end])
    assert set(one[0].split()) == {"…", "far"}
    assert (one[1], two[0], three[1]) == (" near ", "", "")
    assert set(two[1].split()) == set(three[0].split()) == {"between", "…"}


def test_an_excerpt_keeps_the_sought_words():
    text = "before " * 100 + "lemon" + " after" * 100
    passage = Passage(0, text, "en", (), (Mention(700, 705, "lemon", 1),))
    excerpt = quote(passage, {"lemon"})
    shown = "".join(run.text for run in excerpt.runs)
    assert excerpt.cut_before and excerpt.cut_after and len(shown) < 400
    assert set(shown.split()) == {"before", "lemon", "after"}
    assert "".join(run.text for run in quote(passage, whole=True).runs) == text
