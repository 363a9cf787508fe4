"""Pretrained models, by their name on the Hugging Face hub or their folder.

The hub is asked only for what its cache lacks. Our own models are taken at a fixed commit, and any
other as the cache has it, or else at its newest.
"""

import hashlib
import logging
from pathlib import Path

from detectors.errors import DetectorError
from detectors.pretrained import HUB_MODELS, HubModel

_ESSENTIAL = ("config.json", "model.safetensors")
_DOWNLOADED = ["*.json", "*.txt", "model.safetensors"]
_OURS = {model.name: model for model in HUB_MODELS}

log = logging.getLogger(__name__)


def locate(model: str, *files: str) -> Path:
    """The model's folder, with its weights and `files`."""
    folder = Path(model) if Path(model).is_dir() else cached(model, *files) or _download(model)
    for name in (*_ESSENTIAL, *files):
        if not (folder / name).exists():
            raise DetectorError(f"the model {model} has no {name}")
    return folder


def file(model: str, name: str) -> Path:
    return locate(model, name) / name


def revision(model: str) -> tuple[str, int, int]:
    """What changes when the model's weights do."""
    weights = file(model, "model.safetensors").resolve()
    return str(weights), weights.stat().st_size, weights.stat().st_mtime_ns


def digest(model: str) -> str:
    """A short name for its weights, the same on every machine. They are read only once."""
    from detectors.memory import recall

    def read(_: list[str]) -> list[bytes]:
        with file(model, "model.safetensors").open("rb") as weights:
            return [hashlib.file_digest(weights, "sha256").digest()]

    return recall("digest", [repr(revision(model))], read)[0].hex()[:12]


def download_all(*, optional: bool = False) -> None:
    """Whichever of our models the cache lacks."""
    for model in HUB_MODELS:
        if optional or not model.optional:
            locate(model.name, *model.files)


def cache_folder() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE  # unlike the client, it loads at once

    return Path(HF_HUB_CACHE)


def cached(model: str, *files: str) -> Path | None:
    """The model's folder in the cache, if that has its weights and `files`.

    The layout is that of https://huggingface.co/docs/huggingface_hub/guides/manage-cache.
    """
    repository = cache_folder() / f"models--{model.replace('/', '--')}"
    if model in _OURS:
        commit = _OURS[model].commit
    elif (main := repository / "refs" / "main").is_file():
        commit = main.read_text("ascii")
    else:
        return None
    folder = repository / "snapshots" / commit
    return folder if all((folder / name).exists() for name in (*_ESSENTIAL, *files)) else None


def _download(model: str) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import constants, model_info, snapshot_download

    ours = _OURS.get(model)
    commit = ours.commit if ours else None
    try:
        # The download itself would wait without end for a hub that does not answer.
        model_info(model, revision=commit, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        log.info("Downloading %s. This happens once.", _sized(ours) if ours else model)
        return Path(snapshot_download(model, revision=commit, allow_patterns=_DOWNLOADED))
    except (OSError, ValueError, HTTPError) as error:
        failure = f"could not be downloaded ({_cause(error)})"
        if not ours:
            advice = "Check its name and the connection."
            raise DetectorError(f"{model} is not a folder, and {failure}. {advice}") from error
        raise DetectorError(
            f"the model {_sized(ours)} is not here, and {failure}. "
            f"Run `smellkg models --fetch{' --all' if ours.optional else ''}` with a connection "
            f"to huggingface.co, or run it elsewhere and copy the result to {cache_folder()}."
        ) from error


def _sized(model: HubModel) -> str:
    return f"{model.name} ({model.megabytes:,} MB)"


def _cause(error: Exception) -> str:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled

    if isinstance(error, HFValidationError):
        return "no model can have this name"
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, HfHubHTTPError):
        return f"the hub answered {error.response.status_code} {error.response.reason_phrase}"
    return str(error).partition("\n")[0] or type(error).__name__
