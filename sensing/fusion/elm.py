"""Extreme learning machines, as compared by Shi et al. (2021), Sens. Actuators B 333, 129546.

Classes only. X has shape (rows, features). Where `C` and `L` offer several values, inner
cross-validation chooses.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from sensing.errors import SensingError
from sensing.learning.base import positive, targets
from sensing.learning.linear import Readout, Tuned
from sensing.learning.nonlinear import Gaussian
from sensing.recordings import Array

MAX_ROWS = 3000


@dataclass(frozen=True)
class Sigmoid:
    """A hidden layer."""

    weights: Array
    bias: Array

    def __call__(self, X: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh((X @ self.weights + self.bias) / 2))


class ELM(Tuned):
    """Ridge regression with penalty 1/C on L random sigmoid units (Huang et al., 2012)."""

    def __init__(
        self,
        C: tuple[float, ...] = (0.02, 0.2, 2, 20, 100),
        L: tuple[int, ...] = (20, 100, 400, 1000),
        seed: int = 0,
    ) -> None:
        self.C = C
        self.L = L
        self.seed = seed

    @property
    def chosen_(self) -> tuple[float, int]:
        """C and L."""
        L, C = list(product(self.L, self.C))[self.setting_]
        return C, L

    def _path(self, X: Array, y: Array) -> list[Readout]:
        if len(X) > MAX_ROWS:
            raise SensingError(f"the ELM methods take at most {MAX_ROWS} training rows")
        signs, path = 2 * targets(y) - 1, []
        for size in self.L:
            hidden = self._hidden_layer(X, size)
            H = hidden(X)
            likeness, to_readout, layers = self._dual(H, hidden)
            sizes, axes = np.linalg.eigh(likeness)
            for C in self.C:
                inverse = (axes / (sizes + 1 / C)) @ axes.T
                goals = self._goals(X, signs, hat=np.eye(len(X)) - inverse / C)
                path.append(Readout(to_readout @ (inverse @ goals), np.zeros(1), layers))
        return path

    def _hidden_layer(self, X: Array, size: int) -> Sigmoid:
        """Uniform weights, scaled to the features so that the units do not saturate."""
        random = np.random.default_rng(self.seed)
        spread = positive(np.sqrt(X.var(axis=0).sum()))
        weights = random.uniform(-1, 1, (X.shape[1], size)) * 3 / spread
        return Sigmoid(weights, random.uniform(-1, 1, size) - X.mean(axis=0) @ weights)

    def _dual(
        self, H: Array, hidden: Sigmoid
    ) -> tuple[Array, Array, tuple[Sigmoid | Gaussian, ...]]:
        """The rows' Gram matrix, the map from their coefficients to weights, and the layers."""
        return H @ H.T, H.T, (hidden,)

    def _goals(self, X: Array, signs: Array, hat: Array) -> Array:
        """What the outputs are fitted to. `hat` turns goals into fitted outputs."""
        return signs


class KELM(ELM):
    """A Gaussian kernel over the hidden units, since the paper's K-ELM has an L and is random."""

    def _dual(
        self, H: Array, hidden: Sigmoid
    ) -> tuple[Array, Array, tuple[Sigmoid | Gaussian, ...]]:
        kernel = Gaussian.around(H, sharpness=1)
        return kernel(H), np.eye(len(H)), (hidden, kernel)


class DELM(ELM):
    """Drags each goal of ±1 outwards, to wherever its output already lies: W = T + Z∘A."""

    def _goals(self, X: Array, signs: Array, hat: Array) -> Array:
        goals, weights = signs, self._dragging_weights(X)
        for _ in range(50):
            drag = np.maximum(signs * (hat @ goals - signs), 0)
            goals = signs + signs * drag * weights
        return goals

    def _dragging_weights(self, X: Array) -> Array:
        return np.ones((len(X), 1))


class GEELM(DELM):
    """D-ELM with a global identification coefficient for each row: W = T + Z∘A∘B.

    B is the row's distance from the mean of all rows, over the largest such distance. Values
    above 1 would compound in each of the 50 iterations.
    """

    def _dragging_weights(self, X: Array) -> Array:
        distances = np.linalg.norm(X - X.mean(axis=0), axis=1, keepdims=True)
        return np.asarray(distances / positive(distances.max()))
