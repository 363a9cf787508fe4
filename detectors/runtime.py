"""Runs a torch network: on a GPU in torch at half precision, and otherwise in OpenVINO.

The OpenVINO copy is compiled on first use, checked against torch and cached, so that later runs
never import torch. A network may ask for 8 bits, which it gets on an x86 CPU with AVX2.
"""

import logging
import os
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from detectors import cache
from detectors.errors import DetectorError
from detectors.quantising import in_eight_bits

if TYPE_CHECKING:
    import torch

Inputs = tuple[NDArray[Any], ...]
Run = Callable[..., NDArray[np.float32]]
# A network with one output, and two sets of inputs of different shapes: to trace, and to check.
Build = Callable[[], tuple["torch.nn.Module", Inputs, Inputs]]

EXPORT_VERSION = 2  # raise it when a network's definition changes
TOLERANCE = 0.05  # of the output's norm; bfloat16 stays well below it
EIGHT_BIT_TOLERANCE = 0.2
UNUSED_SECONDS = 90 * 24 * 3600  # then a copy makes way for a new one of its name
MOST_STREAMS = 8  # each holds its own buffers; with more cores, a stream gets several
FAST, EXACT = "PERFORMANCE", "ACCURACY"  # OpenVINO's modes: bfloat16 if the CPU has it, or never

log = logging.getLogger(__name__)
_building = threading.Lock()  # loading and tracing a network change what all of torch shares


def load(
    name: str, identity: object, build: Build, *, eight_bits: bool = False, streams: bool = False
) -> Run:
    """A function from the network's inputs to its output, safe to call from several threads.

    With `streams`, the cores work on separate calls: one call is slower, and `run_all` is faster.
    """
    if has_gpu():
        with _building:
            return in_torch(_quietly(build)[0], "cuda")
    cpu = _openvino().Core().get_property("CPU", "FULL_DEVICE_NAME")  # machines may share a cache
    place = cache.place(name, EXPORT_VERSION, identity, eight_bits, version("openvino"), cpu)
    with FileLock(place.with_suffix(".lock")):
        for mode in (FAST, EXACT):
            with suppress(FileNotFoundError, RuntimeError):  # OpenVINO refuses another CPU's copy
                return _imported(place, mode, streams)
        with _building:
            log.info("Optimising the %s for this machine. This happens once.", name)
            _delete_unused(name)
            return _imported(place, _export(build, eight_bits, place), streams)


def run_all(run: Run, batches: Iterable[Inputs]) -> Iterator[NDArray[np.float32]]:
    """Each batch's output, in order."""
    with ThreadPoolExecutor(1 if has_gpu() else MOST_STREAMS) as pool:
        yield from pool.map(lambda inputs: run(*inputs), batches)


@lru_cache
def has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):  # spares a machine without one the import of torch
        return False
    import torch

    return torch.cuda.is_available()


def in_torch(network: "torch.nn.Module", device: str = "cpu") -> Run:
    import torch

    network.eval().to(device)

    def run(*inputs: NDArray[Any]) -> NDArray[np.float32]:
        with torch.inference_mode(), torch.autocast(device, torch.half, enabled=device == "cuda"):
            output = network(*(torch.tensor(array, device=device) for array in inputs))
        return np.asarray(output.float().cpu().numpy())

    return run


def _quietly(build: Build) -> tuple["torch.nn.Module", Inputs, Inputs]:
    """Without transformers' bar for loading weights, but still with the bars for downloads."""
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers.utils.logging import disable_progress_bar

    with warnings.catch_warnings(action="ignore"):
        disable_progress_bar()
        enable_progress_bars()
    return build()


def _openvino() -> ModuleType:
    # OpenVINO reports its own import over the network, unless it finds this module missing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino  # type: ignore[no-any-return]


