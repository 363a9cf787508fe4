"""The usual methods for EEG: a linear learner on each window's band power or covariance."""

from collections.abc import Sequence

import numpy as np

from sensing.eeg.trials import Trial, stack
from sensing.learning.base import Features, Learner, positive
from sensing.learning.linear import Tuned
from sensing.learning.method import Described, Joined
from sensing.recordings import Array

_FURTHEST = 4  # standard deviations: a blink or a knock must not outvote the other windows


class BandPower(Features):
    """A trial's mean log power, by band and channel."""

    def _describe(self, signals: Sequence[Trial]) -> Array:
        return np.array([trial.power.mean(axis=0) for trial in signals])


class ByWindow(Described):
    """Learns from each window of the trials in a `column` of X; a trial gets their mean score.

    `features` names a property of `Trial`. `beside` are other instruments' features, by column.
    """

    learner_: Tuned

    def __init__(
        self, column: int, features: str, learner: Tuned, beside: dict[int, Features] | None = None
    ) -> None:
        self.column = column
        self.features = features
        self.learner = learner
        self.beside = beside

    def _fit_features(self, X: Array) -> tuple[Array, Array]:
        described, owners = self._describe(X)
        self.offset_, self.scale_ = described.mean(axis=0), positive(described.std(axis=0))
        self.beside_ = Joined(self.beside) if self.beside else None
        rows = self._scale(described)
        if self.beside_:
            rows = np.hstack([rows, self.beside_.fit_transform(X)[owners]])
        return rows, owners

    def _features(self, X: Array) -> tuple[Array, Array]:
        described, owners = self._describe(X)
        rows = self._scale(described)
        if self.beside_:
            rows = np.hstack([rows, self.beside_.transform(X)[owners]])
        return rows, owners

    def _describe(self, X: Array) -> tuple[Array, Array]:
        return stack([getattr(trial, self.features) for trial in X[:, self.column]])

    def _scale(self, described: Array) -> Array:
        return np.asarray(np.clip((described - self.offset_) / self.scale_, -_FURTHEST, _FURTHEST))


class Aligned(Learner):
    """A method on features that are relative to each panellist's own mean.

    The plain method stands in for a trial whose panellist has too few trials at hand, and for all
    if it does better on held-out rows, as it does when each panellist has only one label.
    """

    def __init__(self, method: ByWindow) -> None:
        self.method = method

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        self.plain_: ByWindow = self.method.fresh().fit(X, y, groups)
        self.aligned_: ByWindow | None = None
        known = self._known(X)
        if len(np.unique(y[known])) > 1 and (self.classes_ is None or set(y[known]) == set(y)):
            aligned = self.method.fresh(features=f"aligned_{self.method.features}")
            aligned.fit(X[known], y[known], groups[known])
            if aligned.learner_.loss_ < self.plain_.learner_.loss_:
                self.aligned_ = aligned

    def _scores(self, X: Array) -> Array:
        known = self._known(X)
        if self.aligned_ is None or not known.any():
            return self.plain_.scores(X)
        if known.all():
            return self.aligned_.scores(X)
        scores = self.plain_.scores(X)
        scores[known] = self.aligned_.scores(X[known])
        return scores

    def stands_in(self, X: Array) -> bool:
        """Whether the plain method answers for any row only because it cannot be aligned."""
        return bool(self.aligned_) and not self._known(X).all()

    def _known(self, X: Array) -> Array:
        return np.array([trial.panellist is not None for trial in X[:, self.method.column]])
