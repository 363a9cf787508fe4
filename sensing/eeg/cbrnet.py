"""CBR-Net: convolutions, then residual bidirectional LSTMs, to tell whose EEG a second is."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sensing.eeg.training import Network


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
                self.lstms.append(nn.LSTM(features, units, batch_first=True, bidirectional=True))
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
        x: Tensor = self.convolutions(signal).permute(0, 3, 2, 1).flatten(2)  # a row for each step
        for n, lstm in enumerate(self.lstms):
            steps, (last, _) = lstm(x)
            if n == len(self.lstms) - 1:
                x = torch.cat([last[0], last[1]], dim=1).relu()
            else:
                x = steps.relu() + self.shortcuts[n](x) if self.shortcuts else steps.relu()
        scores: Tensor = self.head(x.flatten(1))
        return scores
