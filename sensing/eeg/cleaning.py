"""CBR-Net's preprocessing: a notch, a band-pass, the average reference and ICA."""

import warnings
from collections.abc import Sequence

import numpy as np

from sensing.eeg.trials import RATE, band_pass
from sensing.recordings import Array

LEAST_CHANNELS = 8  # with fewer, the average and each component hold too much of the brain
_MOST_COMPONENTS = 20
_MOST_WINDOWS = 300
_NEAR_EYES = ("Fp", "AF", "F7", "F8")


def filtered(windows: Array) -> Array:
    """Without 50 Hz, and from 1 to 50 Hz."""
    from scipy.signal import filtfilt, iirnotch

    return band_pass(filtfilt(*iirnotch(50, 30, fs=RATE), windows), 1, 50)


def cleaning_matrix(windows: Array, electrodes: Sequence[str], seed: int) -> Array:
    """The matrix that takes `filtered` windows to the average reference, without artefacts.

    A component is of the eyes if it is spiky and strongest beside them, and of a muscle if most
    of its power lies above 20 Hz. At most a third are removed.
    """
    count = len(electrodes)
    if count < LEAST_CHANNELS:
        return np.eye(count)
    import mne
    from scipy.stats import kurtosis

    reference = np.eye(count) - 1 / count
    sample = reference @ windows[:: 1 + len(windows) // _MOST_WINDOWS]
    joined = np.hstack(list(sample))
    rank = int(np.linalg.matrix_rank(joined, rtol=1e-4))
    if rank < 2:
        return reference
    with warnings.catch_warnings(action="ignore"), mne.use_log_level("error"):
        raw = mne.io.RawArray(joined * 1e-6, mne.create_info(list(electrodes), RATE, "eeg"))
        ica = mne.preprocessing.ICA(min(rank, _MOST_COMPONENTS), max_iter=200, random_state=seed)
        ica.fit(raw)
    # All channels are of one type, so MNE scales them alike, and the scale cancels.
    maps = ica.get_components()
    unmixing = ica.unmixing_matrix_ @ ica.pca_components_[: ica.n_components_]
    sources = unmixing @ joined
    spikiness = kurtosis(sources, axis=1)
    frontal = np.array([electrodes[n].startswith(_NEAR_EYES) for n in np.abs(maps).argmax(axis=0)])
    power = np.abs(np.fft.rfft(sources)) ** 2
    fast = power[:, np.fft.rfftfreq(sources.shape[1], 1 / RATE) > 20].sum(1) / power.sum(1)
    suspects = np.flatnonzero((frontal & (spikiness > 5)) | (fast > 0.6))
    removed = suspects[np.argsort(-spikiness[suspects])][: len(sources) // 3]
    return np.asarray((np.eye(count) - maps[:, removed] @ unmixing[removed]) @ reference)
