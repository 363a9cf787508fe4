"""Training and running a network: on a GPU if there is one, and in bfloat16 where that is fast."""

import copy
import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn
from tqdm import trange

from sensing.errors import SensingError
from sensing.recordings import Array

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BFLOAT16: bool = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    # The CPU must have it, and torch must not have been told to keep to older instructions.
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    and torch.ops.mkldnn._is_mkldnn_bf16_supported()
)
BATCH = 32
LEAST_STEPS = 12  # in an epoch: a small study is passed over several times
PATIENCE = 8  # epochs without a better held-out loss

Loss = Callable[[Sequence[Tensor], Tensor], Tensor]
State = dict[str, Tensor]


def label_loss(scores: Tensor, wanted: Tensor) -> Tensor:
    if wanted.is_floating_point():
        return nn.functional.mse_loss(scores[:, 0].float(), wanted)
    return nn.functional.cross_entropy(scores.float(), wanted)


class Network(nn.Module):
    """Takes signals of shape (batch, 1, channels, points), and gives scores."""

    def loss(self, signals: Sequence[Tensor], wanted: Tensor) -> Tensor:
        return label_loss(self(*signals), wanted)

    @property
    def size(self) -> int:
        return sum(weights.numel() for weights in self.parameters())


@dataclass(frozen=True)
class Examples:
    signals: list[Array]  # for each instrument, shape (examples, channels, points)
    wanted: Array  # class numbers, or standardised amounts
    periodic: list[bool]  # for each instrument, whether its signal may start at any point

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples([one[rows] for one in self.signals], self.wanted[rows], self.periodic)

    def batch(self, rows: Array) -> tuple[list[Tensor], Tensor]:
        """EEG is shifted round in time, so that a small panel is not learnt by heart."""
        signals = [
            _tensor(one[rows]).roll(int(torch.randint(one.shape[2], ())) * periodic, dims=3)
            for one, periodic in zip(self.signals, self.periodic, strict=True)
        ]
        return signals, torch.from_numpy(self.wanted[rows]).to(DEVICE)


def place(network: Network) -> Network:
    return network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


def frozen(network: Network) -> Network:
    """A copy that only predicts, with each batch normalisation folded into its convolution."""
    network = copy.deepcopy(network).eval().requires_grad_(False)
    for layers in [one for one in network.modules() if isinstance(one, nn.Sequential)]:
        for n in range(1, len(layers)):
            before, norm = layers[n - 1], layers[n]
            if isinstance(before, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                layers[n - 1], layers[n] = nn.utils.fuse_conv_bn_eval(before, norm), nn.Identity()
    for layer in network.modules():
        # Statistics stay exact: a feature may vary by less than bfloat16 tells from its mean.
        if BFLOAT16 and not isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            for weights in layer.parameters(recurse=False):
                weights.data = weights.data.bfloat16()
    return place(network)


@torch.inference_mode()
def run(network: Network, signals: Sequence[Array]) -> Array:
    """The scores of a `frozen` network."""
    dtype = torch.bfloat16 if BFLOAT16 else torch.float32
    parts = [
        network(*(_tensor(one[start : start + BATCH]).to(dtype) for one in signals))
        for start in range(0, len(signals[0]), BATCH)
    ]
    return torch.cat(parts).float().cpu().numpy()


def optimiser_for(network: Network) -> torch.optim.Optimizer:
    return torch.optim.AdamW(network.parameters(), weight_decay=0.01, fused=True)


def step(
    optimiser: torch.optim.Optimizer, loss: Loss, signals: Sequence[Tensor], wanted: Tensor
) -> None:
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=BFLOAT16):
        value = loss(signals, wanted)
    optimiser.zero_grad()
    torch.autograd.backward(value)
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0, foreach=True)
    optimiser.step()


