"""Model files: safetensors, with the structure as JSON in the header. No pickle.

A file can only build the classes listed here, and runs none of their code while it loads. Their
names and their attributes' names are the format: to change one, raise FORMAT and convert older
files in `load_model`.
"""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from sensing import limits
from sensing.eeg.classical import Aligned, BandPower, ByWindow
from sensing.eeg.layout import ElectrodeLayout
from sensing.eeg.networks import Identity, Preference, Training
from sensing.eeg.odours import SVM, SpectralComponents
from sensing.enose.features import Dynamics, Pattern, Plateau, ReadyMade, Response
from sensing.enose.layout import SensorLayout
from sensing.errors import SensingError
from sensing.fusion.cnn import CNNFeatures
from sensing.fusion.elm import DELM, ELM, GEELM, KELM, Sigmoid
from sensing.fusion.features import LDAFeatures, PCAFeatures, Readings, Reduced, ScaledSpectrum
from sensing.labels import Target
from sensing.learning.drift import SelfTraining
from sensing.learning.familiarity import Familiarity
from sensing.learning.linear import LDA, PLS, Readout, Ridge, Scatter
from sensing.learning.method import Choice, Joined, Method, Windows
from sensing.learning.nonlinear import (
    Committee,
    DiscriminantKernel,
    Gaussian,
    Kernel,
    Perceptron,
    Trees,
)
from sensing.learning.predictor import Predictor
from sensing.model import Model
from sensing.recordings import Array
from sensing.scores import Score
from sensing.spectra.features import Pretreated
from sensing.spectra.layout import BandLayout

FORMAT = 1

_KEY = "smellkg"
_DAMAGE = (SafetensorError, AttributeError, KeyError, TypeError, ValueError, RecursionError)
_CLASSES: dict[str, type] = {
    one.__name__: one
    for one in (
        *(Model, Target, Score, SensorLayout, BandLayout),
        *(Predictor, Choice, Method, Joined, Windows, Familiarity, SelfTraining),
        *(ReadyMade, Pattern, Plateau, Response, Dynamics, Pretreated),
        *(LDA, PLS, Ridge, Readout, Scatter),
        *(Kernel, DiscriminantKernel, Gaussian, Trees, Perceptron, Committee),
        *(Readings, ScaledSpectrum, Reduced, PCAFeatures, LDAFeatures, CNNFeatures),
        *(ELM, KELM, DELM, GEELM, Sigmoid),
        *(ElectrodeLayout, BandPower, ByWindow, Aligned, SpectralComponents, SVM),
        *(Training, Preference, Identity),
    )
}


def save_model(model: Model, path: Path) -> None:
    """An earlier file of that name is replaced only by a complete one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "model")
        draft.write_bytes(_to_bytes(model, checksum=True))
        draft.replace(path)


def check_replaceable(path: Path) -> None:
    """Refuses a path that holds anything but a model: a slip must not cost a study its manifest."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if f'"__metadata__":{{"{_KEY}"'.encode() not in file.read(100):
                raise SensingError(f"{path}: exists and is not a model, so it is not replaced")


def model_version(model: Model) -> str:
    """A digest of all that the model holds."""
    return hashlib.sha256(_to_bytes(model, checksum=False)).hexdigest()[:16]


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise SensingError(f"{path}: there is no such model file")
    limits.check(path, path.stat().st_size / 1e6, limits.MODEL_MEGABYTES, "MB")
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["format"] <= FORMAT:
            return _from_parts(header, arrays)
    except _DAMAGE as error:
        raise SensingError(f"{path}: is not a model from `sense train`, or is damaged") from error
    raise SensingError(f"{path}: is in a newer format than this release reads; upgrade SmellKG")


def _from_parts(header: dict[str, Any], arrays: dict[str, Array]) -> Model:
    # The earliest files have no checksum.
    if "checksum" in header and header["checksum"] != _checksum(header["model"], arrays):
        raise ValueError("the checksum differs")
    if not isinstance(model := _decode(header["model"], arrays), Model):
        raise TypeError("it holds something else")
    return model


def _to_bytes(model: Model, checksum: bool) -> bytes:
    arrays: dict[str, Array] = {}
    header = {"format": FORMAT, "model": _encode(model, arrays)}
    if checksum:
        header["checksum"] = _checksum(header["model"], arrays)
    return safetensors.numpy.save(arrays, metadata={_KEY: json.dumps(header)})


def _checksum(structure: Any, arrays: dict[str, Array]) -> str:
    """A changed byte would otherwise change predictions unnoticed."""
    digest = hashlib.sha256(json.dumps(structure).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case Path():  # where checkpoints were kept is no part of the model
            return None
        case np.ndarray() if value.dtype.kind == "U":
            return {"strings": value.tolist()}
        case np.ndarray():
            arrays[name := str(len(arrays))] = np.array(value, order="C")
            return {"array": name}
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"pairs": [[key, _encode(item, arrays)] for key, item in value.items()]}
    if _CLASSES.get(type(value).__name__) is not type(value):
        raise TypeError(f"a model file cannot hold a {type(value).__name__}")
    state = {name: _encode(item, arrays) for name, item in vars(value).items()}
    return {"class": type(value).__name__, "state": state}


def _decode(value: Any, arrays: dict[str, Array]) -> Any:
    match value:
        case list():
            return [_decode(item, arrays) for item in value]
        case {"strings": strings}:
            # An array pads every string to the longest.
            if 4 * len(strings) * max(map(str.__len__, strings), default=0) > limits.CELLS:
                raise ValueError("too many long names")
            return np.array(strings, dtype=str)
        case {"array": name}:
            return arrays[name]
        case {"tuple": items}:
            return tuple(_decode(items, arrays))
        case {"pairs": pairs}:
            return {key: _decode(item, arrays) for key, item in pairs}
        case {"class": name, "state": dict(state)}:
            built: object = object.__new__(_CLASSES[name])
            vars(built).update({key: _decode(item, arrays) for key, item in state.items()})
            return built
    return value
