"""Precision, recall and F1 of both subtasks, with their uncertainty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smellkg.errors import SmellKGError
from smellkg.musti.pairs import Answer, Pair, PairsFile, comparable, listed

RESAMPLES = 2000
FEW_GROUPS = 10  # for a bootstrap

Counts = NDArray[np.float64]  # (..., 3, 3): for YES, NO and words, the right, the wrong, the missed
Answers = Mapping[str, Answer]


@dataclass(frozen=True)
class Measures:
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]  # 95%, of the F1


@dataclass(frozen=True)
class Score:
    pairs: int
    subtask1: Measures  # the mean of `yes` and `no`: its F1 is MUSTI's macro-F1
    yes: Measures
    no: Measures
    subtask2: Measures  # over all words
    always_no: float  # the macro-F1 of that answer
    groups: int  # the pictures or texts that the intervals resample


@dataclass(frozen=True)
class Scores:
    overall: Score
    languages: dict[str, Score]


@dataclass(frozen=True)
class Difference:
    """One run's F1 less another's, and the chance of so large a one if they were equally good."""

    f1: float
    interval: tuple[float, float]
    p: float


def answers_to(gold: PairsFile, predicted: PairsFile) -> dict[str, Answer]:
    """The predicted answers, which must be to exactly the gold file's pairs."""
    wanted, answers = gold.answers(), predicted.answers()
    if missing := [id for id in wanted if id not in answers]:
        raise SmellKGError(f"{predicted.path} lacks {listed(missing)}")
    if extra := [id for id in answers if id not in wanted]:
        raise SmellKGError(f"{predicted.path} has what {gold.path} does not: {listed(extra)}")
    return answers


def score(gold: Sequence[Pair], answers: Answers) -> Scores:
    languages = {
        language: _score([p for p in gold if (p.language or "unknown") == language], answers)
        for language in sorted({pair.language or "unknown" for pair in gold})
    }
    return Scores(_score(gold, answers), languages)


def compare(gold: Sequence[Pair], first: Answers, second: Answers) -> dict[str, Difference]:
    """A paired permutation test: the runs swap their answers for whole groups of pairs."""
    one, other = _grouped(gold, first), _grouped(gold, second)
    observed = _f1s(one.sum(axis=0)) - _f1s(other.sum(axis=0))
    resampled = _f1s(_resampled(one)) - _f1s(_resampled(other))
    random, gap = np.random.default_rng(0), other - one
    moved = np.array([gap[random.random(len(gap)) < 0.5].sum(axis=0) for _ in range(RESAMPLES)])
    swapped = _f1s(one.sum(axis=0) + moved) - _f1s(other.sum(axis=0) - moved)
    p = (1 + (abs(swapped) >= abs(observed) - 1e-12).sum(axis=0)) / (1 + RESAMPLES)
    return {
        name: Difference(float(observed[task]), _interval(resampled[:, task]), float(p[task]))
        for task, name in enumerate(("subtask1", "subtask2"))
    }


def macro_f1(truth: NDArray[np.bool_], verdicts: NDArray[np.bool_]) -> float:
    counts = [_counts(Answer(a), Answer(b)) for a, b in zip(truth, verdicts, strict=True)]
    return float(_f1s(np.sum(counts, axis=0))[0])


def table(scores: Scores) -> list[list[str]]:
    """The scores for people to read, under a header."""

    def cells(measures: Measures) -> list[str]:
        low, high = measures.interval
        f1 = f"{measures.f1:.3f} ({low:.2f}–{high:.2f})"
        return [f"{measures.precision:.3f}", f"{measures.recall:.3f}", f1]

    subtasks = ["Precision", "Recall", "Macro-F1", "Always NO", "Word precision", "Word recall"]
    return [["Language", "Pairs", *subtasks, "Word F1"]] + [
        [name, str(s.pairs), *cells(s.subtask1), f"{s.always_no:.3f}", *cells(s.subtask2)]
        for name, s in [*scores.languages.items(), ("all", scores.overall)]
    ]


def _score(gold: Sequence[Pair], answers: Answers) -> Score:
    counts = _grouped(gold, answers)
    measured, resampled = _measures(counts.sum(axis=0)), _measures(_resampled(counts))
    macro, yes, no, words = (
        Measures(float(precision), float(recall), float(f1), _interval(resampled[:, row, 2]))
        for row, (precision, recall, f1) in enumerate(measured)
    )
    always_no = _grouped(gold, {pair.id: Answer(False) for pair in gold}).sum(axis=0)
    return Score(len(gold), macro, yes, no, words, float(_f1s(always_no)[0]), len(counts))


def _counts(gold: Answer, answer: Answer) -> list[list[int]]:
    wanted, given = comparable(gold.words), comparable(answer.words)
    wrong_yes, wrong_no = int(answer.match > gold.match), int(answer.match < gold.match)
    return [
        [int(gold.match and answer.match), wrong_yes, wrong_no],
        [int(not (gold.match or answer.match)), wrong_no, wrong_yes],
        [len(wanted & given), len(given - wanted), len(wanted - given)],
    ]


def _grouped(gold: Sequence[Pair], answers: Answers) -> Counts:
    """Counts for each picture, or each text if those recur more: their pairs err together."""
    keys = min(
        [pair.image or pair.id for pair in gold],
        [pair.text or pair.id for pair in gold],
        key=lambda keys: len(set(keys)),
    )
    counts = {key: np.zeros((3, 3)) for key in keys}
    for key, pair in zip(keys, gold, strict=True):
        if pair.answer is None:
            raise SmellKGError(f"pair {pair.id} has no label to score against")
        counts[key] += _counts(pair.answer, answers[pair.id])
    return np.array(list(counts.values()))


def _resampled(counts: Counts) -> Counts:
    """Bootstrap totals. The seed is fixed, so two runs are resampled alike."""
    random, size = np.random.default_rng(0), len(counts)
    return np.array([counts[random.integers(size, size=size)].sum(0) for _ in range(RESAMPLES)])


def _measures(counts: Counts) -> Counts:
    """(..., 4, 3): precision, recall and F1 of the macro average, YES, NO and words."""
    right, wrong, missed = np.moveaxis(counts, -1, 0)
    totals = np.stack([right + wrong, right + missed, right + (wrong + missed) / 2], axis=-1)
    each = right[..., None] / totals.clip(0.5)
    classes = (totals[..., :2, 2:] > 0).sum(axis=-2, keepdims=True)  # those that occur at all
    return np.concatenate([each[..., :2, :].sum(axis=-2, keepdims=True) / classes, each], axis=-2)


def _f1s(counts: Counts) -> Counts:
    """(..., 2): that of each subtask."""
    return _measures(counts)[..., [0, 3], 2]


def _interval(values: Counts) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
