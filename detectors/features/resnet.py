"""Pictures as vectors, by a ResNet pretrained on ImageNet."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detectors import hub, runtime

if TYPE_CHECKING:
    import torch

RESNET = "timm/resnet50.a1_in1k"
SIDE = 224


class ResNet:
    def embed(self, images: Sequence[Image.Image]) -> NDArray[np.float32]:
        """(images, 2048): the pooled features of each whole picture."""
        return self._run(_pixels(images))

    @cached_property
    def _run(self) -> runtime.Run:
        return runtime.load("resnet", hub.revision(RESNET), _build)


def _pixels(images: Sequence[Image.Image]) -> NDArray[np.uint8]:
    return np.stack([np.asarray(image.resize((SIDE, SIDE))) for image in images])


def _build() -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
    from detectors.features.networks import ResNetNetwork

    fractal = Image.effect_mandelbrot((SIDE, SIDE), (-2, -1.5, 1, 1.5), 100).convert("RGB")
    pixels = _pixels([fractal.rotate(angle) for angle in (0, 90, 180)])
    return ResNetNetwork(hub.locate(RESNET)), (pixels[:2],), (pixels,)
