"""BMFNet and CBR-Net beside the same networks in eager fp32 torch, on a batch of random signals."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.speed.measuring import Bench, Row, Run, call, timed
from sensing.recordings import Array

if TYPE_CHECKING:
    from torch import Tensor

    from sensing.eeg.training import Network

TEACHER, STUDENT, CBRNET = "BMFNet's teacher", "BMFNet's student", "CBR-Net"
WIDTHS = {0.25: "default width", 1: "paper's width"}
REPEATS = {0.25: 15, 1: 3}
CLASSES = 16


def rows(bench: Bench) -> Iterator[Row]:
    for width, size in WIDTHS.items():
        batch, predictions = f"a batch of 32, {size}", {}
        for name, work in product((TEACHER, STUDENT, CBRNET), (training_step, prediction)):
            ours, theirs = (call(work, name, width, eager) for eager in (False, True))
            if work is prediction:
                predictions[name] = ours
            what = f"{name}, {work.__name__.replace('_', ' ')}"
            agreement = _agreement("scores" if work is prediction else "gradients", ours, theirs)
            yield Row(what, "Python", batch, ours, "eager fp32 torch", theirs, agreement, times=2)
        student, teacher = predictions[STUDENT], predictions[TEACHER]
        yield Row(f"{STUDENT}, prediction", "Python", batch, student, "its teacher", teacher)


def training_step(name: str, width: float, eager: bool) -> tuple[float, Array]:
    """Forward, backward, clipping and AdamW. The result is the first step's gradient."""
    import torch

    from sensing.eeg import training

    network, signals = _untrained(name, width)
    wanted = torch.randint(CLASSES, (training.BATCH,))
    if eager:
        optimiser: torch.optim.Optimizer = torch.optim.AdamW(network.parameters())
    else:
        optimiser = training.optimiser_for(training.place(network))
        signals, wanted = [one.to(training.DEVICE) for one in signals], wanted.to(training.DEVICE)

    def eager_step() -> None:
        optimiser.zero_grad()
        scores, misalignment = _in_full(network, signals)
        torch.autograd.backward(training.label_loss(scores, wanted) + misalignment)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()

    step = eager_step if eager else lambda: training.step(optimiser, network.loss, signals, wanted)
    step()
    gradient = torch.cat(
        [one.grad.flatten() for one in network.parameters() if one.grad is not None]
    )
    return timed(step, REPEATS[width])[0], gradient.cpu().numpy()


def prediction(name: str, width: float, eager: bool) -> tuple[float, Array]:
    import torch

    from sensing.eeg import training

    network, signals = _untrained(name, width)
    network = network.eval() if eager else training.frozen(network)

    @torch.inference_mode()
    def predict() -> Array:
        if eager:
            return _in_full(network, signals)[0].numpy()
        return training.run(network, [one[:, 0].numpy() for one in signals])

    predict()
    return timed(predict, REPEATS[width])


def _untrained(name: str, width: float) -> "tuple[Network, list[Tensor]]":
    """With inputs of its paper's shapes. Both are the same in every process."""
    import torch

    from sensing.eeg.bmfnet import BMFNet
    from sensing.eeg.cbrnet import CBRNet
    from sensing.eeg.training import BATCH

    torch.manual_seed(0)
    if name == CBRNET:
        return CBRNet(CLASSES, 28, 128, width), [torch.randn(BATCH, 1, 28, 128)]
    network = BMFNet(CLASSES, round(320 * width), teacher=name == TEACHER)
    return network, [torch.randn(BATCH, 1, 10, 90), torch.randn(BATCH, 1, 21, 256)]


def _in_full(network: "Network", signals: "list[Tensor]") -> "tuple[Tensor, Tensor | int]":
    """With a trace, each of BMFNet's blocks computes all its tokens, as the paper describes."""
    from sensing.eeg.bmfnet import BMFNet, Trace

    return network.run(signals, Trace()) if isinstance(network, BMFNet) else (network(*signals), 0)


def _agreement(what: str, ours: Run, theirs: Run) -> str:
    return (
        f"{what} correlate at {np.corrcoef(ours.result.ravel(), theirs.result.ravel())[0, 1]:.4f}"
    )
