"""Fits the sense check's heads to labelled uses of words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.kernel_ridge import KernelRidge

from detectors.saved import WEIGHTS, write_settings
from detectors.text.senses import Heads, SenseSettings, features

MIN_LOOK_ALIKES = 2
SHARED = 0.3  # what a use teaches the heads of other meanings, beside 1 for its own
PENALTY = 0.5
USUAL = 0.85  # the score of a use that is like none in training


def ambiguous_among(meanings: Sequence[str], literal: Sequence[bool]) -> list[str]:
    counts = Counter(each for each, verdict in zip(meanings, literal, strict=True) if not verdict)
    return sorted(meaning for meaning, count in counts.items() if count >= MIN_LOOK_ALIKES)


def fit_heads(
    vectors: NDArray[np.float32], meanings: Sequence[str], literal: Sequence[bool]
) -> Heads:
    """Multi-task ridge regression: each head is one that all share, plus a part of its own."""
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0)
    inputs, names = features(vectors, centre, spread), np.array(meanings)
    kernel = (inputs @ inputs.T) * (np.float32(SHARED) + (names[:, None] == names))
    targets = np.array(literal, np.float32) - USUAL
    dual = KernelRidge(PENALTY, kernel="precomputed").fit(kernel, targets).dual_coef_
    owners = np.array([*ambiguous_among(meanings, literal), ""])
    weights = ((SHARED + (owners[:, None] == names)) * dual) @ inputs
    weights[:, -1] += USUAL
    return Heads(centre, spread, weights)


def save_senses(folder: Path, settings: SenseSettings, heads: Heads) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: array.astype(np.float16) for name, array in asdict(heads).items()}
    save_file(arrays, folder / WEIGHTS)
    write_settings(folder, settings)
