"""BMFNet and CBR-Net as learners. They keep plain arrays, and import torch only to run."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sensing.eeg.cleaning import cleaning_matrix, filtered
from sensing.eeg.trials import RATE, band_pass, stack
from sensing.learning.base import Learner, are_amounts, calibrate, positive, targets
from sensing.learning.folds import inner_splits
from sensing.learning.method import mean_by_owner
from sensing.recordings import Array, resample

if TYPE_CHECKING:
    from sensing.eeg.training import Course, Examples, Network

ENOSE_POINTS = 90
_FURTHEST = 8  # standard deviations


@dataclass(frozen=True)
class Training:
    width: float = 0.25  # as a share of the paper's
    epochs: int = 30  # at most
    seed: int = 0
    checkpoints: Path | None = None


class NetworkLearner(Learner):
    """Trains on windows. A fifth of the training groups say when to stop, and calibrate it."""

    calibrated = uses_torch = True
    training: Training

    def network(self) -> "Network":
        """As it was fitted."""
        import torch

        network = self.build(self.outputs_)
        network.load_state_dict({k: torch.tensor(v) for k, v in self.weights_.items()})
        return network

    def build(self, outputs: int) -> "Network":
        """Untrained."""
        raise NotImplementedError

    def _windows(self, X: Array) -> tuple[dict[str, Array], Array]:
        """By instrument, shape (windows, channels, points); and the row of X that each is from."""
        raise NotImplementedError

    def _course(self) -> "Course":
        raise NotImplementedError

    def _train(self, network: "Network", examples: "Examples", held_out: "Examples") -> None:
        self._course().train(network, [network.loss], examples, held_out)

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        import torch

        from sensing.eeg.training import Examples, frozen, run

        signals, owners = self._windows(X)
        self.scaling_ = {name: _scaling(one) for name, one in signals.items()}
        truth = targets(y)[owners]
        self.outputs_ = truth.shape[1]
        self.offset_, self.factor_ = 0.0, 1.0
        wanted = truth.argmax(axis=1)
        if are_amounts(y):
            self.offset_, self.factor_ = float(y.mean()), float(positive(y.std()))
            wanted = ((y[owners] - self.offset_) / self.factor_).astype(np.float32)
        examples = Examples(self._scaled(signals), wanted, [name == "eeg" for name in signals])
        train, test = inner_splits(y[owners], groups[owners], count=5)[-1]
        with torch.random.fork_rng():
            torch.manual_seed(self.training.seed)
            network = self.build(self.outputs_)
            self._train(network, examples[train], examples[test])
        self.weights_ = {k: v.cpu().numpy() for k, v in network.state_dict().items()}
        if not are_amounts(y):
            scores = run(frozen(network), examples[test].signals).astype(float)
            self.factor_ = calibrate(scores, truth[test])[0]

    def _scores(self, X: Array) -> Array:
        from sensing.eeg.training import frozen, run

        signals, owners = self._windows(X)
        scores = run(frozen(self.network()), self._scaled(signals)).astype(float)
        return mean_by_owner(self.normalise(self.offset_ + self.factor_ * scores), owners)

    def _scaled(self, signals: dict[str, Array]) -> list[Array]:
        return [
            np.clip((signals[name] - offset) / scale, -_FURTHEST, _FURTHEST).astype(np.float32)
            for name, (offset, scale) in self.scaling_.items()
        ]


class Preference(NetworkLearner):
    """BMFNet on the `columns` of X that hold "enose", "eeg" or both, in that order.

    `variant` is "student", "teacher", one of the ablations "undistilled", "no-aefm" and
    "no-alignment", or one of the baselines "alexnet" and "resnet18". An e-nose's first `readings`
    are used.
    """

    def __init__(
        self, columns: dict[str, int], variant: str, training: Training, readings: int = 0
    ) -> None:
        self.columns = columns
        self.variant = variant
        self.training = training
        self.readings = readings

    @property
    def _width(self) -> int:
        return 40 * max(1, round(8 * self.training.width))

    def build(self, outputs: int) -> "Network":
        from sensing.eeg.bmfnet import Baseline, BMFNet

        if self.variant in ("alexnet", "resnet18"):
            return Baseline(outputs, self._width, self.variant)
        return BMFNet(
            outputs,
            self._width,
            list(self.columns),
            teacher=self.variant == "teacher",
            aefm=self.variant != "no-aefm",
            alignment=self.variant != "no-alignment",
        )

    def _windows(self, X: Array) -> tuple[dict[str, Array], Array]:
        signals, owners = {}, np.arange(len(X))
        if "eeg" in self.columns:
            windows, owners = stack([trial.windows for trial in X[:, self.columns["eeg"]]])
            signals["eeg"] = band_pass(windows, 0.5, 45)
        if "enose" in self.columns:
            points = np.linspace(0, self.readings - 1, ENOSE_POINTS)
            curves = [
                resample(one, np.arange(one.shape[1]), points)
                for one in X[:, self.columns["enose"]]
            ]
            signals["enose"] = np.array(curves)[owners]
        return {name: signals[name] for name in self.columns}, owners

    def _course(self) -> "Course":
        from sensing.eeg.training import Course

        name, given = "-".join([*self.columns, self.variant]), self.training
        return Course(name, given.epochs, 0.06 / self._width, given.seed, given.checkpoints)

    def _train(self, network: "Network", examples: "Examples", held_out: "Examples") -> None:
        """The paper's Algorithm 1. The student starts from the teacher's encoders."""
        from sensing.eeg.bmfnet import BMFNet
        from sensing.eeg.training import frozen

        if self.variant != "student":
            return super()._train(network, examples, held_out)
        import torch

        learner = self.fresh(variant="teacher")
        torch.manual_seed(self.training.seed)
        teacher = learner.build(self.outputs_)
        learner._train(teacher, examples, held_out)
        assert isinstance(network, BMFNet) and isinstance(teacher, BMFNet)
        network.encoders.load_state_dict(teacher.encoders.state_dict())
        network.embeddings.load_state_dict(teacher.embeddings.state_dict())
        guided = partial(network.loss_under, frozen(teacher))  # type: ignore[arg-type]
        return self._course().train(network, [network.loss, guided], examples, held_out)


class Identity(NetworkLearner):
    """CBR-Net on each second of the EEG in a `column` of X. `without` is as for `CBRNet`."""

    def __init__(
        self, column: int, electrodes: tuple[str, ...], without: str, training: Training
    ) -> None:
        self.column = column
        self.electrodes = electrodes
        self.without = without
        self.training = training

    def _fit(self, X: Array, y: Array, groups: Array) -> None:
        windows = stack([trial.windows for trial in X[:, self.column]])[0]
        self.points_ = min(RATE, windows.shape[2])
        self.cleaning_ = cleaning_matrix(filtered(windows), self.electrodes, self.training.seed)
        super()._fit(X, y, groups)

    def build(self, outputs: int) -> "Network":
        from sensing.eeg.cbrnet import CBRNet

        shape = len(self.electrodes), self.points_
        return CBRNet(outputs, *shape, self.training.width, self.without)

    def _windows(self, X: Array) -> tuple[dict[str, Array], Array]:
        windows, owners = stack([trial.windows for trial in X[:, self.column]])
        clean, each = self.cleaning_ @ filtered(windows), windows.shape[2] // self.points_
        seconds = np.stack(np.split(clean[..., : each * self.points_], each, axis=2), axis=1)
        return {"eeg": seconds.reshape(-1, *seconds.shape[2:])}, np.repeat(owners, each)

    def _course(self) -> "Course":
        from sensing.eeg.training import Course

        name, given = f"cbrnet-{self.without}".rstrip("-"), self.training
        return Course(name, given.epochs, 1e-3 / given.width**0.8, given.seed, given.checkpoints)


def _scaling(signals: Array) -> tuple[Array, Array]:
    """Each channel's mean and spread. The spread is a quantile, since artefacts are huge."""
    sample = signals[:: 1 + len(signals) // 500]
    offset = sample.mean(axis=(0, 2))[:, None]
    return offset, positive(np.quantile(np.abs(sample - offset), 0.68, axis=(0, 2)))[:, None]
