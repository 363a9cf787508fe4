"""BMFNet, from "Human-machine cooperative multimodal learning method for cross-subject olfactory
preference recognition". Equation numbers are the paper's.

A width of 320 is the paper's. Narrower networks, in steps of 40, also have fewer tokens.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sensing.eeg.encoders import alexnet, resnet18
from sensing.eeg.training import Network, label_loss

HEADS = 8
HARD_SHARE = 0.3  # α
TEMPERATURE = 3
_MANY_TOKENS = 100  # over fewer, torch's softmax takes twice as long in bfloat16 as in float32


@dataclass
class Trace:
    """What distillation compares: by module, each guiding block's attention and hidden state."""

    blocks: dict[str, list[Tensor]] = field(default_factory=dict)
    summary: Tensor = field(default_factory=Tensor)  # what enters the last layer


class Embedding(nn.Module):
    """Folds features into a map with `columns`; each patch is a token, after a class token."""

    def __init__(self, features: int, columns: int, patch: tuple[int, int], width: int) -> None:
        super().__init__()
        self.columns, self.patch = columns, patch
        size = patch[0] * patch[1]
        # Without this, the alignment loss shrinks both encoders' features until nothing is learnt.
        self.norm = nn.BatchNorm1d(features, affine=False, momentum=0.3)
        self.project = nn.Linear(size, width)  # a convolution whose stride is its kernel
        self.first = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(0.2 * torch.randn(1, 1 + features // size, width))

    def forward(self, features: Tensor) -> Tensor:
        high, wide = self.patch
        patches = self.norm(features).reshape(len(features), -1, high, self.columns // wide, wide)
        tokens = self.project(patches.transpose(2, 3).reshape(len(features), -1, high * wide))
        first = self.first.to(tokens.dtype).expand(len(tokens), -1, -1)
        return torch.cat([first, tokens], dim=1) + self.positions.to(tokens.dtype)


class Block(nn.Module):
    """Equations 1 to 3. With `crossmodal`, queries and keys come from different instruments."""

    def __init__(self, width: int, crossmodal: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query_norm = nn.LayerNorm(width) if crossmodal else None
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.merge = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, x: Tensor, asking: Tensor, kept: list[Tensor] | None) -> Tensor:
        """One token for each of `asking`. The attention and the result are added to `kept`."""
        normed = self.norm(x)
        query = self.query_norm(asking) if self.query_norm else normed[:, : asking.shape[1]]
        q = _by_head(self.query(query)) * (x.shape[2] / HEADS) ** -0.5
        attention, answer = (self._attend_once if q.shape[2] == 1 else self._attend)(q, normed)
        y = self.merge(answer.transpose(1, 2).flatten(2)) + asking
        z: Tensor = self.mlp(y) + y
        if kept is not None:
            kept += [attention, z]
        return z

    def _attend(self, q: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        k, v = map(_by_head, self.key_value(tokens).chunk(2, dim=2))
        precision = torch.float32 if tokens.shape[1] < _MANY_TOKENS else None
        attention = (q @ k.mT).softmax(3, precision).to(v.dtype)
        return attention, attention @ v

    def _attend_once(self, q: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The same for one query, which is quicker to project than all the tokens are."""
        to_key, to_value = self.key_value.weight.view(2, HEADS, q.shape[3], -1)
        bias = self.key_value.bias.view(2, HEADS, -1)[1]  # the keys' own cancels in the softmax
        probes = torch.einsum("bhqf,hfw->bhw", q, to_key)
        attention = (probes @ tokens.mT).softmax(2)
        answer = torch.einsum("bhw,hfw->bhf", attention @ tokens, to_value) + bias
        return attention[:, :, None], answer[:, :, None]


def _by_head(tokens: Tensor) -> Tensor:
    """Shape (batch, heads, tokens, features)."""
    return torch.unflatten(tokens, 2, (HEADS, -1)).transpose(1, 2)


class Stack(nn.Module):
    """Blocks in series. Those that are crossmodal take their queries from the e-nose."""

    def __init__(self, width: int, crossmodal: Sequence[bool], guides: Sequence[int]) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(width, one) for one in crossmodal)
        self.guides = guides

    def forward(self, x: Tensor, enose: Tensor | None, kept: list[Tensor] | None) -> Tensor:
        """The class token."""
        for n, block in enumerate(self.blocks):
            asking = enose if block.query_norm and enose is not None else x
            if kept is None and n == len(self.blocks) - 1:
                asking = asking[:, :1]  # nothing reads the last block's other tokens
            x = block(x, asking, kept if n in self.guides else None)
        return x[:, 0]


class BMFNet(Network):
    """Takes a signal for each of `instruments`: "enose", "eeg" or both, in that order.

    With one instrument there is no MFI module, and this is the paper's MNet or BNet.
    """

    def __init__(
        self,
        outputs: int,
        width: int = 320,
        instruments: Sequence[str] = ("enose", "eeg"),
        teacher: bool = False,
        aefm: bool = True,
        alignment: bool = True,
    ) -> None:
        super().__init__()
        depth, paired = 4 if teacher else 2, len(instruments) == 2
        self.aligns = alignment and paired
        self.encoders = nn.ModuleList(
            (resnet18 if name == "eeg" else alexnet)(width) for name in instruments
        )
        self.stacks, guides = nn.ModuleDict(), (depth // 2 - 1, depth - 1)
        if paired:
            self.stacks["mfi"] = Stack(width, [True, False] * (depth // 2), (depth - 2, depth - 1))
        if aefm:
            self.stacks["aefm"] = Stack(width, [False] * depth, guides)
        self.embeddings = nn.ModuleDict(
            {name: Embedding(width, 20, (1, 2), width) for name in self.stacks}
        )
        branches = len(self.stacks)
        if paired:
            self.embeddings["enose"] = Embedding(width, 20, (1, 2), width)
        self.embeddings["ff"] = Embedding(branches * width, branches * 20, (2, 4), width)
        self.stacks["ff"] = Stack(width, [False] * depth, guides)
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, outputs)

    def forward(self, *signals: Tensor) -> Tensor:
        return self.run(signals)[0]

    def run(self, signals: Sequence[Tensor], trace: Trace | None = None) -> tuple[Tensor, Tensor]:
        """The scores, and the alignment loss."""
        features = [encode(x) for encode, x in zip(self.encoders, signals, strict=True)]

        def mine(name: str, source: Tensor) -> Tensor:
            enose = self.embeddings["enose"](features[0]) if name == "mfi" else None
            kept = trace.blocks.setdefault(name, []) if trace else None
            token: Tensor = self.stacks[name](self.embeddings[name](source), enose, kept)
            return token

        tokens = [mine(name, features[-1]) for name in self.stacks if name != "ff"]
        summary = self.norm(mine("ff", torch.cat(tokens, dim=1)))
        if trace:
            trace.summary = summary
        return self.head(summary), self.aligns * F.mse_loss(features[0], features[-1])

    def loss(self, signals: Sequence[Tensor], wanted: Tensor) -> Tensor:
        """Equations 7 and 8."""
        scores, misalignment = self.run(signals)
        return misalignment + label_loss(scores, wanted)

    def distillation_losses(
        self, teacher: "BMFNet", signals: Sequence[Tensor], wanted: Tensor
    ) -> dict[str, Tensor]:
        """The hard loss, and the five soft ones of equations 4 to 6, 10 and 11."""
        ours, theirs = Trace(), Trace()
        with torch.no_grad():
            taught = teacher.run(signals, theirs)[0].float()
        scores, misalignment = self.run(signals, ours)
        losses = {"hard": misalignment + label_loss(scores, wanted)}
        for name, states in ours.blocks.items():
            losses[name] = torch.stack(list(map(F.mse_loss, states, theirs.blocks[name]))).sum()
        losses["fc"] = F.mse_loss(ours.summary, theirs.summary)
        if wanted.is_floating_point():  # a rating has no distribution to soften
            return losses | {"softmax": F.mse_loss(scores.float(), taught)}
        student, goal = (F.log_softmax(s.float() / TEMPERATURE, dim=1) for s in (scores, taught))
        divergence = F.kl_div(student, goal, reduction="batchmean", log_target=True)
        return losses | {"softmax": divergence * TEMPERATURE**2}

    def loss_under(self, teacher: "BMFNet", signals: Sequence[Tensor], wanted: Tensor) -> Tensor:
        """Equations 9 and 12."""
        losses = self.distillation_losses(teacher, signals, wanted)
        return HARD_SHARE * losses.pop("hard") + (1 - HARD_SHARE) * sum(losses.values())


class Baseline(Network):
    """One encoder and a linear layer, on one instrument."""

    def __init__(self, outputs: int, width: int, encoder: str) -> None:
        super().__init__()
        encode = {"alexnet": alexnet, "resnet18": resnet18}[encoder]
        self.layers = nn.Sequential(encode(width), nn.Linear(width, outputs))

    def forward(self, signal: Tensor) -> Tensor:
        scores: Tensor = self.layers(signal)
        return scores
