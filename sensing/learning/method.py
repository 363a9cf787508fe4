"""A method is features and a learner; `Choice` picks among methods.

Here X is an object array of shape (rows, instruments), and each cell holds a signal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sensing.learning import sharing
from sensing.learning.base import (
    Estimator,
    Features,
    Learner,
    calibrate,
    log_sum_exp,
    numbered,
    targets,
)
from sensing.learning.folds import held_out_rows, inner_splits
from sensing.recordings import Array, Signal

_ENOUGH_GROUPS = 100  # held out, to calibrate a method by
_CLEAR_LEAD = 3  # standard errors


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
        fitted = {n: sharing.fit_transform(step, X, n) for n, step in self.features.items()}
        self.features_ = {column: step for column, (step, _) in fitted.items()}
        return self._join([block for _, block in fitted.values()])

    def transform(self, X: Array) -> Array:
        return self._join([sharing.transform(step, X, n) for n, step in self.features_.items()])

    def _join(self, blocks: list[Array]) -> Array:
        if self.balanced:
            usual = np.mean([block.shape[1] for block in blocks])
            blocks = [block * np.sqrt(usual / block.shape[1]) for block in blocks]
        return np.hstack(blocks)


class Described(Learner):
    """A `learner` on rows of features. A row of X has one or more, and gets their mean score."""

    learner: Learner

    def _fit_features(self, X: Array) -> tuple[Array, Array]:
        """As `_features`, after fitting them to X."""
        raise NotImplementedError

    def _features(self, X: Array) -> tuple[Array, Array]:
        """The learner's rows, and the row of X that each is from."""
        raise NotImplementedError

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        rows, owners = self._fit_features(X)
        y, groups = numbered(y)[owners], numbered(groups)[owners]
        self.learner_ = self.learner.fresh().fit(rows, y, groups)

    def _scores(self, X: Array) -> Array:
        rows, owners = self._features(X)
        return mean_by_owner(self.learner_.scores(rows), owners)


class Method(Described):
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

    @property
    def uses_torch(self) -> bool:  # type: ignore[override]
        return self.learner.uses_torch

    def draft(self) -> Self:
        """Its windows overlap as little as they can without leaving gaps."""
        if self.windows is None:
            return self.fresh()
        length, stride = self.windows.length, self.windows.stride
        return self.fresh(windows=Windows(length, max(1, length // stride) * stride))

    def _fit_features(self, X: Array) -> tuple[Array, Array]:
        parts, owners = self._cut(X)
        self.features_ = Joined(self.features, self.balanced)
        return self.features_.fit_transform(parts), owners

    def _features(self, X: Array) -> tuple[Array, Array]:
        parts, owners = self._cut(X)
        return self.features_.transform(parts), owners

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
    In a large study, the comparison ends at the first split that leaves one method clearly ahead.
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
        self.methods_ = {name: self.methods[name].fresh().fit(X, y, groups) for name in kept}

    def _compare(self, X: Array, y: Array, groups: Array) -> None:
        splits = inner_splits(y, groups)
        held_out: dict[str, list[Array]] = {name: [] for name in self.methods}
        for done, (a, b) in enumerate(splits, 1):
            train, test = (X[a], y[a], groups[a]), X[b]  # cut once, so that features are shared
            for name, method in self.methods.items():
                held_out[name].append(method.draft().fit(*train).scores(test))
            rows = held_out_rows(splits[:done])
            if done == len(splits) or len(np.unique(groups[rows])) >= _ENOUGH_GROUPS:
                so_far = {name: np.vstack(scores) for name, scores in held_out.items()}
                if self._decide(so_far, targets(y)[rows], groups[rows]):
                    return

    def _decide(self, held_out: dict[str, Array], truth: Array, groups: Array) -> bool:
        """Chooses on the scores so far, and says whether one method is clearly the best."""
        self.factors_ = {name: calibrate(s, truth)[0] for name, s in held_out.items()}
        held_out = {name: self.normalise(self.factors_[name] * s) for name, s in held_out.items()}
        group_of = np.unique(groups, return_inverse=True)[1]
        losses = {n: np.bincount(group_of, calibrate(s, truth)[1]) for n, s in held_out.items()}
        self.chosen_ = _close_to_best(losses, 1)
        self.factor_, self.error_ = self._score_team(self.chosen_, held_out, truth)
        safe = {name: one for name, one in losses.items() if not self.methods[name].follows_day}
        if safe and not self.across_days:
            team = _close_to_best(safe, 1)
            factor, error = self._score_team(team, held_out, truth)
            if error <= 2 * self.error_:
                self.chosen_, self.factor_, self.error_, losses = team, factor, error, safe
        return len(_close_to_best(losses, _CLEAR_LEAD)) == 1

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
        each = np.array(scores)
        return np.asarray(each.mean(axis=0) if self.classes_ is None else log_sum_exp(each, 0)[0])

    def _score_team(
        self, team: list[str], held_out: dict[str, Array], truth: Array
    ) -> tuple[float, float]:
        """Its calibration, and its error rate or squared error."""
        blend = self._blend([held_out[name] for name in team])
        factor, loss = calibrate(blend, truth)
        errors = loss if self.classes_ is None else blend.argmax(axis=1) != truth.argmax(axis=1)
        return factor, float(errors.mean())


def _close_to_best(losses: dict[str, Array], margin: float) -> list[str]:
    """The methods within `margin` standard errors of the best, best first."""
    ranked = sorted(losses, key=lambda name: losses[name].sum())
    behind = {name: losses[name] - losses[ranked[0]] for name in ranked}
    return [n for n, gap in behind.items() if gap.mean() <= margin * gap.std() / len(gap) ** 0.5]
