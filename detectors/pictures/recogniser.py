"""What a picture shows, and where: SigLIP judges the whole, its tiles and a few close-ups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from detectors.pictures.boxes import Box, Detection, overlaps
from detectors.pictures.likeness import Likeness, Scores, Sought, sigmoid
from detectors.pictures.locator import Locator, Proposal, merge
from detectors.pictures.naming import explained_away, name_boxes
from detectors.pictures.patches import VIEWS, best_place, mean_inside, stitch
from detectors.pictures.siglip import Siglip, Vectors

VERSION = 4  # raise it when the same picture would give other findings

MOST_CLOSE_UPS = 3
DOUBTFUL = (0.15, 0.9)  # a concept whose probability lies between these gets a close-up
MARGIN = 0.15
PLAIN_LIKENESS = 6  # a box that holds a thing is about this like its name
MIN_PROMISE = 0.15
SAME_CLOSE_UP = 0.4
EXPLAINED_AWAY = 12  # the evidence that a concept loses if it is wholly so


class Calibration(NamedTuple):
    """A logistic regression that all concepts share, so that it holds for new ones too."""

    slope: float
    intercept: float

    def probability(self, evidence: Scores) -> Scores:
        return sigmoid(self.slope * evidence + self.intercept)


CALIBRATION = Calibration(0.4, -5.43)  # recipes/calibrate_recogniser.py prints it


@dataclass(frozen=True)
class Judgement:
    embedding: Vectors  # of the whole picture
    evidence: Scores  # for each concept
    grid: Scores  # each cell's likenesses
    proposals: list[Proposal]


@dataclass(frozen=True)
class Recognition:
    detections: list[Detection]
    embedding: Vectors


class Recogniser:
    def __init__(self, encoder: Siglip, sought: Sequence[Sought]) -> None:
        self.encoder, self._likeness = encoder, Likeness(encoder, sought)
        self.labels = self._likeness.labels
        self._locator = Locator() if encoder.is_default else None

    def recognise(self, image: Image.Image, detections: Sequence[Detection]) -> Recognition:
        """Every concept with the probability that it is shown, and then the boxes."""
        judgement = self.judge(image, detections)
        presence = CALIBRATION.probability(judgement.evidence)
        seen = [Detection(*each, None) for each in zip(self.labels, presence.tolist(), strict=True)]
        boxes = name_boxes(judgement.proposals, self._likeness, judgement.grid, presence)
        return Recognition([*seen, *boxes], judgement.embedding)

    def judge(self, image: Image.Image, detections: Sequence[Detection]) -> Judgement:
        vectors, patches = self.encoder.embed_with_patches(image, VIEWS)
        cells = stitch(patches)
        proposals = merge(detections, self._locator.locate(cells) if self._locator else [])
        regions, grid = self._likeness.of(vectors), self._likeness.of(cells)
        first_look = CALIBRATION.probability(self._likeness.evidence(regions, grid))
        if close_ups := self._close_ups(first_look, grid, proposals):
            closer = self._likeness.of(self.encoder.embed_regions(image, close_ups))
            regions = np.vstack([regions, closer])
        evidence = self._likeness.evidence(regions, grid)
        boxes = name_boxes(proposals, self._likeness, grid, CALIBRATION.probability(evidence))
        evidence -= EXPLAINED_AWAY * explained_away(boxes, self._likeness, grid)
        return Judgement(vectors[0], evidence, grid, proposals)

    def _close_ups(self, presence: Scores, grid: Scores, proposals: list[Proposal]) -> list[Box]:
        """Where the most doubtful concepts would be: their likeliest box, or their best cells."""
        doubtful = np.flatnonzero((presence > DOUBTFUL[0]) & (presence < DOUBTFUL[1]))
        inside = mean_inside(grid, [each.box for each in proposals])
        trust = np.array([each.detected + each.located for each in proposals]) ** 0.25
        chosen: list[Box] = []
        for concept in sorted(doubtful, key=lambda each: abs(presence[each] - 0.5)):
            promise = trust * sigmoid(inside[:, concept] - PLAIN_LIKENESS)
            if promise.max(initial=0) > MIN_PROMISE:
                place = proposals[promise.argmax()].box.widened(MARGIN)
            else:
                place = best_place(grid[..., concept])
            if overlaps(place, chosen).max(initial=0) < SAME_CLOSE_UP:
                chosen.append(place)
        return chosen[:MOST_CLOSE_UPS]
