"""Linear learners that choose their own regularisation. X has shape (rows, features)."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np

from sensing.learning.base import Learner, are_amounts, calibrate, positive, targets
from sensing.learning.folds import held_out_rows, inner_splits
from sensing.recordings import Array


@dataclass(frozen=True)
class Readout:
    """A linear function of the features, after any fixed layers."""

    weights: Array
    bias: Array
    layers: tuple[Callable[[Array], Array], ...] = ()

    def __call__(self, X: Array) -> Array:
        return read_out([self], X)[0]


def read_out(path: list[Readout], X: Array) -> list[Array]:
    """Each readout's scores. Layers that neighbours share are computed once."""
    scores = []
    for _, (first, *rest) in groupby(path, lambda one: list(map(id, one.layers))):
        hidden = X
        for layer in first.layers:
            hidden = layer(hidden)
        scores += [hidden @ one.weights + one.bias for one in (first, *rest)]
    return scores


def principal_axes(X: Array) -> tuple[Array, Array]:
    """Orthonormal rows that span those of X, and its sum of squares along each.

    They come from the smaller Gram matrix, which is several times quicker than the SVD.
    """
    if len(X) > X.shape[1]:
        squares, axes = np.linalg.eigh(X.T @ X)
        return axes.T, np.maximum(squares, 0)
    squares, mixtures = np.linalg.eigh(X @ X.T)
    real = squares > 1e-12 * squares[-1]
    return (mixtures[:, real] / np.sqrt(squares[real])).T @ X, squares[real]


def map_eigenvalues(function: Callable[[Array], Array], matrices: Array) -> Array:
    """A function of symmetric matrices, such as their logarithm."""
    values, axes = np.linalg.eigh(matrices)
    return np.asarray((axes * function(values)[..., None, :]) @ axes.mT)


@dataclass(frozen=True)
class Scatter:
    """The class means, and how rows vary around them. Amounts count as one class."""

    means: Array
    axes: Array
    variances: Array

    @classmethod
    def of(cls, X: Array, y: Array) -> Self:
        members = np.ones((len(y), 1)) if are_amounts(y) else targets(y)
        means = members.T @ X / members.sum(axis=0)[:, None]
        axes, squares = principal_axes(X - members @ means)
        return cls(means, axes, squares / len(X))

    def whiten(self, X: Array, shrinkage: float) -> Array:
        """X times the inverse root of the covariance, which is shrunk towards a sphere."""
        floor = shrinkage * positive(self.variances.sum() / X.shape[1])
        extra = ((1 - shrinkage) * self.variances + floor) ** -0.5 - floor**-0.5
        return np.asarray(X * floor**-0.5 + (X @ self.axes.T * extra) @ self.axes)

    def discriminant(self, shrinkage: float, priors: Array | float = 1.0) -> Readout:
        weights = self.whiten(self.whiten(self.means, shrinkage), shrinkage)
        return Readout(weights.T, np.log(priors) - (weights * self.means).sum(axis=1) / 2)

    def directions(self, shrinkage: float) -> tuple[Array, Array]:
        """Fisher's directions as columns, best first, and how much each separates the classes."""
        means = self.whiten(self.means - self.means.mean(axis=0), shrinkage)
        _, sizes, axes = np.linalg.svd(means, full_matrices=False)
        count = max(1, len(means) - 1)
        return self.whiten(axes[:count], shrinkage).T, sizes[:count] ** 2


class Tuned(Learner):
    """Fits a path of settings, and keeps the one that does best in inner cross-validation."""

    def _path(self, X: Array, y: Array) -> list[Readout]:
        """One readout for each setting, the simplest first."""
        raise NotImplementedError

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        path = self._path(X, y)
        self.setting_, self.factor_, self.loss_ = 0, 1.0, np.inf
        if len(path) > 1:
            splits = inner_splits(y, groups)
            scores = np.hstack([read_out(self._path(X[a], y[a]), X[b]) for a, b in splits])
            truth = targets(y)[held_out_rows(splits)]
            factors, losses = zip(*(calibrate(one, truth) for one in scores), strict=True)
            self.setting_ = int(np.mean(losses, axis=1).argmin())
            self.factor_, self.loss_ = factors[self.setting_], losses[self.setting_].mean()
        self.readout_ = path[self.setting_]

    def _scores(self, X: Array) -> Array:
        return self.factor_ * self.readout_(X)


class LDA(Tuned):
    """Linear discriminant analysis with a shrunk covariance (Friedman, 1989). Classes only."""

    def _path(self, X: Array, y: Array) -> list[Readout]:
        scatter, priors = Scatter.of(X, y), targets(y).mean(axis=0)
        return [scatter.discriminant(s, priors) for s in (0.9, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-4)]


class Ridge(Tuned):
    """Ridge regression (Hoerl and Kennard, 1970)."""

    def _path(self, X: Array, y: Array) -> list[Readout]:
        return ridge_path(X, targets(y))


class PLS(Tuned):
    """Partial least squares (Wold et al., 2001). Classes are told apart by LDA on its scores."""

    def _path(self, X: Array, y: Array) -> list[Readout]:
        from sklearn.cross_decomposition import PLSRegression

        counts = (1, 2, 3, 4, 6, 8, 10, 12, 15, 20)
        centre = X.mean(axis=0)
        if len(X) < 3 or not np.ptp(X, axis=0).any():
            return ridge_path(X, targets(y))[:1] * len(counts)
        most = min(counts[-1], len(X) - 2, int(np.linalg.matrix_rank(X - centre)))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of idle components
            fitted = PLSRegression(most, scale=False, max_iter=30).fit(X, targets(y))
        rotations = fitted.x_rotations_ / positive(fitted.transform(X).std(axis=0))
        path = []
        for count in counts:
            scores = (X - centre) @ rotations[:, :count]
            if are_amounts(y):
                last = ridge_path(scores, targets(y))[-1]
            else:
                last = Scatter.of(scores, y).discriminant(0.01, targets(y).mean(axis=0))
            weights = rotations[:, :count] @ last.weights
            path.append(replace(last, weights=weights, bias=last.bias - centre @ weights))
        return path


def ridge_path(X: Array, wanted: Array) -> list[Readout]:
    """Ridge solutions from the strongest penalty to the weakest, relative to the size of X."""
    centre, mean = X.mean(axis=0), wanted.mean(axis=0)
    centred = X - centre
    axes, squares = principal_axes(centred)
    along = axes @ (centred.T @ (wanted - mean))
    penalties = positive(squares.sum()) * np.geomspace(1, 1e-7, 11)
    solutions = [axes.T @ (along / (squares + penalty)[:, None]) for penalty in penalties]
    return [Readout(weights, mean - centre @ weights) for weights in solutions]
