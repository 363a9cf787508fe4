"""Names and scores boxes by the cells under them. A small detector finds better than it names."""

from collections.abc import Sequence

import numpy as np

from detectors.pictures.boxes import Detection, nested
from detectors.pictures.likeness import Likeness, Scores, sigmoid
from detectors.pictures.locator import Proposal
from detectors.pictures.patches import cells_inside, mean_inside

# What a name gains or loses, in points of likeness.
DETECTORS_NAME = 1.5
VAGUE_NAME = 3.5  # "fruit" fits an apple as well as "apple" does, and says less
RARE_NAME = 2.0

# The log-odds that a box is right, given that its concept is in the picture.
DETECTED, LOCATED = 4.5, 3.5  # times the square roots of the two networks' scores
SUPPORTED = 0.3
AMPLE_SUPPORT = 7  # more is no sign of a good box: a part of a thing has it too
BEST_OF_ITS_NAME = 1.2  # what is in the picture is somewhere
INTERCEPT = -5.4


def name_boxes(
    proposals: Sequence[Proposal], likeness: Likeness, grid: Scores, presence: Scores
) -> list[Detection]:
    """Each box under its best name and, with less than even odds, under that name's best rival."""
    if not proposals:
        return []
    inside = mean_inside(grid, [each.box for each in proposals])
    fit = _fit(proposals, likeness, inside, presence)
    first = fit.argmax(axis=1)
    second = np.where(likeness.kin[first], -np.inf, fit).argmax(axis=1)
    shares = np.exp(fit - fit.max(axis=1, keepdims=True)) / 2
    shares[np.arange(len(first)), first] = 1

    trust = np.sqrt([[each.detected, each.located] for each in proposals]) @ [DETECTED, LOCATED]
    odds = trust[:, None] + SUPPORTED * likeness.support(inside).clip(max=AMPLE_SUPPORT) + INTERCEPT
    promise = shares * sigmoid(odds)
    scores = presence * shares * sigmoid(odds + BEST_OF_ITS_NAME * (promise == promise.max(axis=0)))
    return _doubt_nested(
        [
            Detection(likeness.labels[name], float(scores[row, name]), each.box)
            for row, each in enumerate(proposals)
            for name in {first[row], second[row]}
        ]
    )


def explained_away(found: Sequence[Detection], likeness: Likeness, grid: Scores) -> Scores:
    """For each concept, how much surer a neighbour's box on its best cells is than any of its own.

    The flank of a large dog passes for a horse, but it lies inside the dog.
    """
    if not found:
        return np.zeros(len(likeness.labels), np.float32)
    names = [likeness.labels.index(each.label) for each in found]
    scores = np.array([[each.score] for each in found], np.float32)
    covered = cells_inside(np.array([each.box for each in found])).reshape(len(found), -1)
    claims = covered[:, likeness.best_cells(grid)] * (scores * likeness.neighbours[names])[:, None]
    own = (scores * likeness.kin[names]).max(axis=0)
    return np.asarray((claims.max(axis=0).mean(axis=0) - own).clip(0))


def _fit(
    proposals: Sequence[Proposal], likeness: Likeness, inside: Scores, presence: Scores
) -> Scores:
    """How well each name suits each box."""
    own = np.array([[each.label == label for label in likeness.labels] for each in proposals])
    narrower = likeness.kind_of & ~likeness.kind_of.T
    vague = (narrower.T * presence * likeness.usual).max(axis=1)  # a usual kind of it is seen
    prior = np.where(likeness.boxed, np.log(presence) - VAGUE_NAME * vague, -np.inf)
    prior -= RARE_NAME * ~likeness.usual
    return np.asarray(inside[:, : len(prior)] + prior + DETECTORS_NAME * own)


def _doubt_nested(found: list[Detection]) -> list[Detection]:
    """A box inside or around a better one of its name is more often a part of it, or a group."""
    labels, scores = np.array([each.label for each in found]), np.array([e.score for e in found])
    clashes = nested(np.array([each.box for each in found])) & (labels[:, None] == labels)
    beaten = (clashes & (scores > scores[:, None])).any(axis=1)
    return [
        Detection(each.label, each.score / 2, each.box) if lost else each
        for each, lost in zip(found, beaten, strict=True)
    ]
