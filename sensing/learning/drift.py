"""Following sensors that have drifted, without labels from the new day."""

import numpy as np

from sensing.learning.base import Learner, calibrate, positive, targets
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
        # A feature that has left its range altogether, as a failed sensor's do, counts for little.
        beyond = np.abs(X - np.clip(X, self.rows_.min(axis=0), self.rows_.max(axis=0)))
        trust = 1 / np.hypot(1, 3 * np.median(beyond, axis=0))
        known, X = self.rows_ * trust, X * trust
        scores = self._first_guess(known, X)
        for share in np.arange(1, self.rounds + 1) / self.rounds:
            guesses = scores.argmax(axis=1)
            second, best = np.sort(scores, axis=1)[:, -2:].T
            order = np.argsort(second - best)
            by_class = [order[guesses[order] == guess] for guess in np.unique(guesses)]
            sure = np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in by_class])
            both = Scatter.of(np.vstack([known, X[sure]]), np.r_[self.labels_, guesses[sure]])
            scores = both.discriminant(_ADAPTED)(X)
        return self.factor_ * scores

    def _first_guess(self, known: Array, X: Array) -> Array:
        """Scores after removing the offset that all classes share, which is found by EM.

        In a batch of one class an offset cannot be told from the class, so it is removed only as
        far as the batch is as varied as the training rows.
        """
        scatter = Scatter.of(known, self.labels_)
        discriminant = scatter.discriminant(_CAUTIOUS)
        contrasts = discriminant.weights - discriminant.weights.mean(axis=1, keepdims=True)
        spread, usual = ((rows @ contrasts).var(axis=0).sum() for rows in (X, known))
        variety = min(1.0, float(spread / positive(usual)))
        expected = scatter.means.mean(axis=0)
        for _ in range(self.rounds):
            scores = discriminant(X - variety * (X.mean(axis=0) - expected))
            expected = np.exp(self.normalise(scores)).mean(axis=0) @ scatter.means
        return scores
