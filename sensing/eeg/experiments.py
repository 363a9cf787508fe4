"""The three papers' experiments, on any study. Nothing is chosen: each method is just scored."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import precision_score, recall_score
from tqdm import tqdm

from sensing.design import Design
from sensing.eeg.networks import Preference
from sensing.errors import SensingError
from sensing.evaluation import Evaluation, cross_validate
from sensing.grouping import by_column
from sensing.labels import find_column, one_spelling
from sensing.learning.base import are_amounts
from sensing.learning.folds import assign_folds
from sensing.recordings import Array
from sensing.scores import friedman_p, paired_p

_BMFNET = ("bmfnet", "bmfnet-teacher", "bmfnet-undistilled")
PREFERENCE_METHODS = {
    frozenset({"enose", "eeg"}): (
        *(*_BMFNET, "bmfnet-no-aefm", "bmfnet-no-alignment"),
        *("bnet", "mnet", "eeg-resnet18", "enose-alexnet", "power"),
    ),
    frozenset({"eeg"}): (*_BMFNET, "eeg-resnet18", "power"),
    frozenset({"enose"}): (*_BMFNET, "enose-alexnet", "kernel"),
}
IDENTITY_METHODS = ("cbrnet", "cbrnet-s", "cbrnet-t", "cbrnet-rc", "cbrnet-fc", "spectrum")
ODOUR_METHODS = ("power", "psd-svm", "psd-bpnn")


def side_by_side(design: Design, methods: Sequence[str]) -> Evaluation:
    """Leaves out one subject at a time, unless the options give fewer folds."""
    options = design.options
    with tempfile.TemporaryDirectory() as scratch:
        # With checkpoints, a teacher is trained once for its own score and for its student.
        kept = options.training.checkpoints or Path(scratch)
        options = replace(
            options,
            methods=tuple(methods),
            choose=False,
            folds=options.folds or design.scored_by.count,
            training=replace(options.training, checkpoints=kept),
        )
        return cross_validate(replace(design, options=options), design.scored_by)


def preference_experiment(design: Design, methods: Sequence[str] = ()) -> Evaluation:
    if not (usual := PREFERENCE_METHODS.get(frozenset(design.layouts))):
        raise SensingError("BMFNet needs --kind enose+eeg, eeg or enose")
    return side_by_side(design, methods or usual)


def paper_figures(evaluation: Evaluation) -> dict[str, dict[str, float]]:
    """What BMFNet's paper reports beside accuracy and F1, by method. Means are over the classes."""
    truth, figures = evaluation.truth, {}
    for name, method in evaluation.design.predictor().choice.methods.items():
        found: dict[str, float] = {}
        if not are_amounts(truth):
            for key, measure in (("recall", recall_score), ("precision", precision_score)):
                predicted = evaluation.predictions[name]
                found[key] = float(measure(truth, predicted, average="macro", zero_division=0))
        if isinstance(method, Preference):
            found["parameters"] = method.build(len(evaluation.design.target.classes or [0])).size
        figures[name] = found
    return figures


@dataclass(frozen=True)
class Transfer:
    method: str
    trained_on: str
    tested_on: str
    accuracy: float
    rows: int


def identity_experiment(
    design: Design, condition: str, methods: Sequence[str] = ()
) -> list[Transfer]:
    """Trains on each value of the `condition` column, and tests on each.

    No recording is on both sides. So within a condition, half of each person's recordings test
    the other half, and there is no score if anyone has only one.
    """
    if not design.identifies:
        raise SensingError("CBR-Net's experiment needs EEG, with the subject as --label")
    rows, X, y = design.study.rows, design.X, design.y
    conditions = column_values(design, condition)
    recordings = by_column(rows, None)
    options = replace(design.options, methods=tuple(methods or IDENTITY_METHODS))
    learners = replace(design, options=options).predictor().choice.methods
    names, found = np.unique(conditions), []
    jobs = list(product(learners, names))
    for method, trained_on in tqdm(jobs, "Training", leave=False, disable=None):
        own, learner = np.flatnonzero(conditions == trained_on), learners[method].fresh()
        sources = recordings.groups[own]
        right: dict[str, Array] = {}
        if len(set(y[own])) < 2:
            continue
        if not replace(recordings, groups=sources).lone_classes(y[own]):
            half = assign_folds(y[own], sources, 2) == 0
            right[trained_on] = np.concatenate(
                [
                    learner.fit(X[a], y[a], recordings.groups[a]).predict(X[b]) == y[b]
                    for a, b in ((own[half], own[~half]), (own[~half], own[half]))
                ]
            )
        unseen = ~np.isin(recordings.groups, sources) & np.isin(y, y[own])
        if unseen.any():
            correct = learner.fit(X[own], y[own], sources).predict(X[unseen]) == y[unseen]
            right |= {c: correct[conditions[unseen] == c] for c in np.unique(conditions[unseen])}
        found += [
            Transfer(method, str(trained_on), str(tested_on), float(one.mean()), len(one))
            for tested_on, one in sorted(right.items())
        ]
    if not found:
        raise SensingError(f"{design.study.path}: needs at least two recordings of each person")
    return found


@dataclass(frozen=True)
class OdourResults:
    evaluation: Evaluation
    cells: list[dict[str, Any]]  # each odour at each concentration, by method
    mcnemar: list[dict[str, Any]]  # each pair of methods
    friedman_p: float | None  # over the cells


def odour_experiment(design: Design, level: str, methods: Sequence[str] = ()) -> OdourResults:
    """`level` is the column of concentrations."""
    if are_amounts(design.y):
        raise SensingError("the odours must be classes; see --label and --task")
    levels = column_values(design, level)
    evaluation = side_by_side(design, methods or ODOUR_METHODS)
    truth, predictions = evaluation.truth, evaluation.predictions
    right = {name: predicted == truth for name, predicted in predictions.items()}
    pairs, cell_of = np.unique(np.c_[truth, levels], axis=0, return_inverse=True)
    cells = [
        {"odour": str(odour), "concentration": str(strength)}
        | {name: float(one[cell_of == n].mean()) for name, one in right.items()}
        for n, (odour, strength) in enumerate(pairs)
    ]
    mcnemar = [
        {
            "first": a,
            "second": b,
            "only_first_right": int(np.sum(right[a] & ~right[b])),
            "only_second_right": int(np.sum(right[b] & ~right[a])),
            "p": paired_p(truth, predictions[a], predictions[b]),
        }
        for a, b in combinations(right, 2)
    ]
    ranks = friedman_p(truth, list(predictions.values()), cell_of)
    return OdourResults(evaluation, cells, mcnemar, ranks)


def column_values(design: Design, name: str) -> Array:
    column = find_column(design.study, name)
    return np.array(one_spelling([row.columns.get(column, "none") for row in design.study.rows]))
