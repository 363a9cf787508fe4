"""A trained model's folder: its settings in model.json, its weights in weights.safetensors."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from detectors.errors import DetectorError

if TYPE_CHECKING:
    import torch

FORMAT = 1
SHIPPED = Path(__file__).parent / "weights"
SETTINGS = "model.json"
WEIGHTS = "weights.safetensors"

Settings = TypeVar("Settings")


class _Header(msgspec.Struct):
    format: int


def write_settings(folder: Path, settings: object) -> None:
    encoded = msgspec.json.encode({"format": FORMAT} | msgspec.to_builtins(settings))
    (folder / SETTINGS).write_bytes(msgspec.json.format(encoded) + b"\n")


def read_settings(folder: Path, shape: type[Settings]) -> Settings:
    path = folder / SETTINGS
    try:
        if msgspec.json.decode(path.read_bytes(), type=_Header).format > FORMAT:
            raise DetectorError(f"{folder} was saved by a newer SmellKG; upgrade to use it")
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except msgspec.DecodeError as error:
        raise DetectorError(f"{path} does not describe this kind of model: {error}") from error


def load_weights(folder: Path, network: "torch.nn.Module") -> None:
    """Those that training leaves as they are need not have been saved."""
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    path = folder / WEIGHTS
    frozen = {name for name, weight in network.named_parameters() if not weight.requires_grad}
    try:
        missing, unexpected = network.load_state_dict(load_file(path), strict=False)
    except SafetensorError as error:
        raise DetectorError(f"{path} is damaged: {error}") from error
    except RuntimeError as error:
        raise DetectorError(f"{path} has other shapes than its {SETTINGS} describes") from error
    if unexpected or not frozen.issuperset(missing):
        raise DetectorError(f"{path} has other layers than its {SETTINGS} describes")


def digest(model: Path) -> str:
    """A short name for exactly this model, which is a folder or a single file."""
    files = [model / SETTINGS, model / WEIGHTS] if model.is_dir() else [model]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
