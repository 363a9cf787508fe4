"""Made-up studies, for demonstrations and tests. Their files are marked as simulated.

Each label has a fixed pattern, which depends on its name alone. Another `seed` gives other
recordings of the same things.
"""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sensing.recordings import SIMULATED, Array

SENSORS = ("W1C", "W5S", "W3C", "W6S", "W5C", "W1S", "W1W", "W2S", "W2W", "W3S")  # as in a PEN3
SECONDS = 100
WAVELENGTHS = np.linspace(380, 1038, 520)


def enose_study(
    folder: Path, labels: Sequence[str], recordings: int = 6, seed: int = 0, contrast: float = 1.0
) -> Path:
    """Writes a subfolder of CSV recordings for each label, and returns `folder`.

    `contrast` scales the differences between labels; at 0 there are none.
    """
    random = np.random.default_rng(seed)
    for label in labels:
        for number in range(1, recordings + 1):
            write_curves(folder / label / f"{label}_{number:02}.csv", label, contrast, random)
    return folder


def paired_study(
    folder: Path, labels: Sequence[str], recordings: int = 30, seed: int = 0, contrast: float = 1.0
) -> Path:
    """Writes an e-nose recording and a spectrum of each sample, and returns their manifest.

    The shapes are those of Shi et al. (2021): 10 sensors for 100 s, and 520 bands.
    """
    random = np.random.default_rng(seed)
    lines = ["enose,spectra,label"]
    for label in with_progress(labels, "class"):
        for number in range(1, recordings + 1):
            name = f"{label}_{number:02}.csv"
            write_curves(folder / "enose" / name, label, contrast, random)
            _write_spectrum(folder / "spectra" / name, label, contrast, random)
            lines.append(f'"enose/{name}","spectra/{name}","{label}"')
    (manifest := folder / "manifest.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return manifest


def with_progress(names: Sequence[str], unit: str) -> Iterable[str]:
    return tqdm(names, "Simulating", unit=unit, leave=False, disable=None, delay=1)


def pattern(name: str, size: int) -> Array:
    """Standard normal numbers that depend on the name alone."""
    return np.random.default_rng(zlib.crc32(name.encode())).normal(size=size)


def write_curves(
    path: Path, label: str, contrast: float, random: np.random.Generator, seconds: int = SECONDS
) -> None:
    """Each sensor rises from 1 to a plateau. Samples vary in strength and, less, in make-up."""
    count, times = len(SENSORS), np.arange(seconds)
    make_up = 0.5 * contrast * pattern(label, count) + random.normal(0, 0.1, count)
    heights = np.exp(0.5 * pattern("heights", count) + make_up + random.normal(0, 0.15))
    delays = 12 * np.exp(0.3 * pattern("delays", count) + random.normal(0, 0.1, count))
    curves = 1 + heights * -np.expm1(-times[:, None] / delays)
    curves += random.normal(0, 0.01, curves.shape)
    _write(path, ["time", *SENSORS], np.c_[times, curves])


def _write_spectrum(path: Path, label: str, contrast: float, random: np.random.Generator) -> None:
    """Twelve absorption bands on a slope, with the gain and the offset that scattering adds."""
    bands = np.exp(-(((WAVELENGTHS[:, None] - np.linspace(420, 1000, 12)) / 22) ** 2))
    make_up = 0.5 * contrast * pattern(f"{label} spectrum", 12) + random.normal(0, 0.1, 12)
    depths = 0.05 * np.exp(0.5 * pattern("depths", 12) + make_up)
    spectrum = 0.7 - 0.4 * np.exp((380 - WAVELENGTHS) / 150) - bands @ depths
    spectrum = spectrum * random.normal(1, 0.08) + random.normal(0, 0.02)
    spectrum += random.normal(0, 0.004, len(spectrum))
    _write(path, ["wavelength", "reflectance"], np.c_[WAVELENGTHS, spectrum])


def _write(path: Path, header: list[str], table: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, table, "%.6g", ",", header=f"# {SIMULATED}\n{','.join(header)}", comments="")
