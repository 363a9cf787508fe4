"""A method is features and a learner; `Choice` picks among methods.

Here X is an object array of shape (rows, instruments), and each cell holds a signal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp
from sklearn.base import clone

from sensing.learning.base import Estimator, Features, Learner, calibrate, targets
from sensing.learning.folds import held_out_rows, inner_splits
from sensing.recordings import Array, Signal


def signal_table(rows: Sequence[Sequence[Signal]]) -> Array:
    """X for the estimators below. NumPy would merge signals that happen to share a shape."""
    table = np.empty((len(rows), len(rows[0]) if rows else 0), dtype=object)
    for row, column in np.ndindex(table.shape):
        table[row, column] = rows[row][column]
    return table


def mean_by_owner(rows: Array, owners: Array) -> Array:
    """The mean of each run of rows that have one owner."""
    _, starts, counts = np.unique(owners, return_index=True, return_counts=True)
    return np.asarray(np.add.reduceat(rows, starts) / counts[:, None])


@dataclass(frozen=True)
class Windows:
    length: int
    stride: int

    def cut(self, X: Array) -> tuple[Array, Array]:
        """The windows as rows, and the row of X that each is from."""
        starts = [
            (row, start)
            for row, signals in enumerate(X)
            for start in range(0, min(s.shape[1] for s in signals) - self.length + 1, self.stride)
        ]
        windows = [[s[:, start : start + self.length] for s in X[row]] for row, start in starts]
        return signal_table(windows), np.array([row for row, _ in starts])


class Joined(Estimator):
    """Each instrument's features side by side; if `balanced`, with equal weight for each."""

    def __init__(self, features: dict[int, Features], balanced: bool = True) -> None:
        self.features = features
        self.balanced = balanced

    def fit(self, X: Array, y: Array | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Array, y: Array | None = None) -> Array:
        self.features_ = {column: clone(step) for column, step in self.features.items()}
        return self._join([f.fit_transform(list(X[:, n]), y) for n, f in self.features_.items()])

    def transform(self, X: Array) -> Array:
        return self._join([f.transform(list(X[:, n])) for n, f in self.features_.items()])

    def _join(self, blocks: list[Array]) -> Array:
        if self.balanced:
            usual = np.mean([block.shape[1] for block in blocks])
            blocks = [block * np.sqrt(usual / block.shape[1]) for block in blocks]
        return np.hstack(blocks)


class Method(Learner):
    """Features of some instruments, given by their column in X, and a learner.

    With `windows`, the learner sees windows and a recording gets their mean score.
    `follows_day` marks features that change from day to day whatever the sample.
    """

    def __init__(
        self,
        features: dict[int, Features],
        learner: Learner,
        windows: Windows | None = None,
        follows_day: bool = False,
        balanced: bool = True,
    ) -> None:
        self.features = features
        self.learner = learner
        self.windows = windows
        self.follows_day = follows_day
        self.balanced = balanced

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        parts, owners = self._cut(X)
        self.features_ = Joined(self.features, self.balanced)
        features = self.features_.fit_transform(parts, y[owners])
        self.learner_ = clone(self.learner).fit(features, y[owners], groups[owners])

    def _scores(self, X: Array) -> Array:
        parts, owners = self._cut(X)
        return mean_by_owner(self.learner_.scores(self.features_.transform(parts)), owners)

    def _cut(self, X: Array) -> tuple[Array, Array]:
        if self.windows is None:
            return X, np.arange(len(X))
        # Only the instruments in use are cut; the others' columns repeat one of them.
        used = [n if n in self.features else min(self.features) for n in range(X.shape[1])]
        return self.windows.cut(X[:, used])


class Choice(Learner):
    """The best method by inner cross-validation, averaged with any within a standard error.

    Unless the groups are days (`across_days`), a method that follows the day may only have
    learnt the day: it competes only if it halves the others' errors. `keep_all` also fits the
    methods that lost, for `scores_by_method`. Without `choose`, the first method is taken.
    """

    def __init__(
        self,
        methods: Mapping[str, Learner],
        across_days: bool = False,
        keep_all: bool = False,
        choose: bool = True,
    ) -> None:
        self.methods = methods
        self.across_days = across_days
        self.keep_all = keep_all
        self.choose = choose

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        self.factors_ = dict.fromkeys(self.methods, 1.0)
        self.chosen_, self.factor_, self.error_ = list(self.methods)[:1], 1.0, 0.0
        if self.choose and (len(self.methods) > 1 or not self.methods[self.chosen_[0]].calibrated):
            self._compare(X, y, groups)
        kept = self.methods if self.keep_all else self.chosen_
        self.methods_ = {name: clone(self.methods[name]).fit(X, y, groups) for name in kept}

    def _compare(self, X: Array, y: Array, groups: Array) -> None:
        splits = inner_splits(y, groups)
        rows = held_out_rows(splits)
        truth = targets(y)[rows]
        held_out = {}
        for name, method in self.methods.items():
            scores = np.vstack(
                [clone(method).fit(X[a], y[a], groups[a]).scores(X[b]) for a, b in splits]
            )
            self.factors_[name] = calibrate(scores, truth)[0]
            held_out[name] = self.normalise(self.factors_[name] * scores)

        self.chosen_, self.factor_, self.error_ = self._choose(held_out, truth, groups[rows])
        safe = {name: s for name, s in held_out.items() if not self.methods[name].follows_day}
        if safe and not self.across_days:
            chosen, factor, error = self._choose(safe, truth, groups[rows])
            if error <= 2 * self.error_:
                self.chosen_, self.factor_, self.error_ = chosen, factor, error

    def scores_by_method(self, X: Array) -> dict[str, Array]:
        return {
            name: self.normalise(self.factors_[name] * method.scores(X))
            for name, method in self.methods_.items()
        }

    def combine(self, by_method: dict[str, Array]) -> Array:
        return self.normalise(self.factor_ * self._blend([by_method[n] for n in self.chosen_]))

    def _scores(self, X: Array) -> Array:
        return self.combine(self.scores_by_method(X))

    def _blend(self, scores: list[Array]) -> Array:
        amounts = self.classes_ is None
        return np.asarray(np.mean(scores, axis=0) if amounts else logsumexp(scores, axis=0))

    def _choose(
        self, held_out: dict[str, Array], truth: Array, groups: Array
    ) -> tuple[list[str], float, float]:
        """The team, its calibration, and its error rate or squared error."""
        group_of = np.unique(groups, return_inverse=True)[1]
        losses = {n: np.bincount(group_of, calibrate(s, truth)[1]) for n, s in held_out.items()}
        ranked = sorted(losses, key=lambda name: losses[name].sum())
        behind = {name: losses[name] - losses[ranked[0]] for name in ranked}
        team = [name for name, gap in behind.items() if gap.mean() <= gap.std() / len(gap) ** 0.5]
        blend = self._blend([held_out[name] for name in team])
        factor, loss = calibrate(blend, truth)
        errors = loss if self.classes_ is None else blend.argmax(axis=1) != truth.argmax(axis=1)
        return team, factor, float(errors.mean())
