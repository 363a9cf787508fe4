"""Which electrodes a study uses and in what windows, and the methods that suit it."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Self

import numpy as np

from sensing.eeg.channels import electrode_name, is_electrode, mirror_means
from sensing.eeg.classical import Aligned, BandPower, ByWindow
from sensing.eeg.faults import NOT_EEG
from sensing.eeg.trials import MOST_CHANNELS_BY_BAND, RATE, WINDOW, Panellist, Trial, without_trend
from sensing.errors import SensingError
from sensing.learning.base import Features, Learner
from sensing.learning.linear import LDA, Ridge
from sensing.recordings import Array, Recording, resample

SPECTRUM = "EEG spectrum"
LOWEST_RATE = 100  # features reach 45 Hz
SHORTEST = RATE // 2
_MOST_MISSING = 0.1  # of a window's points in any channel; so many are bridged
_MOST_DEAD = 0.1  # an electrode is left out if it is dead in a larger share of the recordings
_ENOUGH_TRIALS = 24


@dataclass(frozen=True)
class ElectrodeLayout:
    electrodes: tuple[str, ...]
    left_out: dict[str, str]  # with the reason
    window: int  # in points
    least_trials: int | None = None  # of a panellist, to align them by; None for no alignment
    identifies: bool = False  # the label is the panellist

    @classmethod
    def of(
        cls, recordings: Sequence[Recording], chosen: Sequence[str], labels: Collection[str]
    ) -> Self:
        """`chosen` are the user's electrodes, if any."""
        present = Counter(name for r in recordings for name in r.channels)
        wanted = list(map(electrode_name, chosen))
        if unknown := [name for name in wanted if name not in present]:
            raise SensingError(f"no electrode is {unknown[0]!r}; there are {', '.join(present)}")
        dead = Counter(name for recording in recordings for name in _dead(recording))
        left_out = {}
        for name, count in present.items():
            failures = dead[name] + len(recordings) - count
            if wanted and name not in wanted:
                left_out[name] = "not chosen"
            elif not wanted and failures > _MOST_DEAD * len(recordings):
                left_out[name] = f"dead or absent in {failures} recordings"
        if not (electrodes := tuple(name for name in present if name not in left_out)):
            raise SensingError("no working electrode is common to the recordings; see --sensors")
        points = [r.values.shape[1] * (r.interval or 0) * RATE for r in recordings]
        usual = round(np.quantile(points, 0.1, method="higher"))
        return cls(electrodes, left_out, max(SHORTEST, min(WINDOW, usual)))

    def for_panel(self, subjects: Sequence[str], identifies: bool) -> Self:
        """`subjects` has a name for each trial, or an empty string."""
        counts = [count for name, count in Counter(subjects).items() if name]
        if identifies or len(counts) < 2 or np.median(counts) < 3:
            return replace(self, identifies=identifies)
        return replace(self, least_trials=min(_ENOUGH_TRIALS, math.ceil(0.75 * np.median(counts))))

    def align(
        self, trials: Sequence[Trial], subjects: Sequence[str], stimuli: Sequence[str]
    ) -> None:
        """Tells each trial its panellist, if theirs are many and varied enough to show a mean."""
        members = defaultdict(list)
        for n, subject in enumerate(subjects):
            members[subject].append(n)
        for own in members.values():
            shown = {stimuli[n] for n in own} - {""}
            if self.least_trials and len(own) >= self.least_trials and len(shown) != 1:
                panellist = Panellist([trials[n] for n in own])
                for n in own:
                    trials[n].panellist = panellist

    @property
    def one_per_row(self) -> bool:
        return False

    def conform(self, recording: Recording) -> Trial:
        """The study's electrodes, in its order and at RATE, in the windows that are sound."""
        name, rate = recording.name, 1 / (recording.interval or 1)
        if absent := [one for one in self.electrodes if one not in recording.channels]:
            more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
            raise SensingError(f"{name}: lacks {', '.join(absent[:5])}{more}")
        if strays := next((fault for fault in recording.faults if NOT_EEG in fault), None):
            raise SensingError(f"{name}: {strays}")
        if rate < LOWEST_RATE - 0.01:
            raise SensingError(f"{name}: is at {rate:g} Hz; at least {LOWEST_RATE} are needed")
        name += f", at {recording.span[0]:g} s" if recording.span else ""
        if dead := [one for one in _dead(recording) if one in self.electrodes]:
            raise SensingError(f"{name}: {', '.join(dead[:5])}: mostly flat, missing or marked bad")
        values = recording.values[[recording.channels.index(one) for one in self.electrodes]]
        if (points := round(values.shape[1] * RATE / rate)) < 0.95 * self.window:
            raise SensingError(
                f"{name}: lasts {points / RATE:.3g} s; {self.window / RATE:.3g} s are needed"
            )
        count = max(1, math.ceil(points / self.window - 0.25))
        starts = np.linspace(0, max(0, points - self.window), count).round().astype(int)
        places = np.minimum(starts[:, None] + np.arange(self.window), points - 1)
        if (missing := np.isnan(values)).any():
            source = np.minimum(places * rate / RATE, values.shape[1] - 1).astype(int)
            places = places[missing[:, source].mean(axis=2).max(axis=0) <= _MOST_MISSING]
            if not len(places):
                raise SensingError(f"{name}: has no {self.window / RATE:.3g} s without a dropout")
            values = resample(values, *[np.arange(values.shape[1])] * 2)
        windows = _at_common_rate(values, rate).take(places, axis=1, mode="clip").swapaxes(0, 1)
        return Trial(without_trend(windows.astype(np.float32)), mirror_means(self.electrodes))

    def curves(self, signal: Trial) -> dict[str, Array]:
        """Only the mean spectrum, in decibels from 0 to 45 Hz: it may be published."""
        return {SPECTRUM: 10 * np.log10(signal.density.mean(axis=(0, 1))[::2] + 1e-6)}

    def summary(self) -> Features:
        return BandPower()

    def fingerprints(self) -> list[Features]:
        return [self.summary()]

    def drift_features(self) -> Features | None:
        return None

    def methods(
        self, amounts: bool, column: int = 0, beside: dict[int, Features] | None = None
    ) -> dict[str, Learner]:
        names = ["bilateral", "power", "tangent"]
        if self.identifies:
            names = ["spectrum"]
        elif len(self.electrodes) <= MOST_CHANNELS_BY_BAND:
            names.remove("power")  # each band's covariance holds it
        return {name: self.method(name, amounts, column, beside) for name in names}

    def method(
        self, name: str, amounts: bool, column: int = 0, beside: dict[int, Features] | None = None
    ) -> Learner:
        plain = ByWindow(column, name, Ridge() if amounts else LDA(), beside)
        return Aligned(plain) if self.least_trials and name != "spectrum" else plain


def share_sensors(chosen: Sequence[str], instrument: str, paired: bool) -> list[str]:
    """In a pair with EEG, the electrodes among the user's channels are the EEG's."""
    return [name for name in chosen if not paired or is_electrode(name) == (instrument == "eeg")]


def _dead(recording: Recording) -> list[str]:
    """The channels that are mostly missing while others are not."""
    if not recording.faults:
        return []
    present = np.isfinite(recording.values).sum(axis=1)
    return [c for c, n in zip(recording.channels, present, strict=True) if n < present.max() / 2]


def _at_common_rate(values: Array, rate: float) -> Array:
    ratio = Fraction(RATE / rate).limit_denominator(2000)
    if ratio == 1:
        return values
    from scipy.signal import resample_poly

    up, down = ratio.as_integer_ratio()
    centred = values - values.mean(axis=1, keepdims=True)
    window = _low_pass(max(up, down))
    return np.asarray(resample_poly(centred, up, down, axis=1, window=window, padtype="line"))


@cache
def _low_pass(factor: int) -> Array:
    """SciPy's own filter for resampling, which it would otherwise design for every trial."""
    from scipy.signal import firwin

    return np.asarray(firwin(20 * factor + 1, 1 / factor, window=("kaiser", 5.0)), np.float32)
