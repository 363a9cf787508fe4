"""A study's wavelengths, and the methods that suit spectra."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sensing.errors import SensingError
from sensing.learning.base import Features
from sensing.learning.linear import LDA, PLS, Ridge
from sensing.learning.method import Method
from sensing.learning.nonlinear import Kernel, Trees
from sensing.recordings import Array, Recording, resample
from sensing.spectra.features import Pretreated
from sensing.spectra.read import MIN_BANDS

_LOST_SHARE = 0.2  # of the bands; with more missing, a spectrum is refused


@dataclass(frozen=True)
class BandLayout:
    wavelengths: Array  # ascending
    numbered: bool  # the files give no wavelengths, so bands are only counted

    @classmethod
    def of(
        cls, recordings: Sequence[Recording], chosen: Sequence[str], labels: Collection[str]
    ) -> Self:
        """The commonest grid, less the bands in which most spectra have no value."""
        grids = Counter(_grid(recording).tobytes() for recording in recordings)
        commonest = grids.most_common(1)[0][0]
        usual = [r for r in recordings if _grid(r).tobytes() == commonest]
        lost = np.mean([np.isnan(recording.values[0]) for recording in usual], axis=0)
        numbered = usual[0].wavelengths is None
        wavelengths = np.unique(_grid(usual[0])[(lost < 0.5) | numbered])
        if len(wavelengths) < MIN_BANDS:
            raise SensingError(f"{usual[0].name}: has fewer than {MIN_BANDS} usable bands")
        return cls(wavelengths, numbered)

    @property
    def left_out(self) -> dict[str, str]:
        return {}

    @property
    def one_per_row(self) -> bool:
        return True

    def conform(self, recording: Recording) -> Array:
        """Shape (1, bands), resampled to the study's wavelengths."""
        wanted = self.wavelengths
        known, order = np.unique(_grid(recording), return_index=True)
        if self.numbered != (recording.wavelengths is None):
            raise SensingError(f"{recording.name}: only one of it and the study gives wavelengths")
        if self.numbered and len(known) != len(wanted):
            raise SensingError(f"{recording.name}: has {len(known)} bands, not {len(wanted)}")
        slack = 1.01 * np.diff(wanted)[[0, -1]]  # grids may be offset by up to a band
        if known[0] > wanted[0] + slack[0] or known[-1] < wanted[-1] - slack[1]:
            raise SensingError(
                f"{recording.name}: covers {known[0]:g} to {known[-1]:g}, "
                f"and the study needs {wanted[0]:g} to {wanted[-1]:g}"
            )
        values = recording.values[:, order]
        if np.interp(wanted, known, np.isnan(values[0])).mean() > _LOST_SHARE:
            raise SensingError(f"{recording.name}: over {_LOST_SHARE:.0%} of its bands are missing")
        return resample(values, known, wanted)

    def curves(self, signal: Array) -> dict[str, Array]:
        return {"spectrum": signal[0]}

    def summary(self) -> Features:
        return Pretreated()

    def fingerprints(self) -> list[Features]:
        return [Pretreated()]

    def drift_features(self) -> Features | None:
        return None

    def methods(self, amounts: bool) -> dict[str, Method]:
        name, linear = ("ridge", Ridge()) if amounts else ("lda", LDA())
        return {
            name: Method({0: Pretreated()}, linear),
            "pls": Method({0: Pretreated()}, PLS()),
            "kernel": Method({0: Pretreated()}, Kernel()),
            f"derivative-{name}": Method({0: Pretreated(derivative=1)}, linear),
            "derivative-kernel": Method({0: Pretreated(derivative=1)}, Kernel()),
            "derivative-trees": Method({0: Pretreated(derivative=1)}, Trees()),
            f"plain-{name}": Method({0: Pretreated(snv=False)}, linear),
        }


def _grid(recording: Recording) -> Array:
    if recording.wavelengths is None:
        return np.arange(1.0, recording.values.shape[1] + 1)
    return recording.wavelengths
