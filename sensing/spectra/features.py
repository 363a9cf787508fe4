"""The usual pretreatments of a spectrum. Signals have shape (1, bands)."""

from collections.abc import Sequence

import numpy as np

from sensing.learning.base import Features, positive
from sensing.recordings import Array


class Pretreated(Features):
    """Savitzky-Golay smoothing over 11 bands, or its derivative, after or without SNV.

    The standard normal variate (Barnes et al., 1989) takes out each spectrum's own offset and
    scale, which mostly come from scattering.
    """

    def __init__(self, snv: bool = True, derivative: int = 0) -> None:
        self.snv = snv
        self.derivative = derivative

    def _describe(self, signals: Sequence[Array]) -> Array:
        from scipy.signal import savgol_filter

        spectra = np.vstack(signals)
        window = max(3, min(11, spectra.shape[1] // 8) | 1)  # 3 leaves a few broad bands alone
        smooth = savgol_filter(spectra, window, 2)
        if self.derivative:
            treated = savgol_filter(spectra, window, 2, deriv=self.derivative)
        else:
            treated = smooth - self.snv * smooth.mean(axis=1, keepdims=True)
        scale = positive(smooth.std(axis=1, keepdims=True)) if self.snv else 1.0
        return np.asarray(treated / scale)
