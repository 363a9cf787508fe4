"""Smell frames, and how they are read from the tagger's scores for each word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from detectors.text.roles import ROLES, SMELL_WORD
from detectors.text.words import Span, Word

# The columns of the network's output. For each role: is the word inside a span, and does it begin
# one? Then two vectors: a word belongs to a smell word's frame if its query fits that word's key.
LINK_SIZE = 32
INSIDE = slice(0, len(ROLES))
BEGINS = slice(INSIDE.stop, INSIDE.stop + len(ROLES))
QUERY = slice(BEGINS.stop, BEGINS.stop + LINK_SIZE)
KEY = slice(QUERY.stop, QUERY.stop + LINK_SIZE)

ROLE_WEIGHT = 2.0  # in training, a missed word costs this many false ones
NEARNESS = 2.0  # how much a span's distance from a smell word counts against their fit
SHARED_WITHIN = 0.5  # a span belongs to every frame that fits it about as well as the best


@dataclass(frozen=True)
class Frame:
    """One smell: the character spans of each role, and the confidence in its smell word."""

    roles: dict[str, list[Span]]
    score: float = 1.0


def decode(sentence: list[Word], logits: NDArray[np.float32]) -> list[Frame]:
    """One frame for each smell word. `logits` has a row for each word of the sentence."""
    # Training favours finding a word over missing it, which a smell word does not need.
    certainty = logits[:, 0] - np.log(ROLE_WEIGHT)
    anchors = _runs(sentence, certainty, logits[:, BEGINS.start])
    if not anchors:
        return []
    keys = np.stack([logits[anchor, KEY].mean(axis=0) for anchor in anchors])
    roles = [{SMELL_WORD: [_span(sentence, anchor)]} for anchor in anchors]
    for column, role in enumerate(ROLES[1:], start=1):
        for run in _runs(sentence, logits[:, column], logits[:, BEGINS.start + column]):
            gaps = [max(run.start - a.stop + 1, a.start - run.stop + 1, 0) for a in anchors]
            fit = keys @ logits[run, QUERY].mean(axis=0) - NEARNESS * np.log1p(gaps)
            for frame in np.flatnonzero(fit > fit.max() - SHARED_WITHIN):
                roles[frame].setdefault(role, []).append(_span(sentence, run))
    scores = [1 / (1 + np.exp(-certainty[anchor].max())) for anchor in anchors]
    return [Frame(found, float(score)) for found, score in zip(roles, scores, strict=True)]


def _runs(
    sentence: list[Word], inside: NDArray[np.float32], begins: NDArray[np.float32]
) -> list[slice]:
    runs: list[slice] = []
    for index in np.flatnonzero(inside > 0).tolist():
        spaced = sentence[index - 1].end < sentence[index].start  # "l'odeur" is not two spans
        if runs and runs[-1].stop == index and not (spaced and begins[index] > 0):
            runs[-1] = slice(runs[-1].start, index + 1)
        else:
            runs.append(slice(index, index + 1))
    return runs


def _span(sentence: list[Word], run: slice) -> Span:
    return sentence[run.start].start, sentence[run.stop - 1].end
