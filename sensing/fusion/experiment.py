"""The paper's experiment: its split, its table of methods, and their stability."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from tqdm import tqdm

from sensing.design import Design
from sensing.errors import SensingError
from sensing.fusion.methods import classifiers, reducers, scaled_signals
from sensing.learning.method import Joined
from sensing.recordings import Array

TRAINING_SHARE = 2 / 3


@dataclass(frozen=True)
class Cell:
    """One method's test accuracy in each run. Runs differ in their random hidden layer."""

    instruments: str
    features: str
    classifier: str
    C: float
    L: int
    accuracies: list[float]


def kennard_stone(X: Array, count: int) -> list[int]:
    """`count` rows of X: the two furthest apart, then always the furthest from those taken."""
    from scipy.spatial.distance import pdist, squareform

    distances = squareform(pdist(X))
    taken = [int(distances.max(axis=1).argmax())]
    nearest = distances[taken[0]].copy()
    while len(taken) < count:
        nearest[taken] = -1
        taken.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distances[taken[-1]])
    return taken


def training_rows(X: Array, y: Array, groups: Array) -> Array:
    """A mask of two thirds of each class by Kennard-Stone. A group counts as its mean."""
    names, first = np.unique(groups, return_index=True)
    training = []
    for label in np.unique(y[first]):
        members = names[y[first] == label]
        means = np.array([X[groups == name].mean(axis=0) for name in members])
        training += list(members[kennard_stone(means, round(TRAINING_SHARE * len(members)))])
    return np.isin(groups, training)


def run_experiment(design: Design, runs: int = 50) -> tuple[list[Cell], Array]:
    """The cells for the joined instruments and for each alone, and the mask of training rows."""
    if design.target.classes is None:
        raise SensingError(f"{design.target.column!r} is an amount, and GE-ELM needs classes")
    X, y, groups = design.X, design.y, design.scored_by.groups
    features = scaled_signals(list(design.layouts.values()))
    train = training_rows(Joined(features, balanced=False).fit_transform(X), y, groups)
    if train.all() or len(np.unique(y[train])) < 2:
        raise SensingError(
            f"{design.study.path}: a class must occur in more than one {design.scored_by.name}"
        )
    alone = {name: {n: features[n]} for n, name in enumerate(design.layouts)}
    views = {"+".join(design.layouts): features} | alone
    steps = list(product(views.items(), reducers().items()))
    cells = []
    for (view, used), (feature_set, reducer) in tqdm(steps, "Comparing", leave=False, disable=None):
        values = Joined(used, balanced=False).fit(X[train]).transform(X)
        if reducer:
            values = reducer.fresh().fit(values[train], y[train]).transform(values)
        for name, machine in classifiers(feature_set).items():
            C, L = machine.fit(values[train], y[train], groups[train]).chosen_
            fitted = (
                type(machine)((C,), (L,), seed).fit(values[train], y[train]) for seed in range(runs)
            )
            accuracies = [
                float(np.mean(one.predict(values[~train]) == y[~train])) for one in fitted
            ]
            cells.append(Cell(view, feature_set, name, C, L, accuracies))
    return cells, train
