"""CBR-Net: convolutions, then residual bidirectional LSTMs, to tell whose EEG a second is."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sensing.eeg.training import Network

_WIDE = 768  # inputs to an LSTM, from which `_unrolled` is the quicker


class CBRNet(Network):
    """Takes signals of shape (batch, 1, channels, points). A `width` of 1 is the paper's.

    `without` names an ablation: "s" (the convolutions), "t" (the LSTMs), "rc" (the residual
    connections) or "fc" (half of each dense layer).
    """

    def __init__(
        self, outputs: int, channels: int, points: int, width: float = 1, without: str = ""
    ) -> None:
        super().__init__()
        small, middle, large = (round(units * width) for units in (64, 128, 256))
        self.convolutions, features = nn.Sequential(), channels
        if without != "s":
            for before, after in pairwise([1, small, middle]):
                self.convolutions += nn.Sequential(
                    *(nn.Conv2d(before, after, (1, 3), padding=(0, 1)), nn.ReLU(inplace=True)),
                    *(nn.BatchNorm2d(after), nn.MaxPool2d((1, 2))),
                )
            features, points = middle * channels, points // 4
        self.lstms, self.shortcuts = nn.ModuleList(), nn.ModuleList()
        if without == "t":
            features *= points
        else:
            for units in (large, middle, small):
                self.lstms.append(nn.LSTM(features, units, bidirectional=True))
                if without != "rc" and len(self.shortcuts) < 2:
                    # A layer's input and output differ in size, so they cannot simply be added.
                    self.shortcuts.append(nn.Linear(features, 2 * units, bias=False))
                features = 2 * units
        first, second = (32, 24) if without == "fc" else (64, 48)
        self.head = nn.Sequential(
            *(nn.Linear(features, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU()),
            nn.Linear(second, outputs),
        )

    def forward(self, signal: Tensor) -> Tensor:
        maps: Tensor = self.convolutions(signal)
        if maps.requires_grad:  # the gradient would come back in an order that pooling is slow in
            maps.register_hook(_channels_last)  # type: ignore[no-untyped-call]
        x = maps.permute(3, 0, 2, 1).flatten(2)  # steps, batch, features
        for n, lstm in enumerate(self.lstms):
            assert isinstance(lstm, nn.LSTM)
            by_hand = lstm.input_size >= _WIDE and torch.is_autocast_enabled("cpu")
            steps = (_unrolled(lstm, x) if by_hand else lstm(x)[0]).relu()
            x = steps + self.shortcuts[n](x) if n < len(self.shortcuts) else steps
        if self.lstms:  # where each direction ends
            forward, reverse = x.chunk(2, dim=2)
            x = torch.cat([forward[-1:], reverse[:1]])
        scores: Tensor = self.head(x.transpose(0, 1).flatten(1))
        return scores


def _channels_last(maps: Tensor) -> Tensor:
    return maps.contiguous(memory_format=torch.channels_last)


def _unrolled(lstm: nn.LSTM, x: Tensor) -> Tensor:
    """As `lstm(x)[0]`. On a CPU, torch's own has no quick backward pass in bfloat16."""
    projections, recurrences, *biases = zip(*lstm.all_weights, strict=True)
    forward, reverse = map(nn.functional.linear, (x, x), projections, map(torch.add, *biases))
    recurrence = torch.stack(recurrences).to(forward.dtype).mT
    hidden = forward.new_zeros(2, x.shape[1], lstm.hidden_size)
    cell, states = hidden.float(), []
    for given in torch.stack([forward, reverse.flip(0)], dim=1):
        gates = torch.baddbmm(given, hidden, recurrence).float()
        enter, keep, candidate, leave = gates.chunk(4, dim=2)
        cell = keep.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
        hidden = (leave.sigmoid() * cell.tanh()).to(given.dtype)
        states.append(hidden)
    forward, reverse = torch.stack(states).unbind(1)
    return torch.cat([forward, reverse.flip(0)], dim=2)
