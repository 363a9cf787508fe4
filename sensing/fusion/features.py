"""The paper's joined vector, scaled to (0, 1), and its PCA and LDA features."""

from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from sensing.fusion.cnn import CNNFeatures
from sensing.learning.base import Estimator, Features, Learner, positive
from sensing.learning.linear import Readout, Scatter
from sensing.recordings import Array
from sensing.spectra.features import Pretreated

READINGS = 62
_EXPLAINED = 0.95


def _unit_range(described: Array) -> tuple[Array, Array]:
    return described.min(axis=0), positive(np.ptp(described, axis=0))


class Readings(Features):
    """Each sensor's first 62 readings. The paper's lasted 100; longer ones are thinned to match."""

    def __init__(self, length: int) -> None:
        self.length = length

    def _describe(self, signals: Sequence[Array]) -> Array:
        points = np.arange(min(READINGS, self.length)) * max(1, self.length // 100)
        return np.array([s[:, np.minimum(points, s.shape[1] - 1)].ravel() for s in signals])

    def _scaling(self, described: Array) -> tuple[Array, Array]:
        return _unit_range(described)


class ScaledSpectrum(Pretreated):
    """Savitzky-Golay smoothing, then SNV."""

    def _scaling(self, described: Array) -> tuple[Array, Array]:
        return _unit_range(described)


class Reducer(Protocol):
    """Turns X of shape (rows, values) into fewer features."""

    def fresh(self) -> Self: ...

    def fit(self, X: Array, y: Array) -> Self: ...

    def transform(self, X: Array) -> Array: ...


class PCAFeatures(Estimator):
    """The principal components that hold 95% of the variance."""

    def fit(self, X: Array, y: Array) -> Self:
        from sklearn.decomposition import PCA

        self.project_ = Readout(PCA(_EXPLAINED).fit(X).components_.T, np.zeros(1))
        return self

    def transform(self, X: Array) -> Array:
        return self.project_(X)


class LDAFeatures(PCAFeatures):
    """Fisher's directions that hold 95% of the separation.

    With more values than rows the scatter is singular, so it is shrunk by a tenth.
    """

    def fit(self, X: Array, y: Array) -> Self:
        directions, separation = Scatter.of(X, y).directions(shrinkage=0.1)
        count = 1 + np.searchsorted(np.cumsum(separation), _EXPLAINED * separation.sum())
        self.project_ = Readout(directions[:, :count], np.zeros(1))
        return self


class Reduced(Learner):
    """A learner on a reducer's features. X has shape (rows, values)."""

    def __init__(self, reducer: Reducer, learner: Learner) -> None:
        self.reducer = reducer
        self.learner = learner

    @property
    def uses_torch(self) -> bool:  # type: ignore[override]
        return isinstance(self.reducer, CNNFeatures)

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        self.reducer_: Reducer = self.reducer.fresh().fit(X, y)
        self.learner_: Learner = self.learner.fresh().fit(self.reducer_.transform(X), y, groups)

    def _scores(self, X: Array) -> Array:
        return self.learner_.scores(self.reducer_.transform(X))
