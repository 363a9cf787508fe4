"""Pretrained models, by their name on the Hugging Face hub or their folder."""

from pathlib import Path

from detectors.errors import DetectorError

_NEEDED = ["*.json", "*.txt", "model.safetensors"]


def locate(model: str) -> Path:
    """The model's folder. The hub is asked only for a model that is not on this machine yet."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, "model.safetensors")
        if isinstance(cached, str):
            return Path(cached).parent
        # The weights come last, so that their presence shows the download to be whole.
        for pattern in _NEEDED:
            folder = Path(snapshot_download(model, allow_patterns=pattern))
    except (OSError, ValueError) as error:
        raise DetectorError(
            f"{model} is not a folder, and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check its name and the connection."
        ) from error
    if not (folder / "model.safetensors").exists():
        raise DetectorError(f"{model} has no model.safetensors; other formats are not read")
    return folder


def revision(model: str) -> tuple[str, int, int]:
    """What changes when the model's weights do."""
    weights = (locate(model) / "model.safetensors").resolve()
    return str(weights), weights.stat().st_size, weights.stat().st_mtime_ns
