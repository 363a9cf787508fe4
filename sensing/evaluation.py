"""Scoring a study: by nested cross-validation, or on another study."""

import math
import os
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from sensing.baselines import by_stimulus, constant, with_stimulus
from sensing.design import Design, conform, labelled, lone_class_notes
from sensing.errors import SensingError
from sensing.grouping import Grouping, by_column, find_days
from sensing.labels import find_column
from sensing.learning.base import are_amounts
from sensing.learning.folds import assign_folds
from sensing.learning.predictor import Predictor
from sensing.methods import AUTO
from sensing.recordings import Array
from sensing.scores import Score, format_score, friedman_p, gain_interval, paired_p, score
from sensing.study import Row, Study

FOLDS = 5
MOST_LEFT_OUT_SINGLY = 10  # up to so many groups, each is a fold
_MOST_CORES = 4  # more would wait for Python's lock, and each fold takes memory


@dataclass(frozen=True)
class HeldOut:
    """Predictions for some rows, by a predictor that has not seen them."""

    rows: Array
    scores: Array  # probabilities of all the study's classes, or amounts in one column
    predicted: Array
    by_method: dict[str, Array]
    baselines: dict[str, Array]
    unfamiliar: Array
    corrected: Array
    chosen: list[str]
    informed: Array | None  # the predictions of an EEG model that is also told the stimulus


@dataclass(frozen=True)
class Evaluation:
    design: Design
    protocol: str
    truth: Array
    groups: Array
    blocks: Array  # for Friedman's test
    parts: list[HeldOut]
    notes: list[str]
    problems: list[str]

    @property
    def method(self) -> str:
        names = self.design.options.methods
        return names[0].lower() if len(names) == 1 or not self.design.options.choose else AUTO

    def gather(self, field: str, name: str | None = None) -> Array:
        """One field of the parts, in the order of the rows."""
        values = [getattr(part, field) for part in self.parts]
        order = np.argsort(np.concatenate([part.rows for part in self.parts]))
        return np.concatenate([one[name] if name else one for one in values])[order]

    @cached_property
    def predictions(self) -> dict[str, Array]:
        """By method, the one that was asked for first."""
        each = {name: self.gather("by_method", name) for name in self.parts[0].by_method}
        return {self.method: self.gather("predicted")} | each

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {name: score(self.truth, p, self.groups) for name, p in self.predictions.items()}

    @cached_property
    def baselines(self) -> dict[str, float]:
        """Each is fitted in the folds, or to the scored rows themselves if it does better so."""
        fitted = {name: self.gather("baselines", name) for name in self.parts[0].baselines}
        found = {name: score(self.truth, p, self.groups).value for name, p in fitted.items()}
        name, answer = constant(self.truth)
        hindsight = score(self.truth, np.full(len(self.truth), answer), self.groups).value
        return found | {name: max(found[name], round(hindsight, 12))}

    @cached_property
    def beyond_stimulus(self) -> dict[str, Any] | None:
        """For EEG: the score with the stimulus known too, and whether that beats it alone."""
        if "stimulus" not in self.baselines or "eeg" not in self.design.layouts:
            return None
        both = self.gather("predicted" if self.parts[0].informed is None else "informed")
        gain = gain_interval(self.truth, both, self.gather("baselines", "stimulus"), self.groups)
        together = score(self.truth, both, self.groups)
        # In a small panel, the others' answers to a stimulus can do worse than a constant guess.
        adds = gain[0] > 0 and together.interval[0] > next(iter(self.baselines.values()))
        return {"score": together.value, "gain_interval": list(gain), "adds": adds}

    @property
    def all_notes(self) -> list[str]:
        """The notes, after a verdict on what EEG has shown."""
        if "eeg" not in self.design.layouts:
            return self.notes
        ours, verdicts = self.scores[self.method], []
        name, plain = next(iter(self.baselines.items()))
        if ours.interval[0] <= plain:
            verdicts.append(f"The model is not shown to beat the {name} baseline.")
        if beyond := self.beyond_stimulus:
            alone, together, low, high = (
                format_score(ours.metric, value)
                for value in (self.baselines["stimulus"], beyond["score"], *beyond["gain_interval"])
            )
            verdicts.append(
                f"EEG adds {'' if beyond['adds'] else 'nothing '}to knowing the stimulus: that "
                f"alone scores {alone}, and with EEG {together} (the gain is {low} to {high})."
            )
        return verdicts + self.notes

    def summary(self) -> dict[str, Any]:
        """Plain values, as `sense evaluate --json` prints them."""
        test = "wilcoxon_p" if are_amounts(self.truth) else "mcnemar_p"
        ours = self.predictions[self.method]
        others = [name for name in self.predictions if name != self.method]
        figures = {
            name: {one.metric: one.value, "interval": list(one.interval), **one.others}
            for name, one in self.scores.items()
        }
        for name in others:
            figures[name][test] = paired_p(self.truth, ours, self.predictions[name])
        rivals = [self.predictions[name] for name in others]
        return {
            "method": self.method,
            "accuracy": None,
            "macro_f1": None,
            **figures[self.method],
            "baselines": self.baselines,
            **({"with_stimulus": self.beyond_stimulus} if self.beyond_stimulus else {}),
            "label": self.design.target.name,
            "rows": len(self.truth),
            "protocol": self.protocol,
            "chosen": dict(Counter(name for part in self.parts for name in part.chosen)),
            "unfamiliar": float(self.gather("unfamiliar").mean()),
            "methods": figures,
            "friedman_p": friedman_p(self.truth, rivals, self.blocks),
            "simulated": self.design.study.simulated,
            "notes": self.all_notes,
        }


