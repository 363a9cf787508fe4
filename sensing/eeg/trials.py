"""A trial's windows and their features. None depends on a label, so each is computed just once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from sensing.learning.linear import map_eigenvalues
from sensing.recordings import Array

RATE = 128
WINDOW = 2 * RATE
BANDS = {"delta": (1, 4), "theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)}

_STEPS = WINDOW // RATE  # of the spectrum, in a hertz
_FINE_BANDS = list(pairwise((1, 2, 4, 6, 8, 9, 10, 11, 12, 14, 17, 20, 24, 28, 33, 39, 45)))
MOST_CHANNELS_BY_BAND = 8  # with more, a covariance for each band would be too many features
_MOST_CHANNELS = 32  # in a covariance; a denser cap is thinned
_FLOOR = 1e-4  # µV²/Hz, far below any amplifier's noise
_SHRINKAGE = 0.01  # keeps a covariance regular when channels are bridged or average-referenced


@dataclass(eq=False)
class Trial:
    """Features have a row for each window."""

    windows: Array  # (windows, channels, points): microvolts at RATE, without their linear trend
    mirror: Array  # as from `mirror_means`
    panellist: "Panellist | None" = None  # if enough of their trials are at hand

    @cached_property
    def density(self) -> Array:
        """Shape (windows, channels, frequencies), in µV²/Hz, from 0 to 45 Hz in half hertz."""
        return np.asarray(np.abs(self._waves()) ** 2)

    @cached_property
    def power(self) -> Array:
        """Each channel's log power in the five bands."""
        return self._log_power(BANDS.values()).reshape(len(self.windows), -1)

    @cached_property
    def bilateral(self) -> Array:
        """Log power in 16 bands, averaged over both sides: a headset sits askew on some heads."""
        return (self._log_power(_FINE_BANDS) @ self.mirror).reshape(len(self.windows), -1)

    @cached_property
    def spectrum(self) -> Array:
        """Log power in 16 bands, as recorded and at the average reference; and `tangent`."""
        referenced = Trial(self.windows - self.windows.mean(axis=1, keepdims=True), self.mirror)
        powers = np.hstack([one._log_power(_FINE_BANDS) for one in (self, referenced)])
        return np.hstack([powers.reshape(len(powers), -1), self.tangent])

    @cached_property
    def covariances(self) -> Array:
        """Shape (windows, bands, channels, channels)."""
        step = -(-self.windows.shape[1] // _MOST_CHANNELS)
        waves = self._waves()[:, ::step].astype(complex)
        count = waves.shape[1]
        bands = BANDS.values() if count <= MOST_CHANNELS_BY_BAND else [(4, 45)]
        parts = (waves[..., _STEPS * low : _STEPS * high] for low, high in bands)
        found = np.stack([(part @ part.conj().mT).real for part in parts], axis=1)
        mean = np.trace(found, axis1=2, axis2=3)[..., None, None] / count
        return np.asarray(found + (_SHRINKAGE * mean + _FLOOR) * np.eye(count))

    @cached_property
    def tangent(self) -> Array:
        """The covariances in the tangent space at the identity (Barachant et al., 2012)."""
        return _tangent(self.covariances)

    @cached_property
    def aligned_power(self) -> Array:
        assert self.panellist
        return np.asarray(self.power - self.panellist.power)

    @cached_property
    def aligned_bilateral(self) -> Array:
        assert self.panellist
        return np.asarray(self.bilateral - self.panellist.bilateral)

    @cached_property
    def aligned_tangent(self) -> Array:
        """At the panellist's own mean covariance (Zanini et al., 2018)."""
        assert self.panellist
        return _tangent(self.panellist.whitening @ self.covariances @ self.panellist.whitening)

    def _waves(self) -> Array:
        tapered = self.windows * _taper(self.windows.shape[2])
        return np.fft.rfft(tapered, WINDOW)[..., : 45 * _STEPS + 1]

    def _log_power(self, bands: Iterable[tuple[int, int]]) -> Array:
        means = [self.density[..., _STEPS * a : _STEPS * b].mean(axis=2) for a, b in bands]
        return np.asarray(np.log(np.stack(means, axis=1).astype(float) + _FLOOR))


@dataclass(frozen=True, eq=False)
class Panellist:
    """One person's usual EEG, from their trials and no labels."""

    trials: Sequence[Trial]

    @cached_property
    def power(self) -> Array:
        return np.asarray(np.vstack([trial.power for trial in self.trials]).mean(axis=0))

    @cached_property
    def bilateral(self) -> Array:
        return np.asarray(np.vstack([trial.bilateral for trial in self.trials]).mean(axis=0))

    @cached_property
    def whitening(self) -> Array:
        """The inverse root of the log-Euclidean mean of their covariances, by band."""
        logarithms = map_eigenvalues(np.log, np.vstack([one.covariances for one in self.trials]))
        return map_eigenvalues(lambda values: np.exp(-values / 2), logarithms.mean(axis=0))


def without_trend(windows: Array) -> Array:
    ramp = np.linspace(-1, 1, windows.shape[-1], dtype=windows.dtype)
    centred = windows - windows.mean(axis=-1, keepdims=True)
    return np.asarray(centred - (centred @ ramp / (ramp @ ramp))[..., None] * ramp)


def band_pass(windows: Array, low: float, high: float) -> Array:
    """A Butterworth filter, run both ways."""
    from scipy.signal import butter, sosfiltfilt

    sections = butter(4, (low, high), "bandpass", fs=RATE, output="sos")
    return np.asarray(sosfiltfilt(sections, windows, padtype="even", padlen=windows.shape[-1] - 1))


def stack(parts: Sequence[Array]) -> tuple[Array, Array]:
    """The trials' rows in one array, and the trial that each is from."""
    return np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


@cache
def _taper(points: int) -> Array:
    """A Tukey window, scaled so that squared Fourier coefficients are a density."""
    edge = np.minimum(np.arange(points) + 0.5, points - 0.5 - np.arange(points)) / (points / 4)
    taper = np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 2
    return np.asarray(taper * np.sqrt(2 / RATE / (taper @ taper)), np.float32)


def _tangent(covariances: Array) -> Array:
    """The upper triangles of their logarithms, weighted so that distances are kept."""
    rows, columns, weights = _triangle(covariances.shape[-1])
    upper = map_eigenvalues(np.log, covariances)[..., rows, columns] * weights
    return np.asarray(upper.reshape(len(covariances), -1))


@cache
def _triangle(size: int) -> tuple[Array, Array, Array]:
    rows, columns = np.triu_indices(size)
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2))
