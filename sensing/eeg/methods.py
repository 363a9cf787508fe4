"""The methods for EEG, by name."""

from collections.abc import Sequence

from sensing.eeg.layout import ElectrodeLayout
from sensing.eeg.networks import Identity, Preference, Training
from sensing.eeg.odours import SVM, SpectralComponents, paper_channels
from sensing.enose.layout import SensorLayout
from sensing.instruments import Layout
from sensing.learning.base import Features, Learner
from sensing.learning.method import Method
from sensing.learning.nonlinear import Perceptron


def classical_methods(layouts: Sequence[Layout], amounts: bool) -> dict[str, Learner]:
    """All four, whichever of them `auto` tries, with any other instrument's features beside."""
    return {
        name: layout.method(name, amounts, column, summaries(layouts, without=column))
        for column, layout in enumerate(layouts)
        if isinstance(layout, ElectrodeLayout)
        for name in ("bilateral", "power", "tangent", "spectrum")
    }


def summaries(layouts: Sequence[Layout], without: int | None = None) -> dict[int, Features]:
    return {column: one.summary() for column, one in enumerate(layouts) if column != without}


def preference_methods(layouts: Sequence[Layout], training: Training) -> dict[str, Learner]:
    """BMFNet, its ablations and its baselines, on whichever of its instruments the study has."""
    columns, readings = {}, 0
    for column, layout in enumerate(layouts):
        if isinstance(layout, SensorLayout):
            columns["enose"], readings = column, layout.readings
    for column, layout in enumerate(layouts):
        if isinstance(layout, ElectrodeLayout):
            columns["eeg"] = column
    if len(columns) < len(layouts):
        return {}
    variants = {"bmfnet": "student", "bmfnet-teacher": "teacher"}
    ablations = ["undistilled"] + ["no-aefm", "no-alignment"] * (len(columns) == 2)
    variants |= {f"bmfnet-{name}": name for name in ablations}
    methods: dict[str, Learner] = {
        name: Preference(columns, variant, training, readings) for name, variant in variants.items()
    }
    for instrument, column in columns.items():
        alone = {f"{instrument}-{encoder}": encoder for encoder in ("resnet18", "alexnet")}
        if len(columns) == 2:
            alone["bnet" if instrument == "eeg" else "mnet"] = "undistilled"
        for name, variant in alone.items():
            methods[name] = Preference({instrument: column}, variant, training, readings)
    return methods


def identity_methods(layouts: Sequence[Layout], training: Training) -> dict[str, Learner]:
    """CBR-Net and its ablations."""
    return {
        f"cbrnet-{without}".rstrip("-"): Identity(column, layout.electrodes, without, training)
        for column, layout in enumerate(layouts)
        if isinstance(layout, ElectrodeLayout)
        for without in ("", "s", "t", "rc", "fc")
    }


def odour_methods(layouts: Sequence[Layout]) -> dict[str, Learner]:
    return {
        name: Method({column: SpectralComponents(paper_channels(layout.electrodes))}, learner)
        for column, layout in enumerate(layouts)
        if isinstance(layout, ElectrodeLayout)
        for name, learner in {"psd-svm": SVM(), "psd-bpnn": Perceptron()}.items()
    }