@dataclass(frozen=True)
class _InOpenVino:
    compiled: Any
    weights: Any = None  # which the compiled model reads in place, so they must outlive it

    def __call__(self, *inputs: NDArray[Any]) -> NDArray[np.float32]:
        if len(inputs[0]) > 1 and self.compiled.input(0).partial_shape.is_static:
            rows = zip(*(array[:, None] for array in inputs), strict=True)
            return np.concatenate([self(*row) for row in rows])
        request = self.compiled.create_infer_request()
        request.start_async(inputs)  # unlike `infer`, this waits for whichever stream is free
        request.wait()
        return np.array(request.get_output_tensor().data, np.float32)


def _imported(place: Path, mode: str, streams: bool) -> Run:
    openvino, options = _openvino(), {"EXECUTION_MODE_HINT": mode}
    mapped = openvino.Tensor(np.memmap(_blob(place, mode), mode="c"), shared_memory=True)
    with suppress(PermissionError):
        os.utime(_blob(place, mode))  # marks it as used
    if streams:
        _, cores = openvino.Core().get_property("CPU", "RANGE_FOR_STREAMS")
        options["NUM_STREAMS"] = str(min(cores, MOST_STREAMS))
    return _InOpenVino(openvino.Core().import_model(mapped, "CPU", options), mapped)


def _export(build: Build, eight_bits: bool, place: Path) -> str:
    """Returns the mode to import it in, which the file itself does not hold."""
    with TemporaryDirectory(dir=place.parent, ignore_cleanup_errors=True) as scratch:
        compiled, mode = _compiled(build, eight_bits, Path(scratch))
        with (unfinished := Path(scratch, "network.blob")).open("wb") as file:
            file.write(compiled.export_model().getbuffer())
            os.fsync(file.fileno())
        unfinished.replace(_blob(place, mode))
    return mode


def _delete_unused(name: str) -> None:
    """Such as the copies that an earlier release made."""
    for blob in cache.folder().glob(f"{name}-*.blob"):
        with suppress(OSError):
            if blob.stat().st_mtime < time.time() - UNUSED_SECONDS:
                blob.unlink()


def _blob(place: Path, mode: str) -> Path:
    return place.with_suffix(f".{mode.lower()}.blob")


def _compiled(build: Build, eight_bits: bool, scratch: Path) -> tuple[Any, str]:
    """The fastest form of the network that agrees with torch."""
    import torch

    openvino = _openvino()
    network, traced, checked = _quietly(build)
    expected = in_torch(network)(*checked)
    shapes = [
        [size if size == other else -1 for size, other in zip(a.shape, b.shape, strict=True)]
        for a, b in zip(traced, checked, strict=True)
    ]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        example = tuple(torch.tensor(array) for array in traced)
        model = openvino.convert_model(network, example_input=example, input=shapes)

    def forms() -> Iterator[tuple[Any, str, float]]:
        if eight_bits and _cpu_has("avx2"):
            vnni = _cpu_has("avx512_vnni") or _cpu_has("avx_vnni")
            rounded = in_eight_bits(openvino, model, traced, vnni)
            if not vnni and not any(-1 in shape[1:] for shape in shapes):
                # With nothing left to vary, OpenVINO needs no copies around the convolutions.
                rounded.reshape({n: [1, *shape[1:]] for n, shape in enumerate(shapes)})
            yield rounded, FAST, EIGHT_BIT_TOLERANCE
        openvino.save_model(model, halved := scratch / "network.xml")  # stores weights in 16 bits
        yield halved, FAST, TOLERANCE
        yield halved, EXACT, TOLERANCE

    for form, mode, tolerance in forms():
        compiled = openvino.compile_model(form, "CPU", {"EXECUTION_MODE_HINT": mode})
        difference = _InOpenVino(compiled)(*checked) - expected
        if np.linalg.norm(difference) < tolerance * np.linalg.norm(expected):
            return compiled, mode
    raise DetectorError("this network gives other results in OpenVINO than in torch")


def _cpu_has(instructions: str) -> bool:
    import torch

    return bool(torch.cpu.get_capabilities().get(instructions))
