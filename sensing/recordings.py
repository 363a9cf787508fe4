"""What every instrument's reader returns."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sensing.errors import SensingError

Array = NDArray[Any]
Signal = Any  # what a layout makes of a recording: an array, or for EEG a `Trial`

SIMULATED = "Simulated by SmellKG"  # the title line of a file that no instrument wrote


@dataclass(frozen=True)
class Event:
    """An annotation or a marker. Times are in seconds, and a marker's duration is 0."""

    onset: float
    duration: float
    name: str
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Recording:
    """One measurement, with NaN where it has no usable reading.

    `values` has shape (channels, points): sensors by time, one channel by wavelength for a
    spectrum, or features by one point for a row of a feature table.
    """

    path: Path
    values: Array
    channels: tuple[str, ...]
    wavelengths: Array | None = None
    interval: float | None = None  # seconds between readings, if the file says
    time: str | None = None  # ISO 8601
    row: int | None = None  # counted from 1, in a file of several recordings
    columns: dict[str, str] = field(default_factory=dict)  # what its file says about it
    faults: tuple[str, ...] = ()
    simulated: bool = False
    events: tuple[Event, ...] = ()
    span: tuple[float, float] | None = None  # of a trial: its start and end in the file, in seconds

    @property
    def name(self) -> str:
        return str(self.path) if self.row is None else f"{self.path}, row {self.row}"

    @cached_property
    def digest(self) -> str:
        """The same for the same readings, however the file is named, saved or ordered."""
        values = self.values if np.isfinite(self.values).all() else np.nan_to_num(self.values)
        readings = values.astype("<f4") + 0.0  # adding 0 turns -0 into 0
        digest = hashlib.sha256()
        if readings.shape[1] == 1:  # features: sorted as bytes too, but all at once
            digest.update(np.sort(readings[:, 0].view(">u4")).tobytes())
        else:
            for row in sorted(row.tobytes() for row in readings):
                digest.update(row)
        return digest.hexdigest()

    def trial(self, onset: float, duration: float | None) -> Self:
        """The part that starts `onset` seconds in."""
        if self.interval is None:
            raise SensingError(f"{self.name}: has no times in seconds, so no trial can be cut")
        points = self.values.shape[1]
        start, count = (
            round(min(max(seconds / self.interval, -1), points + 2))
            for seconds in (onset, duration or 0)
        )
        end = points if duration is None else start + count
        if end == points + 1:  # the onset and the duration were both rounded up
            end = points
        if not 0 <= start < end <= points:
            raise SensingError(
                f"{self.name}: the trial at {onset:g} s is not within its "
                f"{points * self.interval:g} s"
            )
        span = start * self.interval, end * self.interval
        return replace(self, values=self.values[:, start:end], span=span)


def resample(values: Array, known: Array, wanted: Array) -> Array:
    """Each channel at the `wanted` positions. Gaps are bridged, and the ends are held."""
    usable = np.isfinite(values)
    return np.array(
        [np.interp(wanted, known[ok], row[ok]) for row, ok in zip(values, usable, strict=True)]
    )
