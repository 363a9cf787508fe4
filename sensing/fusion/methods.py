"""The paper's four feature sets and four classifiers."""

from collections.abc import Sequence

from sensing.enose.layout import SensorLayout
from sensing.fusion.cnn import CNNFeatures
from sensing.fusion.elm import DELM, ELM, GEELM, KELM
from sensing.fusion.features import (
    LDAFeatures,
    PCAFeatures,
    Readings,
    Reduced,
    Reducer,
    ScaledSpectrum,
)
from sensing.instruments import Layout
from sensing.learning.base import Features
from sensing.learning.method import Method
from sensing.spectra.layout import BandLayout


def reducers() -> dict[str, Reducer | None]:
    return {"raw": None, "pca": PCAFeatures(), "lda": LDAFeatures(), "cnn": CNNFeatures()}


def classifiers(feature_set: str) -> dict[str, ELM]:
    """Each with the paper's range of L for that feature set."""
    machines = {"elm": ELM(), "kelm": KELM(), "delm": DELM(), "geelm": GEELM()}
    if feature_set == "raw":
        for machine in machines.values():
            machine.L = (*machine.L, 2000)
    return machines


def scaled_signals(layouts: Sequence[Layout]) -> dict[int, Features]:
    """For each e-nose or spectrometer among the layouts, by its column."""
    features: dict[int, Features] = {}
    for column, layout in enumerate(layouts):
        if isinstance(layout, SensorLayout):
            features[column] = Readings(layout.readings)
        elif isinstance(layout, BandLayout):
            features[column] = ScaledSpectrum()
    return features


def paper_methods(layouts: Sequence[Layout]) -> dict[str, Method]:
    """The sixteen methods, from raw-elm to cnn-geelm."""
    if not (features := scaled_signals(layouts)):
        return {}
    return {
        f"{feature_set}-{name}": Method(
            features, Reduced(reducer, machine) if reducer else machine, balanced=False
        )
        for feature_set, reducer in reducers().items()
        for name, machine in classifiers(feature_set).items()
    }
