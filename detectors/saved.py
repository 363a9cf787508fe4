"""A trained model's folder: its settings in model.json, its weights in weights.safetensors."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec

from detectors.errors import DetectorError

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


def digest(model: Path) -> str:
    """A short name for exactly this model, which is a folder or a single file."""
    files = [model / SETTINGS, model / WEIGHTS] if model.is_dir() else [model]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
