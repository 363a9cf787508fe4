"""BMFNet's two encoders. Each takes a signal as a picture of shape (batch, 1, channels, points).

The paper gives only their outputs, (64, 1, 5) and (160, 1, 2), and the size of the whole network.
The inner widths are chosen to meet both at a `width` of 320. Pooling comes before the ReLU, which
gives the same for less work.
"""

from itertools import pairwise

from torch import Tensor, nn

_NARROWEST = 16


def alexnet(width: int) -> nn.Sequential:
    """Five convolutions (Krizhevsky et al., 2012), to `width` features."""
    a, b, c, d = (max(_NARROWEST, width * share // 40) for share in (4, 12, 20, 12))

    def pool() -> nn.Module:
        return nn.MaxPool2d(3, 2, padding=1)

    layers = nn.Sequential(
        *(nn.Conv2d(1, a, (3, 11), (1, 2), (1, 5)), pool(), nn.ReLU(inplace=True)),
        *(nn.Conv2d(a, b, 3, padding=1), pool(), nn.ReLU(inplace=True)),
        *(nn.Conv2d(b, c, 3, padding=1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(c, d, 3, padding=1), nn.ReLU(inplace=True)),
        *(nn.Conv2d(d, width // 5, 3, padding=1), nn.ReLU(inplace=True)),
        *(nn.AdaptiveAvgPool2d((1, 5)), nn.Flatten()),
    )
    for layer in layers:
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)  # unnormalised, torch's default fades out
    return layers


def resnet18(width: int) -> nn.Sequential:
    """Four stages of two residual blocks (He et al., 2016), to `width` features."""
    stages = [max(_NARROWEST, width // share) for share in (16, 8, 4)] + [width // 2]
    layers: list[nn.Module] = [
        nn.Conv2d(1, stages[0], 7, 2, 3, bias=False),
        *(nn.BatchNorm2d(stages[0]), nn.MaxPool2d(3, 2, padding=1), nn.ReLU(inplace=True)),
    ]
    for n, (before, after) in enumerate(pairwise([stages[0], *stages])):
        layers += [_Residual(before, after, 2 if n else 1), _Residual(after, after, 1)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d((1, 2)), nn.Flatten())


class _Residual(nn.Module):
    def __init__(self, before: int, after: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)),
            nn.ReLU(inplace=True),
            *(nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)),
        )
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut += nn.Sequential(
                nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)
            )

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.relu(self.body(x) + self.shortcut(x), inplace=True)
