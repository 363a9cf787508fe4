"""Numbers that describe an e-nose recording. Signals have shape (sensors, readings)."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from sensing.learning.base import Features, positive
from sensing.learning.linear import map_eigenvalues
from sensing.recordings import Array

WINDOW, LAG = 100, 25  # in readings, as in SmellNet (Feng et al., arXiv 2506.00239)


class ReadyMade(Features):
    """A table's own features, on a scale that is logarithmic but for values near zero."""

    def _prepare(self, signals: Sequence[Array]) -> None:
        runs = (np.abs(list(run)) for _, run in groupby(signals, np.shape))  # quicker than singly
        sizes = np.median(np.vstack([_quantiles(run, 0.5)[..., 0] for run in runs]), axis=0)
        self.unit_ = 0.1 * positive(sizes)[:, None]

    def _describe(self, signals: Sequence[Array]) -> Array:
        return np.arcsinh(np.array(signals) / self.unit_)[:, :, 0]  # type: ignore[no-any-return]


class Pattern(ReadyMade):
    """A table's features over their median size, so that the sample's strength cancels."""

    def _describe(self, signals: Sequence[Array]) -> Array:
        sizes = positive(np.median(np.abs(np.array(signals) / self.unit_), axis=(1, 2))) / 10
        return super()._describe([one / size for one, size in zip(signals, sizes, strict=True)])


class Response(ReadyMade):
    """How far and how fast each sensor moves from its first readings, and their pattern.

    On the logarithmic scale a sensor's gain cancels. `levels` adds where each sensor stands,
    which can tell the sample but also the day.
    """

    def __init__(self, length: int, levels: bool = False) -> None:
        self.length = length
        self.levels = levels

    def _curves(self, signals: Sequence[Array]) -> Array:
        held = np.empty((len(signals), len(signals[0]), self.length))
        for curves, signal in zip(held, signals, strict=True):
            curves[:, : signal.shape[1]] = signal[:, : self.length]
            curves[:, signal.shape[1] :] = signal[:, -1:]
        held /= self.unit_
        return np.arcsinh(held, out=held)

    def _describe(self, signals: Sequence[Array]) -> Array:
        curves = self._curves(signals)
        start = _quantiles(curves[..., : max(1, self.length // 40)], 0.5)
        response = curves - start
        # Early stages are shorter, since most of the change comes early.
        edges = np.unique(np.ceil(np.linspace(0, 1, 7) ** 1.5 * self.length).astype(int))
        stages = np.stack([response[..., a:b].mean(axis=2) for a, b in pairwise(edges)], axis=2)
        mean = response.mean(axis=2, keepdims=True)
        parts = [
            stages,
            _quantiles(response, 0.02, 0.98),
            mean / positive(np.linalg.norm(mean, axis=1, keepdims=True)),
            np.log(np.abs(np.diff(curves)).mean(axis=2, keepdims=True) + 1e-4),
        ]
        if self.levels:
            parts += [start, start + stages[..., ::-2]]
        return np.concatenate(parts, axis=2).reshape(len(signals), -1)


class Plateau(Response):
    """Where each sensor stands in the second half of the recording."""

    def _describe(self, signals: Sequence[Array]) -> Array:
        return np.asarray(self._curves(signals)[..., self.length // 2 :].mean(axis=2))


class Dynamics(Features):
    """Trend, texture and co-movement of the sensors in a window of WINDOW + LAG readings.

    Only differences at a lag of LAG readings are used, so no baseline is seen.
    """

    def _prepare(self, signals: Sequence[Array]) -> None:
        steps = np.abs(np.diff(_changes(signals))).mean(axis=2)
        self.unit_ = positive(np.median(steps, axis=0))[:, None]

    def _describe(self, signals: Sequence[Array]) -> Array:
        from scipy.fft import dct

        changes = _changes(signals) / self.unit_
        steps = np.abs(np.diff(changes))
        waves = dct(changes, norm="ortho")
        bands = pairwise([1, 3, 6, 12, 24, 48, 72, WINDOW])
        parts = [
            *(np.log((waves[..., a:b] ** 2).mean(axis=2) + 0.01) for a, b in bands),
            *(np.arcsinh(f(changes, axis=2)) for f in (np.mean, np.max, np.min)),
            np.log(changes.std(axis=2) + 0.1),
            np.log(steps.max(axis=2) + 0.1),
            np.log(steps.mean(axis=2) + 0.05),
            np.log((steps**2).mean(axis=2) + 0.0025),
            (steps < 1e-9).mean(axis=2),
            (np.abs(changes) < 1e-9).mean(axis=2),
            _log_covariance(changes),
            *map(_correlations, (changes, waves[..., 1:12], waves[..., 12:40])),
        ]
        return np.hstack(parts)


def _quantiles(values: Array, *shares: float) -> Array:
    """Along the last axis. NumPy sorts several times as fast as it finds a quantile."""
    ordered, places = np.sort(values), np.array(shares) * (values.shape[-1] - 1)
    below, above = (ordered[..., end(places).astype(int)] for end in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1))


def _changes(signals: Sequence[Array]) -> Array:
    windows = np.asarray(signals)
    return windows[..., LAG:] - windows[..., :-LAG]  # type: ignore[no-any-return]


def _pairs(matrices: Array, offset: int) -> Array:
    """The upper triangle, but only of sensors up to 8 apart, so large arrays stay tractable."""
    rows, columns = np.triu_indices(matrices.shape[1], offset)
    near = columns - rows <= 8
    return matrices[:, rows[near], columns[near]]


def _correlations(series: Array) -> Array:
    unit = series / (np.linalg.norm(series, axis=2, keepdims=True) + 1e-9)
    return np.asarray(np.arctanh(0.98 * _pairs(unit @ unit.mT, 1)))


def _log_covariance(series: Array) -> Array:
    covariances = series @ series.mT / series.shape[2]
    return _pairs(map_eigenvalues(lambda v: np.log(np.maximum(v, 0) + 0.02), covariances), 0)
