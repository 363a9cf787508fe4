"""How much regions and patches look like each concept, and how much more like something else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from detectors import saved
from detectors.pictures.siglip import Siglip, Vectors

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

SCALE = 42  # brings a likeness to about hundredths of SigLIP's own cosine
# "A snuffbox" resembles any old painting, so a phrase loses what its likeness to the mean painting
# exceeds this by.
MEAN_PAINTING = saved.SHIPPED / "recogniser" / "mean-painting.npy"
USUAL_LIKENESS = 0.6
RIVALRY = 0.7  # what a concept loses for each point by which another name fits better
RARITY = 3.5  # what a concept that art seldom shows loses besides
BEST_CELLS = 8  # about as many as a small thing covers

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Sought:
    label: str
    depiction: str
    broader: set[str]
    usual: bool  # art often shows it
    boxed: bool  # a thing, and no scene or gesture


class Likeness:
    """Likenesses have a column for each concept, and then one for each kind of background."""

    def __init__(self, encoder: Siglip, sought: Sequence[Sought]) -> None:
        self.labels = [each.label for each in sought]
        self.usual = np.array([each.usual for each in sought])
        self.boxed = np.array([each.boxed for each in sought])
        phrases = [*(each.depiction for each in sought), *BACKGROUND]
        vectors = encoder.embed_prompts([each.format(p) for each in PROMPTS for p in phrases])
        means = _unit(vectors.reshape(len(PROMPTS), len(phrases), -1).mean(axis=0))
        self._phrases = SCALE * _unit(means - means.mean(axis=0))  # a sharp crop is like them all
        self._handicaps = np.zeros(len(phrases), np.float32)
        if encoder.is_default:
            self._handicaps = (self._phrases @ np.load(MEAN_PAINTING) - USUAL_LIKENESS).clip(0)
        self.kind_of = np.array(
            [[b.label in {a.label, *a.broader} for b in sought] for a in sought]
        )
        self.kin = self.kind_of | self.kind_of.T  # a rose is no rival of a flower
        alike = np.array([[bool(a.broader & b.broader) for b in sought] for a in sought])
        self.neighbours = alike & ~self.kin  # a dog and a horse
        self._rivals = np.pad(~self.kin, [(0, 0), (0, len(BACKGROUND))], constant_values=True)

    def of(self, vectors: Vectors) -> Scores:
        return np.tensordot(vectors, self._phrases.T, axes=1) - self._handicaps

    def support(self, likeness: Scores) -> Scores:
        """For each row and concept: the likeness, less the cost of a rival that fits better."""
        return self._less_rivals(likeness[:, None])

    def evidence(self, regions: Scores, grid: Scores) -> Scores:
        """For each concept: its support in its best region, plus that in its best cells."""
        cells = grid.reshape(-1, grid.shape[-1])
        in_cells = self._less_rivals(cells[self.best_cells(grid)]).mean(axis=0)
        return np.asarray(self.support(regions).max(axis=0) + in_cells - RARITY * ~self.usual)

    def best_cells(self, grid: Scores) -> NDArray[np.intp]:
        """The numbers of the cells most like each concept: (BEST_CELLS, concepts)."""
        cells = grid.reshape(-1, grid.shape[-1])[:, : len(self.labels)]
        return np.argpartition(-cells, BEST_CELLS, axis=0)[:BEST_CELLS]

    def _less_rivals(self, likeness: Scores) -> Scores:
        """From (rows, concepts or 1, phrases) to (rows, concepts)."""
        likeness = np.broadcast_to(likeness, (len(likeness), *self._rivals.shape))
        own = np.diagonal(likeness, axis1=1, axis2=2)
        rivals = np.where(self._rivals, likeness, -np.inf).max(axis=2)
        return np.asarray(own - RIVALRY * (rivals - own).clip(0))


def sigmoid(log_odds: Scores) -> Scores:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-50, 50))))


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
