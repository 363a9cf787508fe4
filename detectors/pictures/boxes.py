"""The one box type, and overlap between boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Box(NamedTuple):
    """Edges as fractions of the picture's width and height, so that they fit it at any size."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_pixels(cls, xywh: Sequence[float], width: int, height: int) -> "Box":
        x, y, w, h = xywh
        return cls(x / width, y / height, (x + w) / width, (y + h) / height)

    def widened(self, share: float) -> "Box":
        """With a margin of this share of its longer side all round, as far as the picture goes."""
        margin = share * max(self.right - self.left, self.bottom - self.top)
        return Box(*np.clip(np.add(self, [-margin, -margin, margin, margin]), 0, 1).tolist())

    def in_pixels(self, width: int, height: int) -> tuple[int, int, int, int]:
        """[x, y, width, height]: inside the picture, and at least one pixel."""
        x = min(max(round(self.left * width), 0), width - 1)
        y = min(max(round(self.top * height), 0), height - 1)
        right = min(round(self.right * width), width)
        bottom = min(round(self.bottom * height), height)
        return x, y, max(right - x, 1), max(bottom - y, 1)


@dataclass(frozen=True)
class Detection:
    """Something seen in a picture. Without a box, it was seen but not located."""

    label: str
    score: float
    box: Box | None


def intersections(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """The area that each of `first` shares with each of `second`."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(sides.clip(0).prod(axis=-1))


def areas(boxes: ArrayLike) -> NDArray[np.float64]:
    edges = np.reshape(boxes, (-1, 4))
    return np.asarray((edges[:, 2:] - edges[:, :2]).prod(axis=1))


def overlaps(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union of each of `first` with each of `second`."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-12)


def nested(boxes: ArrayLike) -> NDArray[np.bool_]:
    """For each pair of boxes, whether most of the smaller lies inside the larger."""
    sizes = areas(boxes)
    return np.asarray(intersections(boxes, boxes) > 0.7 * np.minimum.outer(sizes, sizes))


def suppress(boxes: ArrayLike, scores: ArrayLike, overlap: float) -> list[int]:
    """Indexes of the boxes, best first, without those that a better one overlaps."""
    clashes = overlaps(boxes, boxes) > overlap
    kept: list[int] = []
    for index in np.argsort(scores)[::-1].tolist():
        if not clashes[index, kept].any():
            kept.append(index)
    return kept
