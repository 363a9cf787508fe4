"""Made-up panels, as EDF files, with a planted effect. They prove the code and not the science.

EEG is 1/f noise and an alpha rhythm, mixed between neighbouring electrodes. Each subject has an
alpha frequency, a slope and gains of their own, which depend on the seed.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np

from sensing.recordings import SIMULATED, Array
from sensing.simulate import pattern, with_progress, write_curves

ELECTRODES = (
    *("Fz", "Cz", "Pz", "T3", "T4", "C3", "C4", "Fp1", "Fp2", "F7", "F8"),
    *("T5", "T6", "O1", "O2", "F3", "F4", "P3", "P4", "A1", "A2"),
)
RATE = 256
TRIAL_SECONDS = 2
PREFERENCE_ODOURS = ("gardenia", "peach", "fish", "brine")
CONCENTRATION_ODOURS = ("perfume", "disinfectant", "vinegar", "alcohol")
CONCENTRATIONS = {"low": 0.25, "medium": 0.5, "high": 0.75}
ASYMMETRY = 0.5  # the log gain of frontal alpha on each side, for a standard deviation of taste

_FREQUENCIES = np.fft.rfftfreq(RATE * TRIAL_SECONDS, 1 / RATE)
_SIDES = np.array(
    [0 if name[0] != "F" or name[-1] == "z" else 1 - 2 * (int(name[-1]) % 2) for name in ELECTRODES]
)

Entry = dict[str, object]


def preference_study(
    folder: Path,
    odours: Sequence[str] = PREFERENCE_ODOURS,
    subjects: int = 24,
    trials: int = 10,
    effect: float = 1.0,
    seed: int = 0,
    ratings: bool = False,
) -> Path:
    """Writes each subject's EEG and each trial's e-nose recording, and returns their manifest.

    A trial is liked if its odour's appeal, from 1 for the first to −1 for the last, and the
    subject's taste at the time add up to more than 0. Taste is standard normal; half its variance
    is the subject's lasting view of the odour. The e-nose shows only the odour. The EEG shows
    only the taste, as frontal alpha asymmetry, and with an `effect` of 0 shows nothing.
    """
    random = np.random.default_rng(seed)
    appeal = np.linspace(1, -1, len(odours))
    entries: list[Entry] = []
    for subject in with_progress(_names(subjects), "subject"):
        head, views = _Head.of(random), random.normal(size=len(odours))
        signals = []
        for n, odour in enumerate(random.permutation(np.repeat(np.arange(len(odours)), trials))):
            taste = (views[odour] + random.normal()) / np.sqrt(2)
            signals.append(head.trial(random, alpha=np.exp(-ASYMMETRY * effect * taste * _SIDES)))
            enose = f"enose/{subject}_{n + 1:03}.csv"
            write_curves(folder / enose, odours[odour], 1.0, random, seconds=90)
            pleasure = appeal[odour] + taste
            liking = "like" if pleasure > 0 else "dislike"
            entries.append(
                {"enose": enose, **_trial(subject, n)}
                | {"stimulus": odours[odour], "concept": odours[odour]}
                | {"liking": int(np.clip(round(5 + 1.5 * pleasure), 1, 9)) if ratings else liking}
            )
        _write_edf(folder / "eeg" / f"{subject}.edf", signals)
    return _write_manifest(folder, entries)


def concentration_study(
    folder: Path,
    odours: Sequence[str] = CONCENTRATION_ODOURS,
    subjects: int = 10,
    trials: int = 10,
    effect: float = 1.0,
    seed: int = 0,
) -> Path:
    """Writes an EEG of each subject, odour and concentration, and returns their manifest.

    An odour multiplies alpha by exp(effect × concentration × its pattern over the electrodes).
    """
    random = np.random.default_rng(seed)
    entries: list[Entry] = []
    for subject in with_progress(_names(subjects), "subject"):
        head = _Head.of(random)
        for odour, (level, strength) in product(odours, CONCENTRATIONS.items()):
            alpha = np.exp(0.6 * effect * strength * pattern(odour, len(ELECTRODES)))
            file = f"eeg/{subject}_{odour}_{level}.edf"
            _write_edf(folder / file, [head.trial(random, alpha) for _ in range(trials)])
            about = {"eeg": file, "label": odour, "concentration": level}
            entries += [_trial(subject, n) | about for n in range(trials)]
    return _write_manifest(folder, entries)


@dataclass(frozen=True)
class _Head:
    background: Array  # amplitude by frequency
    rhythm: Array
    mixing: Array

    @classmethod
    def of(cls, random: np.random.Generator) -> Self:
        count = len(ELECTRODES)
        background = np.maximum(_FREQUENCIES, 1) ** -random.normal(0.6, 0.04)
        rhythm = np.exp(-(((_FREQUENCIES - random.normal(10, 0.6)) / 2) ** 2))
        spread = np.eye(count) + 0.05 * np.abs(pattern("mixing", count**2)).reshape(count, count)
        gains = np.exp(random.normal(0, 0.1, (count, 1)) + random.normal(0, 0.1))
        return cls(
            background / np.linalg.norm(background), rhythm / np.linalg.norm(rhythm), gains * spread
        )

    def trial(self, random: np.random.Generator, alpha: Array) -> Array:
        """In microvolts. `alpha` is each electrode's gain on the rhythm."""
        sizes = np.hypot(8 * self.background, 10 * alpha[:, None] * self.rhythm)
        waves = sizes * (random.normal(size=sizes.shape) + 1j * random.normal(size=sizes.shape))
        return np.asarray(self.mixing @ np.fft.irfft(waves, norm="forward") / 2)


def _names(count: int) -> list[str]:
    return [f"S{number:02}" for number in range(1, count + 1)]


def _trial(subject: str, number: int) -> Entry:
    timing = {"onset_s": number * TRIAL_SECONDS, "duration_s": TRIAL_SECONDS}
    return {"eeg": f"eeg/{subject}.edf", **timing, "subject": subject}


def _write_edf(path: Path, trials: list[Array]) -> None:
    from edfio import Edf, EdfAnnotation, EdfSignal

    signals = [
        EdfSignal(values, RATE, label=name, physical_dimension="uV")
        for name, values in zip(ELECTRODES, np.hstack(trials), strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    Edf(signals, annotations=[EdfAnnotation(0, None, SIMULATED)]).write(path)


def _write_manifest(folder: Path, entries: list[Entry]) -> Path:
    with (manifest := folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(entries[0]))
        writer.writeheader()
        writer.writerows(entries)
    return manifest
