"""YOLOv5 in torch. This is the one module that imports ultralytics."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file

from detectors import cache, hub, saved
from detectors.errors import DetectorError

# On import, ultralytics would look up hosts, write the user's settings, limit later processes to
# one thread, and patch Pillow and torch (the former to install packages).
_environment, _open, _save = dict(os.environ), Image.open, torch.save
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0")
os.environ.update(YOLO_CONFIG_DIR=str(cache.folder()))
try:
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel, load_checkpoint
    from ultralytics.utils.loss import v8DetectionLoss
finally:
    for _added in os.environ.keys() - _environment.keys():
        del os.environ[_added]
    os.environ.update(_environment)
    Image.open, torch.save = _open, _save

ARCHITECTURE = Path(__file__).with_name("yolov5-resnet18.yaml")
BACKBONE = "timm/resnet18.a1_in1k"
_STAGES = {"conv1": 0, "bn1": 1, "layer1": 4, "layer2": 5, "layer3": 6, "layer4": 7}
_FROZEN_STAGES = 5  # edges and textures need no training, and cost the most to train


class YoloNetwork(torch.nn.Module):
    """Pixels as bytes, (batch, height, width, 3), to (batch, centre and size + classes, cells)."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> Any:
        output = self.model(pixels.permute(0, 3, 1, 2) / 255)
        return output if self.training else output[0]


def _untrained(classes: int) -> YoloNetwork:
    architecture = msgspec.yaml.decode(ARCHITECTURE.read_bytes()) | {"nc": classes}
    return YoloNetwork(DetectionModel(architecture, verbose=False))


def start_training(
    classes: int, device: torch.device
) -> tuple[YoloNetwork, torch.nn.Module, Callable[..., Any]]:
    """A network with a pretrained backbone, that backbone, and YOLO's loss."""
    network = _untrained(classes)
    backbone = network.model.model[0].m
    pretrained = load_file(hub.file(BACKBONE, "model.safetensors"))
    named = ((*name.split(".", 1), value) for name, value in pretrained.items())
    backbone.load_state_dict(
        {f"{_STAGES[stage]}.{rest}": value for stage, rest, value in named if stage in _STAGES}
    )
    backbone[:_FROZEN_STAGES].requires_grad_(False)
    network.model.args = get_cfg()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    return network, backbone, v8DetectionLoss(network.model)


def load_trained(folder: Path, classes: int) -> YoloNetwork:
    network = _untrained(classes)
    saved.load_weights(folder, network)
    return network


def load_ultralytics(path: Path) -> tuple[YoloNetwork, list[str], int]:
    """A checkpoint that ultralytics wrote, its class names, and the size it was trained at."""
    try:
        model, _ = load_checkpoint(str(path.resolve()))
    except Exception as error:  # unpickling can raise anything
        raise DetectorError(f"{path}: ultralytics cannot load it ({error})") from error
    if model.task != "detect" or model.end2end:
        raise DetectorError(f"{path}: not a YOLO detector with an ordinary head")
    return YoloNetwork(model), list(model.names.values()), int(np.max(model.args["imgsz"]))
