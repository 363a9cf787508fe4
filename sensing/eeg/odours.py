"""Odour and concentration: a Chebyshev band-pass, PSD and PCA, for an SVM or a network."""

from collections.abc import Sequence

import numpy as np

from sensing.eeg.trials import RATE, Trial, stack
from sensing.learning.base import Features, Learner, positive, targets
from sensing.learning.linear import Readout
from sensing.learning.method import mean_by_owner
from sensing.learning.nonlinear import Gaussian
from sensing.recordings import Array

# The paper counts twelve and lists these eleven, with T7 and T8 under their old names.
ELECTRODES = ("F3", "F4", "F7", "F8", "Fz", "P3", "P4", "T7", "T8", "Fp1", "Fp2")
COMPONENTS = 24


def paper_channels(electrodes: Sequence[str]) -> list[int]:
    """The places of the paper's electrodes; or of all, in a montage with under four of them."""
    found = [n for n, name in enumerate(electrodes) if name in ELECTRODES]
    return found if len(found) >= 4 else list(range(len(electrodes)))


def densities(trials: Sequence[Trial], channels: list[int]) -> Array:
    """Shape (trials, channels, 257): the PSD after a band-pass of order 10, from 0.5 to 13 Hz."""
    from scipy.signal import cheby1, periodogram, sosfilt

    windows, owners = stack([trial.windows[:, channels] for trial in trials])
    sections = cheby1(5, 0.5, (0.5, 13), "bandpass", fs=RATE, output="sos")  # of twice the order
    found = periodogram(sosfilt(sections, windows), RATE, ("tukey", 0.5), nfft=512)[1]
    return mean_by_owner(found.reshape(len(found), -1), owners).reshape(len(trials), -1, 257)


class SpectralComponents(Features):
    """The first 24 principal components of the channels' amplitude spectra."""

    def __init__(self, channels: list[int]) -> None:
        self.channels = channels

    def _prepare(self, signals: Sequence[Trial]) -> None:
        from sklearn.decomposition import PCA

        spectra = self._spectra(signals)
        axes = PCA(min(COMPONENTS, len(spectra)), random_state=0).fit(spectra).components_
        self.project_ = Readout(axes.T, np.zeros(1))

    def _describe(self, signals: Sequence[Trial]) -> Array:
        return self.project_(self._spectra(signals))

    def _scaling(self, described: Array) -> tuple[Array, Array]:
        """One scale for all, so that the weak components stay weak."""
        return described.mean(axis=0), positive(np.sqrt(described.var(axis=0).mean(keepdims=True)))

    def _spectra(self, signals: Sequence[Trial]) -> Array:
        return np.sqrt(densities(signals, self.channels)).reshape(len(signals), -1)


class SVM(Learner):
    """A Gaussian support vector machine for each class against the rest. Classes only."""

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        from sklearn.svm import SVC

        layer = Gaussian.around(X, sharpness=2)
        members = targets(y)
        weights, bias = np.zeros(members.shape), np.zeros(members.shape[1])
        for n, member in enumerate(members.T):
            machine = SVC(gamma=layer.gamma).fit(X, member)
            weights[machine.support_, n], bias[n] = machine.dual_coef_[0], machine.intercept_[0]
        used = weights.any(axis=1)
        self.readout_ = Readout(weights[used], bias, (Gaussian(X[used], layer.gamma),))

    def _scores(self, X: Array) -> Array:
        return self.readout_(X)
