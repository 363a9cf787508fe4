"""Proposes boxes around things of any kind, from the patches that SigLIP has already embedded.

YOLO sees finer detail and parts a heap of fruit better. This knows painted and large things better.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from detectors import runtime, saved
from detectors.pictures.boxes import Box, Detection, overlaps, suppress
from detectors.pictures.likeness import sigmoid
from detectors.pictures.patches import SIDE, Grid

if TYPE_CHECKING:
    import torch

FOLDER = saved.SHIPPED / "recogniser"
MIN_SCORE = 0.02
MAX_CELLS = 500
MAX_BOXES = 60
SAME_THING = 0.5  # the overlap above which two boxes are of one thing


@dataclass(frozen=True)
class Proposal:
    """A box, and how sure the detector and the locator are of it: 0 if one missed it."""

    box: Box
    label: str | None = None  # the detector's
    detected: float = 0
    located: float = 0


class Locator:
    def locate(self, grid: Grid) -> list[Proposal]:
        """Best first. Each box is the mean of those that its cells vote for."""
        cells = self._run(grid[None])[0]
        boxes, scores = cells[:, :4].clip(0, 1), sigmoid(cells[:, 4])
        best = np.argsort(-scores)[: min(MAX_CELLS, int((scores >= MIN_SCORE).sum()))]
        boxes, scores = boxes[best], scores[best]
        kept = suppress(boxes, scores, SAME_THING)[:MAX_BOXES]
        votes = (overlaps(boxes[kept], boxes) > SAME_THING) * scores**2
        means = votes @ boxes / votes.sum(axis=1, keepdims=True)
        return [
            Proposal(Box(*edges), located=score)
            for edges, score in zip(means.tolist(), scores[kept].tolist(), strict=True)
        ]

    @cached_property
    def _run(self) -> runtime.Run:
        return runtime.load("locator", saved.digest(FOLDER / saved.WEIGHTS), _build)


def merge(detections: Sequence[Detection], located: Sequence[Proposal]) -> list[Proposal]:
    """One proposal for each thing. A box that both found lies nearer to the surer one's."""
    merged, others = [], list(located)
    for each in detections:
        assert each.box
        shared = overlaps(each.box, [other.box for other in others])[0]
        agreed = shared.max(initial=0) > SAME_THING
        twin = others.pop(shared.argmax()) if agreed else Proposal(each.box)
        edges = np.average([each.box, twin.box], axis=0, weights=[each.score, twin.located])
        merged.append(Proposal(Box(*edges.tolist()), each.label, each.score, twin.located))
    return merged + others


def _build() -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
    from detectors.pictures.locator_network import CHANNELS, LocatorNetwork

    network = LocatorNetwork()
    saved.load_weights(FOLDER, network)
    grids = np.random.default_rng(0).normal(0, 0.02, (2, SIDE, SIDE, CHANNELS)).astype(np.float32)
    return network, (grids[:1],), (grids[1:],)
