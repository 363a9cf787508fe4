"""What all estimators share. Labels of a float type are amounts; any others are classes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sensing.recordings import Array, Signal


def are_amounts(y: Array) -> bool:
    return bool(y.dtype.kind == "f")


def targets(y: Array) -> Array:
    """Shape (rows, classes), one-hot; or (rows, 1) for amounts."""
    return y[:, None] if are_amounts(y) else (y[:, None] == np.unique(y)).astype(float)


def numbered(labels: Array) -> Array:
    """Numbers in place of names, which are slow to compare. Amounts stay as they are."""
    return labels if are_amounts(labels) else np.unique(labels, return_inverse=True)[1]


def positive(scales: Array) -> Array:
    """Scales that can be divided by."""
    return np.where(scales > 1e-12, scales, 1.0)


def log_sum_exp(scores: Array, axis: int) -> Array:
    """The axis stays, with a length of 1."""
    top = scores.max(axis, keepdims=True)
    return np.asarray(top + np.log(np.exp(scores - top).sum(axis, keepdims=True)))


class Estimator:
    """Follows scikit-learn's protocol. Its fitted state is plain arrays, under names ending in _.

    Fitting never changes a parameter, so copies share them.
    """

    def fresh(self, **changes: Any) -> Self:
        """An unfitted copy, with any parameters changed."""
        return type(self)(**self.get_params() | changes)

    def get_params(self, deep: bool = False) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("_")}

    def set_params(self, **changes: Any) -> Self:
        vars(self).update(vars(self.fresh(**changes)))
        return self

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))


class Features(Estimator):
    """Turns one instrument's signals into standardised features of shape (rows, features)."""

    def fit(self, X: Sequence[Signal], y: Array | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Sequence[Signal], y: Array | None = None) -> Array:
        self._prepare(X)
        described = self._describe(X)
        self.offset_, self.scale_ = self._scaling(described)
        return np.asarray((described - self.offset_) / self.scale_)

    def transform(self, X: Sequence[Signal]) -> Array:
        return np.asarray((self._describe(X) - self.offset_) / self.scale_)

    def _prepare(self, signals: Sequence[Signal]) -> None:
        """Learns whatever `_describe` needs."""

    def _describe(self, signals: Sequence[Signal]) -> Array:
        raise NotImplementedError

    def _scaling(self, described: Array) -> tuple[Array, Array]:
        return described.mean(axis=0), positive(described.std(axis=0))


class Learner(Estimator):
    """A classifier or a regressor, as its labels ask. Rows of one group stay in one fold."""

    follows_day = False  # its features change from day to day, whatever the sample
    calibrated = False  # it holds out rows to calibrate itself
    uses_torch = False  # which takes all cores, and has one random state for all threads

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        y = np.asarray(y)
        self.classes_ = None if are_amounts(y) else np.unique(y)
        self._fit(X, y, np.arange(len(y)) if groups is None else np.asarray(groups))
        return self

    def draft(self) -> Self:
        """An unfitted copy to compare with others. It may be quicker, if nearly as good."""
        return self.fresh()

    def scores(self, X: Array) -> Array:
        """Log probabilities of shape (rows, classes), or amounts of shape (rows, 1)."""
        return self.normalise(self._scores(X))

    def predict(self, X: Array) -> Array:
        return self.decide(self.scores(X))

    def predict_proba(self, X: Array) -> Array:
        return np.asarray(np.exp(self.scores(X)))

    def normalise(self, scores: Array) -> Array:
        return scores if self.classes_ is None else scores - log_sum_exp(scores, axis=1)

    def decide(self, scores: Array) -> Array:
        return scores[:, 0] if self.classes_ is None else self.classes_[scores.argmax(axis=1)]

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        raise NotImplementedError

    def _scores(self, X: Array) -> Array:
        raise NotImplementedError


def calibrate(scores: Array, truth: Array) -> tuple[float, Array]:
    """The factor that makes held-out scores the best log probabilities, and each row's log loss.

    `truth` is as from `targets`. Amounts keep their scale, and their loss is the squared error.
    """
    if truth.shape[1] == 1:
        return 1.0, (scores - truth)[:, 0] ** 2
    second, best = np.sort(scores, axis=1)[:, -2:].T
    # No mistake in n tries is not certainty, so the typical odds stay within reach of n.
    factors = np.geomspace(0.02, np.log(len(truth)) + 2, 25) / positive(np.median(best - second))
    # Relative to the best score, and by class: sums along a short last axis are slow.
    odds = np.exp(factors[:, None, None] * np.ascontiguousarray(scores.T - best))
    right = odds[:, truth.argmax(axis=1), np.arange(len(truth))] / odds.sum(axis=1)
    losses = -np.log(right + 0.001)  # so that one wild mistake cannot decide
    chosen = losses.mean(axis=1).argmin()
    return float(factors[chosen]), losses[chosen]
