"""Whether a recording is like those that a model was trained on."""

from typing import Self

import numpy as np

from sensing.learning.base import Estimator, are_amounts, targets
from sensing.learning.folds import inner_splits
from sensing.learning.linear import Scatter
from sensing.recordings import Array

_SHRINKAGE = 0.3


class Familiarity(Estimator):
    """Mahalanobis distance to a class (Lee et al., 2018). X has shape (rows, features).

    The limit is `margin` times a `quantile` of the distances that held-out training rows have
    to their own class.
    """

    def __init__(self, quantile: float = 0.9, margin: float = 1.25) -> None:
        self.quantile = quantile
        self.margin = margin

    def fit(self, X: Array, y: Array, groups: Array) -> Self:
        own = np.zeros(len(y), dtype=int) if are_amounts(y) else targets(y).argmax(axis=1)
        held_out = np.concatenate(
            [
                _distances(Scatter.of(X[train], y[train]), X[test])[np.arange(len(test)), own[test]]
                for train, test in inner_splits(y, groups, count=5)
            ]
        )
        usual = float(np.quantile(held_out, self.quantile, method="higher"))
        self.limit_ = self.margin * usual if usual > 1e-9 else np.inf
        self.scatter_ = Scatter.of(X, y)
        return self

    def distances(self, X: Array) -> Array:
        """Shape (rows, classes), as multiples of the limit."""
        return _distances(self.scatter_, X) / self.limit_


def _distances(scatter: Scatter, X: Array) -> Array:
    rows, means = scatter.whiten(X, _SHRINKAGE), scatter.whiten(scatter.means, _SHRINKAGE)
    return np.stack([np.linalg.norm(rows - mean, axis=1) for mean in means], axis=1)
