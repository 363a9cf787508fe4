"""Everything that is fitted to a study. It is scored, and saved, as a whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sensing.learning.base import Estimator, are_amounts
from sensing.learning.drift import SelfTraining
from sensing.learning.familiarity import Familiarity
from sensing.learning.method import Choice, Joined
from sensing.learning.sharing import shared_features
from sensing.recordings import Array


@dataclass(frozen=True)
class Verdict:
    """Scores are as from `Learner.scores`."""

    scores: Array
    by_method: dict[str, Array]
    unfamiliar: Array
    corrected: Array  # for drift


class Predictor(Estimator):
    """A choice of methods, a check of familiarity and, given `drift` features, drift correction.

    X is an object array of signals, of shape (rows, instruments).
    """

    def __init__(
        self, choice: Choice, fingerprints: list[Joined], drift: Joined | None = None
    ) -> None:
        self.choice = choice
        self.fingerprints = fingerprints
        self.drift = drift

    @shared_features()
    def fit(self, X: Array, y: Array, groups: Array) -> Self:
        self.choice_: Choice = self.choice.fresh().fit(X, y, groups)
        self.checks_: list[tuple[Joined, Familiarity]] = [
            (features, Familiarity().fit(features.fit_transform(X), y, groups))
            for features in map(Joined.fresh, self.fingerprints)
        ]
        self.drift_: tuple[Joined, SelfTraining] | None = None
        if self.drift is not None and not are_amounts(y):
            features = self.drift.fresh()
            follower = SelfTraining().fit(features.fit_transform(X), y, groups)
            # It takes the chosen methods' place, so it must be nearly as good without drift.
            if follower.error_ <= self.choice_.error_ + 0.05:
                self.drift_ = features, follower
        return self

    @shared_features()
    def judge(self, X: Array, batches: Array | None) -> Verdict:
        """Rows with the same value in `batches` are corrected for drift together; None for none."""
        by_method = self.choice_.scores_by_method(X)
        scores = self.choice_.combine(by_method)
        corrected = np.zeros(len(X), dtype=bool)
        if self.drift_ and batches is not None:
            features, follower = self.drift_[0].transform(X), self.drift_[1]
            for batch in np.unique(batches):
                rows = batches == batch
                if follower.has_drifted(features[rows]):
                    scores[rows], corrected[rows] = follower.scores(features[rows]), True
        distances = np.max([check.distances(f.transform(X)) for f, check in self.checks_], axis=0)
        unfamiliar = distances[np.arange(len(X)), scores.argmax(axis=1)] > 1
        return Verdict(scores, by_method, unfamiliar, corrected)
