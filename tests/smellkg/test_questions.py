from pathlib import Path

import pytest

from tests.questions import ANSWERS, QUESTIONS, assert_answer, build


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    return build(tmp_path_factory.mktemp("questions"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_question_finds_their_smells_and_ours_and_no_row_twice(collection, name):
    assert_answer(collection, name)


def test_the_manual_asks_all_fifteen_in_the_words_of_their_files():
    manual = (Path(__file__).parents[2] / "docs" / "sparql.md").read_text("utf-8")
    assert len(QUESTIONS) == 15 and set(QUESTIONS) == set(ANSWERS)
    for query in QUESTIONS.values():
        assert query.partition("\n")[0].removeprefix("# ") in manual
