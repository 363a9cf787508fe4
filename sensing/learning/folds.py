"""Splits that keep each group whole."""

import numpy as np

from sensing.learning.base import are_amounts
from sensing.recordings import Array

Split = tuple[Array, Array]  # the training rows and the held-out rows


def assign_folds(y: Array, groups: Array, count: int) -> Array:
    """Each row's fold. Classes are spread evenly, and nothing is shuffled.

    Groups are dealt out in turn. Where most are single rows, and so say little, neighbours
    may be related, so each fold takes a run of each class.
    """
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(first)
    fold_of = np.empty(len(first), dtype=int)
    labels = y[first[order]]
    steps = np.diff(labels) if are_amounts(y) else None
    if len(first) <= count or (steps is not None and steps.min() * steps.max() >= 0):
        # Runs of a table that is sorted by amount would hold out whole ranges.
        fold_of[order] = np.arange(len(first)) % count
        return np.asarray(fold_of[group_of])
    if are_amounts(y) and 3 * len(np.unique(labels)) > len(labels):
        labels = np.zeros(len(labels))
    placed = 0
    for label in np.unique(labels):
        members = order[labels == label]
        dealt = (placed + np.arange(len(members))) % count
        fold_of[members] = dealt if len(y) >= 2 * len(first) else np.sort(dealt)
        placed += len(members)
    return np.asarray(fold_of[group_of])


def inner_splits(y: Array, groups: Array, count: int = 4) -> list[Split]:
    """Splits for choosing settings, in which every class stays in the training rows.

    Where the groups leave too little to hold out, single rows are. With one row of each class
    nothing can be, and the one split tests on its training rows.
    """
    rows = np.arange(len(y))
    for units in (groups, rows):
        folds = assign_folds(y, units, count)
        for label in [] if are_amounts(y) else np.unique(y):
            if len(np.unique(folds[y == label])) == 1:
                folds[y == label] = -1
        held_out = np.unique(folds[folds >= 0])
        enough = units is rows or np.mean(folds >= 0) >= 0.75
        if len(held_out) > 1 and enough:
            return [(rows[folds != fold], rows[folds == fold]) for fold in held_out]
    return [(rows, rows)]


def held_out_rows(splits: list[Split]) -> Array:
    return np.concatenate([test for _, test in splits])
