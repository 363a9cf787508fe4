import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import f1_score

from smellkg.cli import main
from smellkg.musti.folds import disjoint_folds
from smellkg.musti.scoring import macro_f1


def row(id, label, words=(), **fields):
    pair = {"id": id, "image": f"{id}.jpg", "language": "en", "text": f"text {id}"}
    return pair | {"subtask1_label": label, "subtask2_labels": list(words)} | fields


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(gold, predicted, *options, against=None):
        for name, rows in [("gold", gold), ("run", predicted), ("other", against)]:
            (tmp_path / f"{name}.json").write_text(json.dumps({"pairs": rows}))
        other = ["--against", "other.json"] if against else []
        return CliRunner().invoke(
            main, ["musti", "score", "gold.json", "run.json", *other, *options]
        )

    return run


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_macro_f1_is_that_of_scikit_learn(answers):
    truth, verdicts = np.array(answers).T
    assert macro_f1(truth, verdicts) == pytest.approx(f1_score(truth, verdicts, average="macro"))


def test_both_subtasks_are_scored_by_language(score):
    gold = [
        row(1, "YES", [" Fleiſch", "wein "], language="DE"),
        row(2, "no ", language="German"),
        row(3, "YES", ["rose"]),
        row(4, "NO"),
    ]
    run = [row("4", "NO"), row(3, "NO"), row(2, "NO"), row(1, "YES", ["fleisch", "Brot", "Ei"])]
    scores = json.loads(score(gold, run, "--json").stdout)
    overall = scores["overall"]
    assert scores["macro_f1"] == overall["subtask1"]["f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert (overall["yes"]["precision"], overall["yes"]["recall"]) == (1, 0.5)
    assert overall["subtask2"]["f1"] == overall["always_no"] == pytest.approx(1 / 3)
    assert {name: each["subtask1"]["f1"] for name, each in scores["languages"].items()} == {
        "de": 1,
        "en": pytest.approx(1 / 3),
    }


def test_pairs_of_one_picture_count_as_one_in_the_interval(score):
    def width(pictures):
        gold = [
            row(n, "YES" if n % 2 else "NO", image=f"{n * pictures // 200}") for n in range(200)
        ]
        run = [row(n, "YES") if n < 60 else gold[n] for n in range(200)]
        low, high = json.loads(score(gold, run, "--json").stdout)["overall"]["subtask1"]["interval"]
        return high - low

    assert width(10) > 2 * width(200) > 0


def test_the_paired_test_tells_a_real_difference_from_a_slight_one(score):
    gold = [row(n, "YES" if n % 2 else "NO") for n in range(60)]

    def difference(wrong):
        other = [row(n, "NO") if n < wrong else gold[n] for n in range(60)]
        return json.loads(score(gold, gold, "--json", against=other).stdout)["difference"][
            "subtask1"
        ]

    assert difference(40)["p"] < 0.01 < 0.3 < difference(4)["p"]
    assert difference(40)["interval"][0] > 0


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ([row("a", "NO")], "run.json lacks pair b"),
        ([row(id, "NO") for id in "abc"], "does not: pair c"),
        ([row(id, "NO") for id in "aab"], "used twice, by pair a"),
        ([row("a", "NO"), row("b", None)], "not YES or NO in pair b"),
        ([{"text": "a rose"}], "number 1 has no id"),
        ([], "has no pairs"),
    ],
)
def test_a_run_of_other_pairs_is_refused(score, run, message):
    result = score([row("a", "YES"), row("b", "NO")], run)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_report_shows_the_errors_and_keeps_text_as_text(score, tmp_path):
    Image.new("RGB", (900, 600), "red").save(tmp_path / "a.jpg")
    gold = [row("a", "YES", ["rose"], text="<script> a Rose"), row("b", "NO"), row("c", "NO")]
    run = [row("a", "NO"), row("b", "YES", ["<b>"]), row("c", "NO")]
    assert score(gold, run, "--report", "errors.html", "--images", ".").exit_code == 0
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert '&lt;script&gt; a <mark class="expected">Rose</mark>' in page
    assert "<b>" not in page
    assert page.count("data:image/jpeg") == 1
    assert "b.jpg: no such picture" in page
    assert "text c" not in page


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("uvwxyz")), min_size=1))
def test_folds_share_no_text_or_picture_and_test_each_pair_once(pairs):
    texts, images = np.array(pairs).T
    folds = list(disjoint_folds(list(texts), list(images)))
    assert sorted(row for _, tested in folds for row in tested) == list(range(len(pairs)))
    for fitted, tested in folds:
        assert not set(texts[fitted]) & set(texts[tested])
        assert not set(images[fitted]) & set(images[tested])
