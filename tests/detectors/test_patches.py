import numpy as np

from detectors.pictures.boxes import Box
from detectors.pictures.patches import SIDE, VIEWS, mean_inside, stitch


def centres(box, count):
    """Each patch holds its own place in the picture."""
    steps = (np.arange(count) + 0.5) / count
    xs, ys = box.left + steps * (box.right - box.left), box.top + steps * (box.bottom - box.top)
    return np.dstack(np.meshgrid(xs, ys)).astype(np.float32)


def test_patches_of_any_model_land_where_they_were_in_the_picture():
    for count in (14, 24):
        grid = stitch(np.stack([centres(view, count) for view in VIEWS]))
        assert np.abs(grid - centres(Box(0, 0, 1, 1), SIDE)).max() < 0.6 / SIDE
        assert np.allclose(mean_inside(grid, [Box(0.1, 0.5, 0.3, 0.9)]), [0.2, 0.7], atol=0.01)
