"""The CNN of Shi et al. (2021), Table 3. This is the only module that uses torch."""

import math
from typing import TYPE_CHECKING, Self

import numpy as np
from tqdm import trange

from sensing.learning.base import Estimator, targets
from sensing.recordings import Array

if TYPE_CHECKING:
    from torch import Tensor, nn

_SMALLEST_SIDE = 22  # three rounds of a valid convolution and a pooling leave one cell


def matrix_shape(values: int) -> tuple[int, int]:
    """30 by 38 for the paper's 1,140 values, and the same proportions for other counts."""
    rows = max(_SMALLEST_SIDE, round(math.sqrt(values * 30 / 38)))
    return rows, max(_SMALLEST_SIDE, math.ceil(values / rows))


class CNNFeatures(Estimator):
    """Trains the whole network as a classifier, then gives what enters its dense layers.

    X has shape (rows, values); each row is folded into a matrix, which zeros fill up.
    """

    def __init__(self, epochs: int = 500, target_loss: float = 0.001, seed: int = 0) -> None:
        self.epochs = epochs
        self.target_loss = target_loss
        self.seed = seed

    def fit(self, X: Array, y: Array) -> Self:
        import torch
        from torch import nn

        matrices, classes = _matrices(X), torch.from_numpy(targets(y).argmax(axis=1))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            body = _convolutions()
            width = body(matrices[:1]).shape[1]
            head = [nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, len(np.unique(y)))]
            network = nn.Sequential(body, *head)
            for layer in network.modules():
                if isinstance(layer, nn.Conv2d | nn.Linear):
                    nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
            optimiser = torch.optim.Adam(network.parameters())
            for _ in trange(self.epochs, desc="Training the CNN", leave=False, disable=None):
                total = 0.0
                for batch in torch.split(torch.randperm(len(X)), 20):
                    loss = nn.functional.cross_entropy(network(matrices[batch]), classes[batch])
                    optimiser.zero_grad()
                    torch.autograd.backward(loss)
                    optimiser.step()
                    total += loss.item() * len(batch)
                if total / len(X) < self.target_loss:
                    break
        self.weights_ = {name: value.numpy() for name, value in body.state_dict().items()}
        return self

    def transform(self, X: Array) -> Array:
        import torch

        body = _convolutions()
        body.load_state_dict({name: torch.tensor(value) for name, value in self.weights_.items()})
        with torch.no_grad():
            parts = [body(part) for part in torch.split(_matrices(X), 256)]
        return torch.cat(parts).double().numpy()


def _convolutions() -> "nn.Sequential":
    from torch import nn

    return nn.Sequential(
        *(nn.Conv2d(1, 4, 3, padding="same"), nn.ReLU()),
        *(nn.Conv2d(4, 8, 3), nn.ReLU(), nn.AvgPool2d(2)),
        *(nn.Conv2d(8, 16, 3), nn.ReLU(), nn.AvgPool2d(2)),
        *(nn.Conv2d(16, 32, 3), nn.ReLU(), nn.AvgPool2d(2)),
        nn.Flatten(),
    )


def _matrices(X: Array) -> "Tensor":
    import torch

    rows, columns = matrix_shape(X.shape[1])
    padded = np.pad(X, [(0, 0), (0, rows * columns - X.shape[1])])
    return torch.tensor(padded, dtype=torch.float32).reshape(-1, 1, rows, columns)
