"""The training loop that the tagger and the detector share."""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol, TypeVar

import torch
from safetensors.torch import save_file
from tqdm import tqdm

from detectors.errors import DetectorError
from detectors.saved import WEIGHTS

Batch = TypeVar("Batch", covariant=True)

WARM_UP = 0.05  # of the run
AVERAGE_DECAY = 0.99

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
FAST_BFLOAT16: bool = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)


class Batches(Protocol[Batch]):
    def __iter__(self) -> Iterator[Batch]: ...
    def __len__(self) -> int: ...


def fit(
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Callable[[int], Batches[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    *,
    epochs: int,
    folder: Path,
    run: str,
    save_frozen: bool = True,
) -> None:
    """Train on `batches(epoch)`, and save a running average of the weights into `folder`.

    A checkpoint follows each epoch. A later call with the same `run`, which should sum up the data
    and the settings, goes on from it.
    """
    state = network.state_dict()
    for name, weight in network.named_parameters():
        if not (save_frozen or weight.requires_grad):
            del state[name]
    average = copy.deepcopy(state)
    peaks = [group["lr"] for group in optimiser.param_groups]
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, done = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        if saved["run"] != run:
            raise DetectorError(
                f"{checkpoint} is from a run with other data or settings; "
                "delete it or choose another folder"
            )
        network.load_state_dict(saved["state"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        average, done = saved["average"], saved["epochs"]

    for epoch in range(done, epochs):
        torch.manual_seed(epoch)
        todo, total = batches(epoch), 0.0
        bar = tqdm(todo, desc=f"Epoch {epoch + 1}/{epochs}", unit="batch", mininterval=2)
        for step, batch in enumerate(bar):
            progress = (epoch + (step + 0.5) / len(todo)) / epochs
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            with torch.autocast(DEVICE.type, torch.bfloat16, enabled=FAST_BFLOAT16):
                value = loss(batch)
            optimiser.zero_grad()
            value.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            _follow(average, state, steps=epoch * len(todo) + step)
            total += value.item()
            bar.set_postfix(loss=total / (step + 1), refresh=False)
        saved = {"run": run, "epochs": epoch + 1, "state": state, "average": average}
        torch.save(saved | {"optimiser": optimiser.state_dict()}, checkpoint.with_suffix(".tmp"))
        checkpoint.with_suffix(".tmp").replace(checkpoint)

    halved = {k: v.half() if v.is_floating_point() else v for k, v in average.items()}
    save_file({name: value.cpu().contiguous() for name, value in halved.items()}, folder / WEIGHTS)
    checkpoint.unlink()


def _follow(average: dict[str, torch.Tensor], state: dict[str, torch.Tensor], steps: int) -> None:
    decay = min(AVERAGE_DECAY, steps / (steps + 9))  # so that a short run forgets its start too
    for name, value in state.items():
        if value.is_floating_point():
            average[name].lerp_(value, 1 - decay)
