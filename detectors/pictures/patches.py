"""One grid of vectors over a picture, pieced together from SigLIP's patches in its regions."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from detectors.pictures.boxes import Box

WHOLE = Box(0, 0, 1, 1)
TILES = [Box(x, y, x + 0.4, y + 0.4) for y in (0, 0.3, 0.6) for x in (0, 0.3, 0.6)]
VIEWS = [WHOLE, *TILES]
SIDE = 35  # cells, each as large as one of a tile's 14 by 14 patches
WHOLE_SHARE = 0.3  # the whole picture is blurred, but knows what a tile's fragment belongs to
REACH = 0.09  # from the middle of a window to its edges

Grid = NDArray[np.float32]


def stitch(patches: Grid) -> Grid:
    """The patches of `VIEWS`, (views, rows, columns, channels), as (SIDE, SIDE, channels)."""
    whole, _ = _spread(patches[:1], [WHOLE])
    tiles, counts = _spread(patches[1:], TILES)
    return np.asarray(WHOLE_SHARE * whole + (1 - WHOLE_SHARE) * tiles / counts)


def cells_inside(boxes: ArrayLike) -> Grid:
    """The share of each cell that each box covers: (boxes, SIDE, SIDE)."""
    left, top, right, bottom = np.reshape(boxes, (-1, 4)).T
    return _cover(top, bottom)[:, :, None] * _cover(left, right)[:, None]


def mean_inside(grid: Grid, boxes: ArrayLike) -> Grid:
    """The mean of the cells under each box: (boxes, channels)."""
    weights = cells_inside(boxes)
    return np.tensordot(weights / (weights.sum(axis=(1, 2), keepdims=True) + 1e-9), grid)


def best_place(scores: Grid) -> Box:
    """A window on the block of two by two cells that scores highest."""
    blocks = sliding_window_view(scores, (2, 2)).sum(axis=(2, 3))
    y, x = (np.array(np.unravel_index(blocks.argmax(), blocks.shape)) + 1) / SIDE
    return Box(*np.clip([x - REACH, y - REACH, x + REACH, y + REACH], 0, 1).tolist())


def _spread(patches: Grid, regions: Sequence[Box]) -> tuple[Grid, Grid]:
    """For each cell, the sum of the patches over it, and their number."""
    total = np.zeros((SIDE, SIDE, patches.shape[-1]), np.float32)
    counts = np.zeros((SIDE, SIDE, 1), np.float32)
    for each, box in zip(patches, regions, strict=True):
        xs = np.linspace(box.left, box.right, len(each) + 1)
        ys = np.linspace(box.top, box.bottom, len(each) + 1)
        across, down = _cover(xs[:-1], xs[1:]).T, _cover(ys[:-1], ys[1:]).T
        rows, columns = np.flatnonzero(down.any(axis=1)), np.flatnonzero(across.any(axis=1))
        under = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        total[under] += np.tensordot(down[rows], across[columns] @ each, axes=1)
        counts[..., 0] += np.outer(down.sum(axis=1), across.sum(axis=1))
    return total, counts


def _cover(starts: NDArray[np.float64], ends: NDArray[np.float64]) -> Grid:
    """The share of each row or column of cells that each interval covers."""
    cells = np.arange(SIDE)
    shared = np.minimum(ends[:, None] * SIDE, cells + 1) - np.maximum(starts[:, None] * SIDE, cells)
    return np.asarray(shared.clip(0), np.float32)
