"""What a picture shows, and where: SigLIP judges the whole, its tiles and YOLO's boxes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detectors import saved
from detectors.pictures.boxes import Box, Detection, nested
from detectors.pictures.siglip import SIGLIP, Siglip, Vectors

VERSION = 3  # raise it when the same picture would give other findings

WHOLE = Box(0, 0, 1, 1)
TILES = [Box(x, y, x + 0.4, y + 0.4) for y in (0, 0.3, 0.6) for x in (0, 0.3, 0.6)]
PROMPTS = ("a painting of {}.", "a photo of {}.", "{}")

# What pictures are full of and nobody searches for. A crop of one is evidence of nothing else.
BACKGROUND = [
    *("a person", "a face", "a hand", "a child", "a group of people", "a hat", "a dress"),
    *("drapery", "leaves", "a tree", "rocks", "clouds in the sky", "a building", "a table"),
    *("a book", "a plate", "a basket", "a ship", "a dark background", "a landscape", "a portrait"),
    *("a room", "a wall", "a picture frame", "a skull", "a knife", "a musical instrument"),
    *("grass", "the sea", "an angel", "silverware", "a candlestick", "a box", "a statue"),
    *("a necklace", "an ornament"),
]

# Evidence is in hundredths of a cosine. "A snuffbox" resembles any old painting, so a phrase loses
# what its likeness to the mean painting exceeds this by.
MEAN_PAINTING = saved.SHIPPED / "recogniser" / "mean-painting.npy"
USUAL_LIKENESS = 0.6
# What a concept loses for each point by which another name fits the region better. A tile may
# hold several usual things, but a box holds one, and a rare thing has to be the best explanation.
SHARED_RIVALRY, BOX_RIVALRY, RARE_RIVALRY = 0.3, 1.2, 3.0
WHOLE_RIVALRY = 0.3
RARITY = 2.5  # what a concept that art seldom shows loses besides

MIN_JUDGED_SCORE = 0.07
MOST_JUDGED = 5
MOST_JUDGED_ALIKE = 2
MARGIN = 0.1
OWN_NAME = 2.0  # how much better SigLIP's name must fit a box than the detector's
JUDGED_WEIGHT = 0.15  # of SigLIP's opinion of a box, beside the detector's
EVEN_ODDS = 0.15  # the detector's score at which a box is as often right as wrong


class Calibration(NamedTuple):
    """A logistic regression that all concepts share, so that it holds for new ones too."""

    slope: float
    intercept: float

    def log_odds(self, evidence: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.slope * evidence + self.intercept


CALIBRATION = Calibration(0.86, -3.49)  # recipes/calibrate_recogniser.py prints it


@dataclass(frozen=True)
class Sought:
    label: str
    depiction: str
    kin: set[str]  # broader and narrower labels, which are no rivals
    usual: bool  # art often shows it
    boxed: bool  # a thing, and no scene or gesture


@dataclass(frozen=True)
class Judgement:
    embedding: Vectors  # of the whole picture
    evidence: NDArray[np.float64]  # for each concept, in its best region
    boxes: dict[Detection, NDArray[np.float64]]  # each concept's evidence in the judged boxes


@dataclass(frozen=True)
class Recognition:
    detections: list[Detection]
    embedding: Vectors


class Recogniser:
    def __init__(self, encoder: Siglip, sought: Sequence[Sought]) -> None:
        self.encoder, self.labels = encoder, [each.label for each in sought]
        phrases = [*(each.depiction for each in sought), *BACKGROUND]
        vectors = encoder.embed_prompts([each.format(p) for each in PROMPTS for p in phrases])
        mean = vectors.reshape(len(PROMPTS), len(phrases), -1).mean(axis=0)
        mean /= np.linalg.norm(mean, axis=1, keepdims=True)
        self._phrases = 100 * (mean - mean.mean(axis=0))  # a sharp crop is more like every phrase
        self._handicaps = np.zeros(len(phrases))
        if encoder.model == SIGLIP:
            self._handicaps = (self._phrases @ np.load(MEAN_PAINTING) - USUAL_LIKENESS).clip(0)
        names = [*self.labels, *BACKGROUND]
        self._rivals = np.array([[n != s.label and n not in s.kin for n in names] for s in sought])
        self._usual = np.array([each.usual for each in sought])
        self._boxed = np.array([each.boxed for each in sought])

    def recognise(self, image: Image.Image, proposals: Sequence[Detection]) -> Recognition:
        """Every concept with the probability that it is shown, and then the boxes."""
        judgement = self.judge(image, proposals)
        presence = _sigmoid(CALIBRATION.log_odds(judgement.evidence))
        seen = [Detection(*each, None) for each in zip(self.labels, presence.tolist(), strict=True)]
        return Recognition(
            [*seen, *_doubt_nested(list(self._name(proposals, judgement, presence)))],
            judgement.embedding,
        )

    def judge(self, image: Image.Image, proposals: Sequence[Detection]) -> Judgement:
        judged = _worth_judging(proposals)
        crops = [each.box.widened(MARGIN) for each in judged if each.box]
        vectors = self.encoder.embed_regions(image, [*crops, *TILES, WHOLE])
        likeness = vectors @ self._phrases.T - self._handicaps
        own = likeness[:, : len(self.labels)]
        rivals = np.where(self._rivals, likeness[:, None], -np.inf).max(axis=2)
        in_box = np.arange(len(vectors))[:, None] < len(crops)
        rivalry = np.where(self._usual, np.where(in_box, BOX_RIVALRY, SHARED_RIVALRY), RARE_RIVALRY)
        evidence = own - rivalry * (rivals - own).clip(0) - RARITY * ~self._usual
        # A quarter of a large dog passes for a lion, but the whole picture knows better.
        evidence -= WHOLE_RIVALRY * (rivals - own)[-1].clip(0)
        return Judgement(
            vectors[-1], evidence.max(axis=0), dict(zip(judged, evidence, strict=False))
        )

    def _name(
        self, proposals: Sequence[Detection], judgement: Judgement, presence: NDArray[np.float64]
    ) -> Iterator[Detection]:
        """A small detector finds things better than it names them."""
        renamed: dict[int, int] = {}
        for each in proposals:
            name = proposed = self.labels.index(each.label)
            odds = _logit(each.score) - _logit(EVEN_ODDS)
            if each in judgement.boxes:
                evidence = np.where(self._boxed, judgement.boxes[each], -np.inf)
                if evidence.max() > evidence[proposed] + OWN_NAME:
                    name = int(evidence.argmax())
                renamed.setdefault(proposed, name)
                odds += JUDGED_WEIGHT * CALIBRATION.log_odds(evidence)[name]
            elif presence[proposed] < 0.5:  # then it is likely what the best box of its class is
                name = renamed.get(proposed, proposed)
            score = float(presence[name] * _sigmoid(np.array(odds)))
            yield Detection(self.labels[name], score, each.box)


def _worth_judging(proposals: Sequence[Detection]) -> list[Detection]:
    """The best boxes, but not a whole bowl of one fruit."""
    counts: Counter[str] = Counter()
    chosen = []
    for each in proposals:
        counts[each.label] += 1
        if each.score >= MIN_JUDGED_SCORE and counts[each.label] <= MOST_JUDGED_ALIKE:
            chosen.append(each)
    return chosen[:MOST_JUDGED]


def _doubt_nested(boxes: list[Detection]) -> Iterator[Detection]:
    """A box inside or around a better one of its name is more often a part of it, or a group."""
    edges = np.array([each.box for each in boxes])
    for each, row in zip(boxes, nested(edges), strict=True):
        others = (boxes[index] for index in np.flatnonzero(row))
        beaten = any(other.label == each.label and other.score > each.score for other in others)
        yield replace(each, score=each.score / 2) if beaten else each


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _logit(probability: float) -> float:
    return float(np.log(probability / (1.001 - probability)))
