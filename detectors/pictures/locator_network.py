"""The locator in torch: a small U-Net with one box for each cell, as in FCOS (Tian et al. 2019)."""

import torch
from torch import nn
from torch.nn.functional import interpolate

from detectors.pictures.patches import SIDE

CHANNELS = 768
WIDTHS = (64, 96, 128)
USUAL_REACH = 0.1  # from a cell to the edges of its box


def cell_centres() -> torch.Tensor:
    """x and y, (cells, 2), row by row."""
    steps = (torch.arange(SIDE) + 0.5) / SIDE
    return torch.stack([steps.repeat(SIDE), steps[:, None].repeat(1, SIDE).flatten()], dim=1)


class LocatorNetwork(nn.Module):
    """Grids, (batch, SIDE, SIDE, CHANNELS), to (batch, cells, edges + log-odds of a good box)."""

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = WIDTHS
        self.narrow = nn.Linear(CHANNELS, fine, bias=False)
        self.fine = nn.Sequential(nn.BatchNorm2d(fine), nn.Dropout2d(0.1), _layer(fine, fine))
        self.middle = nn.Sequential(_layer(fine, middle, stride=2), _layer(middle, middle))
        self.coarse = nn.Sequential(
            _layer(middle, coarse, stride=2), _layer(coarse, coarse), _layer(coarse, middle)
        )
        self.merge = _layer(middle, fine)
        self.head = nn.Sequential(_layer(fine, fine), nn.Conv2d(fine, 5, 1))

    def forward(self, grids: torch.Tensor) -> torch.Tensor:
        return self.locate(self.narrow(grids).permute(0, 3, 1, 2))

    def locate(self, narrowed: torch.Tensor) -> torch.Tensor:
        fine = self.fine(narrowed)
        middle = self.middle(fine)
        middle = self.merge(_joined(middle, self.coarse(middle)))
        cells = self.head(_joined(fine, middle)).flatten(2).transpose(1, 2).float()
        reach, centres = USUAL_REACH * cells[..., :4].exp(), cell_centres().to(cells.device)
        return torch.cat(
            [centres - reach[..., :2], centres + reach[..., 2:], cells[..., 4:] - 3], 2
        )


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.SiLU())


def _joined(fine: torch.Tensor, coarse: torch.Tensor) -> torch.Tensor:
    return fine + interpolate(coarse, fine.shape[2:], mode="bilinear", align_corners=True)
