"""What can be said without a recording, and whether a model adds to it."""

from typing import Any

import numpy as np

from sensing.learning.base import are_amounts
from sensing.recordings import Array


def constant(y: Array) -> tuple[str, Any]:
    """The name and the answer of the best guess that looks at no recording."""
    if are_amounts(y):
        return "mean", y.mean()
    classes, counts = np.unique(y, return_counts=True)
    return "majority", classes[counts.argmax()]


def by_stimulus(y: Array, stimuli: Array, shown: Array) -> Array:
    """For each stimulus `shown`, the usual answer to it among the training rows."""
    usual = {one: constant(y[stimuli == one])[1] for one in np.unique(stimuli)}
    otherwise = constant(y)[1]
    return np.array([usual.get(one, otherwise) for one in shown])


def with_stimulus(scores: Array, y: Array, stimuli: Array, shown: Array) -> Array:
    """The answers of a model that saw no stimulus, once it is told which was `shown`.

    By Bayes' rule, the answers to that stimulus take the place of all answers as its prior.
    `scores` are as from `Learner.scores`.
    """
    if are_amounts(y):
        return np.asarray(by_stimulus(y, stimuli, shown) + scores[:, 0] - y.mean())
    classes = np.unique(y)
    members = y[:, None] == classes
    prior = members.mean(axis=0)
    counts = np.array([members[stimuli == one].sum(axis=0) for one in shown])
    return np.asarray(classes[(scores + np.log(counts / prior + 1)).argmax(axis=1)])