@dataclass(frozen=True)
class Course:
    """How one network is trained. Each epoch passes over the examples once for each loss."""

    name: str
    epochs: int
    rate: float
    seed: int
    checkpoints: Path | None

    def train(
        self, network: Network, losses: Sequence[Loss], examples: Examples, held_out: Examples
    ) -> None:
        """Leaves the network as it was after the epoch with the least held-out loss."""
        file = self._checkpoint(network, len(losses), examples)
        optimiser = optimiser_for(place(network))
        best: State = {}
        history: list[float] = []
        if file and file.exists():
            best, history = _resume(file, network, optimiser)
        count = math.ceil(len(examples.wanted) / BATCH)
        progress = trange(len(history), self.epochs, desc=self.name, leave=False, disable=None)
        for epoch in progress:
            if self._is_over(history):
                break
            torch.manual_seed(self.seed * 100_003 + epoch)  # so that a resumed run is the same run
            network.train()
            batches = [
                (loss, rows.numpy())
                for loss in losses
                for _ in range(math.ceil(LEAST_STEPS / count))
                for rows in torch.randperm(len(examples.wanted)).tensor_split(count)
            ]
            for n, (loss, rows) in enumerate(batches):
                done = (epoch + (n + 1) / len(batches)) / self.epochs
                optimiser.param_groups[0]["lr"] = self.rate * min(10 * done, 1.05 - done)
                step(optimiser, loss, *examples.batch(rows))
            scores = torch.from_numpy(run(frozen(network), held_out.signals))
            history.append(float(label_loss(scores, torch.from_numpy(held_out.wanted))))
            if not math.isfinite(history[-1]):
                raise SensingError(f"the training of {self.name} diverged; try another --seed")
            if history[-1] == min(history):
                best = copy.deepcopy(network.state_dict())
            progress.set_postfix(held_out_loss=f"{history[-1]:.3f}")
            if file:
                now = {"now": network.state_dict(), **optimiser.state_dict()["state"]}
                _save(file, {"best": best} | ({} if self._is_over(history) else now), history)
        network.load_state_dict(best)

    def _is_over(self, history: list[float]) -> bool:
        since_best = len(history) - 1 - history.index(min(history)) if history else 0
        return len(history) >= self.epochs or since_best >= PATIENCE

    def _checkpoint(self, network: Network, passes: int, examples: Examples) -> Path | None:
        """Named for all that decides the run, so that no other run can resume from it."""
        if self.checkpoints is None:
            return None
        digest = hashlib.sha256(repr((self.epochs, self.rate, self.seed, passes, network)).encode())
        for array in (*examples.signals, examples.wanted):
            digest.update(array.tobytes())
        return self.checkpoints / f"{self.name}-{digest.hexdigest()[:16]}.safetensors"


def _tensor(signals: Array) -> Tensor:
    return torch.from_numpy(signals).to(DEVICE)[:, None]


def _save(file: Path, parts: dict[str, State], history: list[float]) -> None:
    tensors = {
        f"{part}/{name}": value.cpu().contiguous()
        for part, state in parts.items()
        for name, value in state.items()
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".part")
    safetensors.torch.save_file(tensors | {"run/history": torch.tensor(history)}, draft)
    draft.replace(file)


def _resume(
    file: Path, network: Network, optimiser: torch.optim.Optimizer
) -> tuple[State, list[float]]:
    try:
        tensors = safetensors.torch.load(file.read_bytes())
    except safetensors.SafetensorError as error:
        raise SensingError(f"{file}: is damaged; delete it to train afresh") from error
    parts: dict[str, State] = {}
    for key, value in tensors.items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = value
    network.load_state_dict(parts.get("now", parts["best"]))  # a finished run keeps only its best
    moments = {
        # The fused optimiser needs its state laid out in memory as the weights are.
        n: {k: torch.empty_like(weights).copy_(v) if v.ndim else v for k, v in state.items()}
        for n, weights in enumerate(network.parameters())
        if (state := parts.get(str(n)))
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return parts["best"], parts["run"]["history"].tolist()
