"""Kernels, trees and a small network. X has shape (rows, features), standardised."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sensing.learning.base import Learner, are_amounts, positive, targets
from sensing.learning.linear import Readout, Scatter, Tuned, ridge_path
from sensing.recordings import Array


@dataclass(frozen=True)
class Gaussian:
    """A layer that gives each row's Gaussian likeness to some centres."""

    centres: Array
    gamma: float

    @classmethod
    def around(cls, centres: Array, sharpness: float) -> Self:
        """`sharpness` is relative to the mean squared distance between the centres."""
        return cls(centres, sharpness / float(positive(2 * centres.var(axis=0).sum())))

    def __call__(self, X: Array) -> Array:
        exponents = (2 * self.gamma * X) @ self.centres.T  # large, so changed in place
        exponents -= self.gamma * (X**2).sum(axis=1)[:, None]
        exponents -= self.gamma * (self.centres**2).sum(axis=1)
        return np.asarray(np.exp(np.minimum(exponents, 0, out=exponents), out=exponents))


def _spread_rows(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).astype(int)


class Kernel(Tuned):
    """Gaussian kernel ridge regression, which for classes is the least-squares SVM.

    Past 250 rows it is approximated from that many (Williams and Seeger, 2001).
    """

    def _path(self, X: Array, y: Array) -> list[Readout]:
        path = []
        for sharpness in (0.2, 1.5):
            layer = Gaussian.around(X[_spread_rows(len(X), 250)], sharpness)
            sizes, axes = np.linalg.eigh(layer(layer.centres))
            basis = axes[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8])
            path += [
                replace(one, weights=basis @ one.weights, layers=(layer,))
                for one in ridge_path(layer(X) @ basis, targets(y))[1:-2]
            ]
        return path


class DiscriminantKernel(Learner):
    """A Gaussian kernel in the space of Fisher's best 25 directions. Classes only."""

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        from scipy.linalg import cho_factor, cho_solve

        directions = Scatter.of(X, y).directions(shrinkage=0.1)[0][:, :25]
        project = Readout(directions, np.zeros(1))
        rows = _spread_rows(len(X), 3000)
        layer = Gaussian.around(project(X[rows]), sharpness=2)
        # With 1 added to its diagonal, the system is sound enough for single precision.
        single = Gaussian(layer.centres.astype(np.float32), layer.gamma)
        likeness = single(single.centres)
        likeness[np.diag_indices(len(rows))] += 1
        factors = cho_factor(likeness.T, overwrite_a=True, check_finite=False)
        weights = cho_solve(factors, targets(y)[rows].astype(np.float32)).astype(float)
        # The factor brings least-squares scores to about the range of log probabilities.
        self.readout_ = Readout(15 * weights, np.zeros(1), (project, layer))

    def _scores(self, X: Array) -> Array:
        return self.readout_(X)


class Trees(Learner):
    """Extremely randomised trees (Geurts et al., 2006), kept as one flat table of nodes."""

    def __init__(self, count: int = 100) -> None:
        self.count = count

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        trees = self._grow(X, y)
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        self.depth_ = int(max(tree.max_depth for tree in trees))
        children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
        itself = np.arange(len(children))[:, None]  # a leaf leads to itself
        children = np.where(children < 0, itself, children + np.repeat(self.roots_, sizes)[:, None])
        self.children_ = children.astype(np.int32)
        self.feature_ = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32)
        self.threshold_ = np.concatenate([tree.threshold for tree in trees])
        self.answer_ = np.concatenate(
            [t.value[:, 0, 0] if are_amounts(y) else t.value[:, 0].argmax(axis=1) for t in trees]
        )

    def _grow(self, X: Array, y: Array) -> list[Any]:
        """The trees of scikit-learn's forest, which takes longer to set up than to grow them."""
        from sklearn import config_context
        from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

        random = np.random.RandomState(0)
        if are_amounts(y):
            grower = ExtraTreeRegressor(max_features=0.3, random_state=random)
        else:
            grower, y = ExtraTreeClassifier(random_state=random), targets(y).argmax(axis=1)
        columns, trees = np.asfortranarray(X, np.float32), []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for seed in random.randint(2**31 - 1, size=self.count):
                random.seed(seed)
                trees.append(grower.fit(columns, y, check_input=False).tree_)
        return trees

    def _scores(self, X: Array) -> Array:
        nodes, rows = np.tile(self.roots_, (len(X), 1)), np.arange(len(X))[:, None]
        for _ in range(self.depth_):
            right = X[rows, self.feature_[nodes]] > self.threshold_[nodes]
            nodes = self.children_[nodes, right.astype(int)]
        answers = self.answer_[nodes]
        if self.classes_ is None:
            return np.asarray(answers.mean(axis=1, keepdims=True))
        votes = [np.bincount(row, minlength=len(self.classes_)) for row in answers]
        return np.asarray(np.log(np.array(votes) / self.count + 0.01))


class Perceptron(Learner):
    """One hidden layer of 256 rectified units, with strong weight decay. Classes only."""

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier(
            (256,),
            alpha=0.3,
            batch_size=min(200, 1 + len(X) // 8),
            learning_rate_init=0.003,
            max_iter=40,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(X.astype(np.float32), targets(y).argmax(axis=1))
        self.hidden_, self.output_ = map(Readout, network.coefs_, network.intercepts_)

    def _scores(self, X: Array) -> Array:
        logits = self.output_(np.maximum(self.hidden_(X), 0))
        if logits.shape[1] == 1:  # two classes share one output
            logits = np.c_[np.zeros(len(X)), logits]
        return logits / 2  # it is about twice as sure as it should be


class Committee(Learner):
    """The mean score of several learners."""

    def __init__(self, members: list[Learner]) -> None:
        self.members = members

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        self.members_ = [member.fresh().fit(X, y, groups) for member in self.members]

    def _scores(self, X: Array) -> Array:
        return np.asarray(np.mean([member.scores(X) for member in self.members_], axis=0))
