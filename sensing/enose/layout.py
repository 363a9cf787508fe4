"""Which sensors a study uses and for how long, and the methods that suit them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sensing.cells import column_name, names_sample
from sensing.enose.faults import is_flat
from sensing.enose.features import LAG, WINDOW, Dynamics, Pattern, Plateau, ReadyMade, Response
from sensing.errors import SensingError
from sensing.learning.base import Features
from sensing.learning.linear import LDA, PLS, Ridge
from sensing.learning.method import Method, Windows
from sensing.learning.nonlinear import Committee, DiscriminantKernel, Kernel, Perceptron, Trees
from sensing.recordings import Array, Recording, resample

MAX_READINGS = 1000  # longer curves are averaged down to this
# A sensor is left out if it is dead, or flat, in more than this share of the recordings.
_TOLERATED = {"dead": 0.1, "flat": 0.5}

# These follow the weather, and so give away the day on which a class was recorded.
_ENVIRONMENT = re.compile(r"temp|humid|pressure|altitude|dew|^(t|rh?|r\.h\.|hum)($|[ _(\[])")
_ABOUT_SAMPLE = re.compile(
    r"(label|class|target|grade|conc|concentration|ppm|batch|day|date|session|subject|index|rep"
    r"|repeat|replicate|run|trial|unnamed)([ _:(\[-].*)?"
)


@dataclass(frozen=True)
class SensorLayout:
    sensors: tuple[str, ...]
    left_out: dict[str, str]  # with the reason
    length: int  # readings that nearly every recording has; 1 for ready-made features
    interval: float | None

    @classmethod
    def of(
        cls, recordings: Sequence[Recording], chosen: Sequence[str], labels: Collection[str]
    ) -> Self:
        """`chosen` are the user's sensors, if any. `labels` are columns that are no sensors."""
        spelt = {column_name(name): name for r in recordings for name in r.channels}
        present = Counter(column_name(name) for r in recordings for name in r.channels)
        names = [name for key, name in spelt.items() if 2 * present[key] >= len(recordings)]
        if unknown := [name for name in chosen if column_name(name) not in spelt]:
            raise SensingError(f"no sensor is called {unknown[0]!r}; there are {', '.join(names)}")
        failures = Counter(one for recording in recordings for one in _failures(recording))
        left_out = {}
        for name in names:
            key = column_name(name)
            if key in labels:
                left_out[name] = "describes the sample"
            elif chosen:
                if key not in map(column_name, chosen):
                    left_out[name] = "not chosen"
            elif _ABOUT_SAMPLE.fullmatch(key) or names_sample(key):
                left_out[name] = "describes the sample"
            elif _ENVIRONMENT.search(key):
                left_out[name] = "measures the room"
            else:
                for state, share in _TOLERATED.items():
                    if failures[key, state] > share * len(recordings):
                        left_out[name] = f"{state} in {failures[key, state]} recordings"
        if not (sensors := tuple(name for name in names if name not in left_out)):
            raise SensingError("no working gas sensor is common to the recordings; see --sensors")
        intervals = [r.interval for r in recordings if r.interval]
        interval = float(np.median(intervals)) if intervals else None
        lengths = [r.values.shape[1] * _stretch(r, interval) for r in recordings]
        return cls(sensors, left_out, int(np.quantile(lengths, 0.1, method="higher")), interval)

    @property
    def one_per_row(self) -> bool:
        return self.length == 1

    @property
    def _step(self) -> int:
        return -(-self.length // MAX_READINGS)

    @property
    def readings(self) -> int:
        return self.length // self._step

    def conform(self, recording: Recording) -> Array:
        """Shape (sensors, readings): the study's sensors, in its order and at its rate."""
        have = {column_name(name): n for n, name in enumerate(recording.channels)}
        if missing := [name for name in self.sensors if column_name(name) not in have]:
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            raise SensingError(f"{recording.name}: lacks {', '.join(missing[:5])}{more}")
        expected = len(self.sensors) + len(self.left_out)
        if self.length > 1 and self.sensors[0].startswith("column ") and len(have) != expected:
            raise SensingError(f"{recording.name}: has {len(have)} unnamed sensors, not {expected}")
        values: Array = recording.values[[have[column_name(name)] for name in self.sensors]]
        if (lost := np.isnan(values).mean(axis=1)).max() > 0.5:
            sensor = self.sensors[lost.argmax()]
            raise SensingError(f"{recording.name}: {sensor} is mostly missing or faulty")
        if self.length == 1:
            return values
        known = np.arange(values.shape[1]) * _stretch(recording, self.interval)
        if known[-1] + 1 < self.length / 2:
            raise SensingError(
                f"{recording.name}: is too short: {known[-1] + 1:.0f} readings, "
                f"where the study has {self.length}"
            )
        count = min(int(known[-1] + 1), 3 * self.length) // self._step
        values = resample(values, known, np.arange(count * self._step))
        averaged: Array = values.reshape(len(values), count, self._step).mean(axis=2)
        return averaged

    def curves(self, signal: Array) -> dict[str, Array]:
        if self.length == 1:
            return {"features": signal[:, 0]}
        return dict(zip(self.sensors, signal, strict=True))

    def summary(self) -> Features:
        return ReadyMade() if self.length == 1 else Response(self.readings)

    def fingerprints(self) -> list[Features]:
        return [self.summary()] if self.length == 1 else [self.summary(), Plateau(self.readings)]

    def drift_features(self) -> Features | None:
        return Pattern() if self.length == 1 else self.summary()

    def methods(self, amounts: bool) -> dict[str, Method]:
        linear = {"ridge": Ridge(), "pls": PLS()} if amounts else {"lda": LDA()}
        learners = linear | {"kernel": Kernel(), "trees": Trees()}
        methods = {name: Method({0: self.summary()}, one) for name, one in learners.items()}
        if self.readings >= 2 * (WINDOW + LAG):
            members = [Kernel()] if amounts else [DiscriminantKernel(), Perceptron()]
            windows = Windows(WINDOW + LAG, WINDOW // 2)
            methods["dynamics"] = Method({0: Dynamics()}, Committee([*members, Trees()]), windows)
        if self.length > 1:
            for name in (next(iter(linear)), "kernel"):
                methods[f"level-{name}"] = Method(
                    {0: Response(self.readings, levels=True)}, learners[name], follows_day=True
                )
        return methods


def _failures(recording: Recording) -> Iterator[tuple[str, str]]:
    """Its sensors that are dead (mostly missing, or stuck at zero) or otherwise flat."""
    if not recording.faults:
        return
    steady = all(map(is_flat, recording.values))  # plateau values, repeated
    for name, readings in zip(recording.channels, recording.values, strict=True):
        if np.isnan(readings).mean() > 0.5:
            yield column_name(name), "dead"
        elif is_flat(readings) and not steady:
            yield column_name(name), "flat" if np.nanmax(readings) else "dead"


def _stretch(recording: Recording, interval: float | None) -> float:
    """How many of the study's readings one of this recording's lasts. Jitter is ignored."""
    ratio = recording.interval / interval if recording.interval and interval else 1.0
    return 1.0 if abs(ratio - 1) < 0.05 else ratio
