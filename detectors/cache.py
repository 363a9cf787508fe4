"""The folder for what is slow to make, and can be made again."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def folder() -> Path:
    path = Path(os.environ.get("SMELLKG_CACHE") or user_cache_path("smellkg"))
    path.mkdir(parents=True, exist_ok=True)
    return path


def place(name: str, *identity: object) -> Path:
    """A path that changes when anything in `identity` does."""
    return folder() / f"{name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"