def cross_validate(design: Design, grouping: Grouping, compare: bool = True) -> Evaluation:
    """Holds out whole groups. With `compare`, the methods that are not chosen are scored too."""
    X, y, groups = design.X, design.y, grouping.groups
    if grouping.count < 2:
        raise SensingError(
            f"{design.study.path}: has only one {grouping.name}, so nothing can be held out; "
            "name another column with --group"
        )
    usual = grouping.count if grouping.count <= MOST_LEFT_OUT_SINGLY else FOLDS
    folds = assign_folds(y, groups, design.options.folds or usual)
    template = design.predictor(keep_all=compare)

    def hold_out(fold: int) -> HeldOut:
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        predictor = None
        if len(np.unique(y[train])) > 1:
            predictor = template.fresh().fit(X[train], y[train], design.grouping.groups[train])
        rows = [design.study.rows[n] for n in test]
        batches = groups[test] if grouping.is_time else np.zeros(len(test))
        part = _hold_out(design, train, predictor, rows, X[test], batches)
        return replace(part, rows=test, by_method=part.by_method if compare else {})

    alone = any(method.uses_torch for method in template.choice.methods.values())
    parts = _each_fold(hold_out, np.unique(folds), alone)
    protocol = f"{len(parts)}-fold, held out by {grouping.name}"
    notes = design.notes + lone_class_notes(grouping, y) + _notes(design, parts)
    return Evaluation(design, protocol, y, groups, folds, parts, notes, design.study.problems)


def score_on(design: Design, predictor: Predictor, test: Study) -> Evaluation:
    """Scores a predictor that was fitted to the whole design on another study."""
    find_column(test, design.target.column)
    known = {row.source for row in design.study.rows}
    seen = [f"{row.name}: is in the training study too" for row in test.rows if row.source in known]
    unseen = [row for row in test.rows if row.source not in known]
    test = replace(test, rows=unseen, problems=test.problems + seen)
    test, X = conform(labelled(test, design.target), list(design.layouts.values()))
    if not test.rows:
        raise SensingError(f"{test.problems[0]}; nothing in {test.path} is left to test on")
    truth = design.target.values(test.rows)
    groups = by_column(test.rows, design.grouping.name).groups
    everything = np.arange(len(design.y))
    part = _hold_out(design, everything, predictor, test.rows, X, batches_of(test.rows))
    notes = design.notes + _notes(design, [part])
    if design.target.classes and (new := sorted(set(truth) - set(design.target.classes))):
        notes.append(f"Not in the training study, and so always wrong: {', '.join(new[:10])}.")
    if design.options.group and (shared := set(groups) & set(design.grouping.groups)):
        notes.append(f"{len(shared)} values of {design.grouping.name} are in both studies.")
    blocks = assign_folds(truth, groups, FOLDS)
    problems = design.study.problems + test.problems
    return Evaluation(
        design, f"tested on {test.path.name}", truth, groups, blocks, [part], notes, problems
    )


