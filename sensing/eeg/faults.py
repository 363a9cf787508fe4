"""What is wrong with an EEG. Values have shape (channels, points), and NaN where unusable."""

from collections.abc import Sequence

import numpy as np

from sensing.cells import readable
from sensing.recordings import Array

NOT_EEG = "of the rows jump in most channels at once: they are not EEG, and the rate may be wrong"

# A quiet channel of a coarse amplifier can repeat its value for a while, but not all at once.
_STUCK_SECONDS, _ALL_STUCK_SECONDS = 5, 0.1
_PROBE = 2048  # so many points, from the middle, show the size of a signal
# Typical sizes that no EEG has in microvolts, but that it has in another unit.
_UNITS = {
    "volts": (0, 1e-3, 1e6),
    "millivolts": (1e-3, 0.1, 1e3),
    "microvolts marked as volts": (3e5, 1e9, 1e-6),
}
_IMPLAUSIBLE = 1000


def examine(values: Array, channels: Sequence[str], rate: float) -> tuple[Array, tuple[str, ...]]:
    """The values in microvolts, with stuck stretches blanked; and a line for each fault.

    To save memory, it works in the array that it is given.
    """
    readable(values)
    repeats = values[:, 1:] == values[:, :-1]
    for n, own in enumerate(repeats):
        _blank(values[n], own, min(_STUCK_SECONDS * rate, 0.9 * len(own)))
    _blank(values.T, repeats.all(axis=0), _ALL_STUCK_SECONDS * rate)
    missing = np.isnan(values)
    gaps = missing.all(axis=0)
    faults = []
    if gaps.any():
        count = np.count_nonzero(np.diff(gaps, prepend=False) & gaps)
        faults.append(f"{count} dropouts, of {gaps.sum() / rate:.3g} s in all")
    if gaps.all() or repeats.all():
        values[:] = np.nan
        return values.astype(np.float32), ("all channels are flat or empty",)
    lost = (missing.sum(axis=1) - gaps.sum()) / (~gaps).sum()
    for name, share in zip(channels, lost, strict=True):
        if share:
            extent = "throughout" if share == 1 else f"for {share * (~gaps).sum() / rate:.3g} s"
            faults.append(f"{name}: flat, missing or marked bad {extent}")
    sound = lost <= max(0.5, lost.min())
    complete = np.flatnonzero(~missing[sound].any(axis=0))
    middle = complete[max(0, len(complete) - _PROBE) // 2 :][:_PROBE]
    factor, remarks = _check_size(values[:, middle][sound]) if len(middle) > 16 else (1.0, [])
    values *= factor
    return values.astype(np.float32), (*faults, *remarks)


def _blank(values: Array, repeats: Array, least: float) -> None:
    """Sets each run of at least so many repeats to NaN."""
    if np.count_nonzero(repeats) >= least:
        edges = np.flatnonzero(np.diff(repeats, prepend=False, append=False)).reshape(-1, 2)
        for start, end in edges[edges[:, 1] - edges[:, 0] >= least]:
            values[start : end + 1] = np.nan


def _check_size(probe: Array) -> tuple[float, list[str]]:
    """The factor that gives microvolts, and what is odd about the signal's size."""
    size = float(np.median(probe.std(axis=1)))
    steps = np.abs(np.diff(probe))
    usual = np.maximum(np.median(steps, axis=1, keepdims=True), 1e-3 * size)
    # A stray row makes two jumps.
    strays = np.mean((steps > 25 * usual).mean(axis=0) > 0.5) / 2
    faults = [f"{strays:.0%} {NOT_EEG}"] if strays > 0.02 else []
    for unit, (least, most, factor) in _UNITS.items():
        if least < size <= most:
            return factor, [*faults, f"the values are of the size of {unit}, and are read so"]
    if size > _IMPLAUSIBLE:
        faults.append(f"the signal varies by {size:,.0f} µV, which is too much for clean EEG")
    return 1.0, faults
