"""Pretrained models, by their name on the Hugging Face hub or their folder."""

from pathlib import Path

from detectors.errors import DetectorError

_FILES = ["*.json", "*.txt", "model.safetensors"]


def locate(model: str, *files: str) -> Path:
    """The model's folder, with its weights and `files`. The hub is asked only if need be."""
    needed = ("config.json", "model.safetensors", *files)
    folder = Path(model) if Path(model).is_dir() else _download(model, needed)
    for name in needed:
        if not (folder / name).exists():
            raise DetectorError(f"the model {model} has no {name}")
    return folder


def _download(model: str, needed: tuple[str, ...]) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(model, name) for name in needed]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(model, allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise DetectorError(
            f"{model} is not a folder, and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check its name and the connection."
        ) from error


def file(model: str, name: str) -> Path:
    return locate(model, name) / name


def revision(model: str) -> tuple[str, int, int]:
    """What changes when the model's weights do."""
    weights = file(model, "model.safetensors").resolve()
    return str(weights), weights.stat().st_size, weights.stat().st_mtime_ns
