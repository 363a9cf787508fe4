"""The kinds of instrument. A new kind needs a reader, a layout and a line in INSTRUMENTS."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sensing.eeg import read as eeg
from sensing.eeg.layout import ElectrodeLayout
from sensing.enose import read as enose
from sensing.enose.layout import SensorLayout
from sensing.errors import SensingError
from sensing.learning.base import Features, Learner
from sensing.recordings import Array, Recording, Signal
from sensing.spectra import read as spectra
from sensing.spectra.layout import BandLayout


class Layout(Protocol):
    """The shape that a study's recordings share. It is saved with the model."""

    @property
    def left_out(self) -> dict[str, str]:
        """The channels that are not used, with the reason."""

    @property
    def one_per_row(self) -> bool:
        """Whether a table's rows are recordings, and not the readings of one."""

    def conform(self, recording: Recording) -> Signal:
        """The recording in the study's shape, or SensingError."""

    def curves(self, signal: Signal) -> dict[str, Array]:
        """A signal's curves by name, to plot."""

    def summary(self) -> Features:
        """The features to use beside another instrument's."""

    def fingerprints(self) -> list[Features]:
        """Sets of features, by any of which a recording may be found unfamiliar."""

    def drift_features(self) -> Features | None:
        """The features in which a new day's batch is corrected for drift, if it should be."""

    def methods(self, amounts: bool) -> Mapping[str, Learner]:
        """The methods that `auto` chooses from, each for column 0 of X."""


@dataclass(frozen=True)
class Instrument:
    suffixes: Collection[str]
    read: Callable[[Path, Mapping[str, str], bool | None], list[Recording]]
    layout: Callable[[Sequence[Recording], Sequence[str], Collection[str]], Layout]


INSTRUMENTS = {
    "enose": Instrument(enose.SUFFIXES, enose.read_enose, SensorLayout.of),
    "spectra": Instrument(spectra.SUFFIXES, spectra.read_spectra, BandLayout.of),
    "eeg": Instrument(eeg.SUFFIXES, eeg.read_eeg, ElectrodeLayout.of),
}


def parse_kind(kind: str) -> tuple[str, ...]:
    """The instruments of a kind such as "enose" or "enose+spectra"."""
    instruments = tuple(part.strip() for part in kind.lower().split("+"))
    if unknown := [name for name in instruments if name not in INSTRUMENTS]:
        raise SensingError(
            f"{unknown[0]!r} is no kind of instrument; use {', '.join(INSTRUMENTS)}, "
            "or two joined by +"
        )
    return instruments


def instrument_names(instruments: Sequence[str]) -> list[str]:
    """A name for each, which is also its manifest column: spectra, spectra2."""
    counts = (instruments[: n + 1].count(name) for n, name in enumerate(instruments))
    return [f"{name}{n if n > 1 else ''}" for name, n in zip(instruments, counts, strict=True)]
