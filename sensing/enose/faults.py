"""Readings that a gas sensor cannot have made."""

from dataclasses import replace

import numpy as np

from sensing.recordings import Array, Recording

_ERROR_CODES = np.array([2**32 - 1, 2**31 - 1, -(2**31), -9999], float)


def mark_faults(recording: Recording) -> Recording:
    """The recording with error codes and dropouts made NaN, and its faults named."""
    values, faults = recording.values.copy(), list(recording.faults)
    suspect = (np.isnan(values) | _is_error_code(values)).any(axis=1)
    if values.shape[1] > 1:
        suspect |= (values == 0).any(axis=1) | (np.ptp(values, axis=1) == 0)
    for n in np.flatnonzero(suspect):
        sensor, readings = recording.channels[n], values[n]
        for what, wrong in (
            ("missing", np.isnan(readings)),
            ("an error code", _is_error_code(readings)),
            ("a drop to zero", _dropouts(readings)),
        ):
            if wrong.any():
                code = f" ({readings[wrong][0]:.0f})" if what == "an error code" else ""
                faults.append(f"{sensor}: {wrong.sum()} of {len(wrong)} readings: {what}{code}")
                readings[wrong] = np.nan
        if is_flat(readings):
            faults.append(f"{sensor}: flat at {np.nanmax(readings):g}")
    return replace(recording, values=values, faults=tuple(faults))


def is_flat(readings: Array) -> bool:
    given = readings[np.isfinite(readings)]
    return len(given) > 1 and bool(np.ptp(given) == 0)


def _is_error_code(values: Array) -> Array:
    return np.asarray(np.logical_or.reduce([values == code for code in _ERROR_CODES]))


def _dropouts(readings: Array) -> Array:
    """A few zeros, far below everything else that the sensor reads."""
    zeros: Array = readings == 0
    if not 0 < zeros.mean() < 0.2 or not (readings > 0).any():
        return np.zeros_like(zeros)
    others = np.unique(readings[~zeros & np.isfinite(readings)])
    far_below = len(others) > 1 and others[0] > 20 * np.median(np.diff(others))
    return zeros & far_below
