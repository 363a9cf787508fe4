"""Finds boxes in a picture with YOLOv5."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from detectors import cache, runtime, saved
from detectors.pictures.boxes import Box, Detection, suppress

if TYPE_CHECKING:
    import torch

STRIDE = 32
PADDING = (114, 114, 114)
ZOOMS = (1, 0.5)  # trained on windows, the network knows a large thing best from afar
MIN_SCORE = 0.01
MAX_CANDIDATES = 600
MAX_OVERLAP = 0.5


@dataclass(frozen=True)
class DetectorSettings:
    classes: list[str]
    size: int  # the longer side that a picture is scaled to


class Yolo:
    """A folder saved by `train_detector`, or a .pt checkpoint of ultralytics."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or saved.SHIPPED / "detector"
        self.version = saved.digest(self.path)

    def detect(self, image: Image.Image) -> list[Detection]:
        """One box for each thing, best first, under its likeliest class."""
        cells = np.vstack([self._cells(image, self.settings.size * zoom) for zoom in ZOOMS])
        scores = cells[:, 4:].max(axis=1)
        best = np.argsort(-scores)[: min(MAX_CANDIDATES, int((scores >= MIN_SCORE).sum()))]
        boxes, scores = cells[best, :4], scores[best]
        labels = [self.settings.classes[index] for index in cells[best, 4:].argmax(axis=1)]
        return [
            Detection(labels[index], float(scores[index]), Box(*boxes[index].tolist()))
            for index in suppress(boxes, scores, MAX_OVERLAP)
        ]

    def _cells(self, image: Image.Image, size: float) -> NDArray[np.float64]:
        """A row for each cell of the network's grids: a box's edges, and each class's score."""
        width, height = (max(round(side * size / max(image.size)), 1) for side in image.size)
        border = (0, 0, -width % STRIDE, -height % STRIDE)
        pixels = ImageOps.expand(image.resize((width, height)), border, PADDING)
        cells = self.run(np.asarray(pixels)[None])[0].T
        centres, sizes = cells[:, :2] / (width, height), cells[:, 2:4] / (width, height)
        return np.hstack([centres - sizes / 2, centres + sizes / 2, cells[:, 4:]]).clip(0, 1)

    @cached_property
    def settings(self) -> DetectorSettings:
        if self.path.is_dir():
            return saved.read_settings(self.path, DetectorSettings)
        kept = cache.place("detector-settings", self.version)
        if not kept.exists():
            from detectors.pictures.yolo_network import load_ultralytics

            kept.write_text(json.dumps(load_ultralytics(self.path)[1:]))
        return DetectorSettings(*json.loads(kept.read_bytes()))

    @cached_property
    def run(self) -> runtime.Run:
        return runtime.load("detector", self.version, self.build)

    def build(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.pictures.yolo_network import load_trained, load_ultralytics

        if self.path.is_dir():
            network = load_trained(self.path, len(self.settings.classes))
        else:
            network = load_ultralytics(self.path)[0]
        network.model.model[-1].dynamic = True  # or the trace would fix the picture's shape
        pixels = np.asarray(Image.radial_gradient("L").convert("RGB"))[None]
        return network, (pixels[:, :192, :224].copy(),), (pixels,)