def evaluate(design: Design, test: Study | None = None) -> Evaluation:
    if test is None:
        return cross_validate(design, design.scored_by)
    predictor = design.predictor(keep_all=True).fit(design.X, design.y, design.grouping.groups)
    return score_on(design, predictor, test)


def batches_of(rows: Sequence[Row]) -> Array:
    """The sets of rows that drifted together: days if they are known, or else all as one."""
    days = find_days(rows, label="")
    return days.groups if days else np.zeros(len(rows))


def _each_fold(work: Callable[[int], HeldOut], folds: Array, alone: bool) -> list[HeldOut]:
    """Unless each must run `alone`, folds share the cores: their matrices are too small to."""
    progress = partial(
        tqdm, desc="Scoring", total=len(folds), unit="fold", leave=False, disable=None
    )
    if alone:
        return list(progress(map(work, folds)))
    rounds = max(1, len(folds) // min(os.cpu_count() or 1, _MOST_CORES))
    with (
        # The learners silence scikit-learn, but threads would undo each other's filters.
        warnings.catch_warnings(action="ignore", category=UserWarning),
        threadpool_limits(1, "blas"),
        ThreadPool(math.ceil(len(folds) / rounds)) as pool,  # no core idles in the last round
    ):
        return list(progress(pool.imap(work, folds)))


def _hold_out(
    design: Design,
    train: Array,
    predictor: Predictor | None,
    rows: Sequence[Row],
    X: Array,
    batches: Array,
) -> HeldOut:
    """There is no predictor when the training rows all have one label."""
    y, count = design.y[train], len(rows)
    name, answer = constant(y)
    baselines, informed = {name: np.full(count, answer)}, None
    if predictor is None:
        by_method = dict.fromkeys(design.predictor().choice.methods, baselines[name])
        scores = np.full((count, 1), answer if are_amounts(y) else 0.0)
        predicted, chosen = baselines[name], []
        unfamiliar, corrected = np.ones(count, bool), np.zeros(count, bool)
    else:
        verdict, choice = predictor.judge(X, batches), predictor.choice_
        by_method = {method: choice.decide(s) for method, s in verdict.by_method.items()}
        scores, predicted, chosen = verdict.scores, choice.decide(verdict.scores), choice.chosen_
        unfamiliar, corrected = verdict.unfamiliar, verdict.corrected
    if design.target.column != "stimulus" and "stimulus" in design.study.columns:
        stimuli = by_column(design.study.rows, "stimulus").groups[train]
        shown = by_column(rows, "stimulus").groups
        baselines["stimulus"] = by_stimulus(y, stimuli, shown)
        if design.study.instruments == ("eeg",):  # any other instrument has seen the stimulus
            informed = with_stimulus(scores, y, stimuli, shown)
    if not are_amounts(y):
        scores = np.exp(scores) @ (np.unique(y)[:, None] == np.unique(design.y))
    return HeldOut(
        np.arange(count),
        scores,
        predicted,
        by_method,
        baselines,
        unfamiliar,
        corrected,
        chosen,
        informed,
    )


def _notes(design: Design, parts: list[HeldOut]) -> list[str]:
    notes = []
    if corrected := sum(int(part.corrected.sum()) for part in parts):
        notes.append(f"{corrected} rows were corrected for drift, without their labels.")
    methods = design.predictor().choice.methods
    levels = any(methods[name].follows_day for part in parts for name in part.chosen)
    if levels and not design.scored_by.is_time:
        notes.append(
            "The sensors' absolute levels are used. They change from day to day: "
            "test on another day before you rely on this score."
        )
    return notes
