"""Following sensors that have drifted, without labels from the new day."""

import numpy as np

from sensing.learning.base import Learner, calibrate, targets
from sensing.learning.familiarity import Familiarity
from sensing.learning.folds import held_out_rows, inner_splits
from sensing.learning.linear import Scatter
from sensing.recordings import Array

_CAUTIOUS, _ADAPTED = 0.5, 0.1  # shrinkage before and after the new batch has been seen


class SelfTraining(Learner):
    """LDA that takes in a new batch by degrees, the surest rows of each class first.

    Class-balanced self-training (Zou et al., 2018). Once a class has rows from both days, the
    drift is part of its scatter, and the discriminant learns to look past it. Nothing is assumed
    of the batch's mix of classes. X has shape (rows, features), and is scored as one batch.
    """

    def __init__(self, rounds: int = 10) -> None:
        self.rounds = rounds

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        self.rows_, self.labels_ = X, targets(y).argmax(axis=1)
        interleaved = np.arange(len(y)) % 5  # so that the usual distance is that within a day
        self.usual_ = Familiarity(quantile=0.75, margin=1).fit(X, y, interleaved)
        splits = inner_splits(y, groups)
        scores = np.vstack([Scatter.of(X[a], y[a]).discriminant(_ADAPTED)(X[b]) for a, b in splits])
        rows = held_out_rows(splits)
        self.factor_ = calibrate(scores, targets(y)[rows])[0]
        self.error_ = float(np.mean(scores.argmax(axis=1) != self.labels_[rows]))

    def has_drifted(self, X: Array) -> bool:
        """Whether there are rows enough to learn from, and most lie unusually far out."""
        distances = self.usual_.distances(X)
        enough = len(X) >= max(20, 3 * distances.shape[1])
        return enough and bool(np.median(distances.min(axis=1)) > 1)

    def _scores(self, X: Array) -> Array:
        scores = Scatter.of(self.rows_, self.labels_).discriminant(_CAUTIOUS)(X)
        for share in np.arange(1, self.rounds + 1) / self.rounds:
            guesses = scores.argmax(axis=1)
            second, best = np.sort(scores, axis=1)[:, -2:].T
            order = np.argsort(second - best)
            by_class = [order[guesses[order] == guess] for guess in np.unique(guesses)]
            sure = np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in by_class])
            both = Scatter.of(np.vstack([self.rows_, X[sure]]), np.r_[self.labels_, guesses[sure]])
            scores = both.discriminant(_ADAPTED)(X)
        return self.factor_ * scores
