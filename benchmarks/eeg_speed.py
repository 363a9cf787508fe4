"""CPU time of the networks beside eager fp32 torch, and of the student beside its teacher.

python benchmarks/eeg_speed.py [WIDTH]
"""

import copy
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor

from sensing.eeg import training
from sensing.eeg.bmfnet import BMFNet, Trace
from sensing.eeg.cbrnet import CBRNet
from sensing.eeg.training import BATCH, Network


def milliseconds(job: Callable[[], object]) -> float:
    """For each example: the least of three runs, after one to warm up."""
    times = []
    for _ in range(4):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times[1:]) / BATCH


def measure(name: str, network: Network, signals: list[Tensor]) -> float:
    wanted, plain = torch.randint(2, (BATCH,)), copy.deepcopy(network)
    adam = torch.optim.AdamW(plain.parameters())

    def eager() -> Tensor:
        # With a trace, every block computes all of its tokens, as the paper describes.
        return plain.run(signals, Trace())[0] if isinstance(plain, BMFNet) else plain(*signals)

    def eager_step() -> None:
        adam.zero_grad()
        training.label_loss(eager(), wanted).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 1.0)
        adam.step()

    optimiser = training.optimiser_for(training.place(network))
    steps = [
        milliseconds(lambda: training.step(optimiser, network.loss, signals, wanted)),
        milliseconds(eager_step),
    ]
    frozen, arrays = training.frozen(network), [one[:, 0].numpy() for one in signals]
    plain.eval()
    runs = [
        milliseconds(lambda: training.run(frozen, arrays)),
        milliseconds(torch.no_grad()(eager)),
    ]
    cells = [f"{ours:.2f} | {theirs / ours:.1f}×" for ours, theirs in (steps, runs)]
    print(f"| {name} | {network.size:,} | {' | '.join(cells)} |", flush=True)
    return runs[0]


def main(width: str = "1") -> None:
    share = float(width)
    pair = [torch.randn(BATCH, 1, 10, 90), torch.randn(BATCH, 1, 21, 256)]
    print("| network | parameters | training, ms | speed-up | prediction, ms | speed-up |")
    teacher = measure("teacher", BMFNet(2, round(320 * share), teacher=True), pair)
    student = measure("student", BMFNet(2, round(320 * share)), pair)
    measure("CBR-Net", CBRNet(16, 28, 128, share), [torch.randn(BATCH, 1, 28, 128)])
    print(f"The student predicts {teacher / student:.2f} times as fast as the teacher.")


if __name__ == "__main__":
    main(*sys.argv[1:])
