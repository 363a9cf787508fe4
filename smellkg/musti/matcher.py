"""What every method is, be it ours, the paper's or a researcher's own."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from smellkg.errors import SmellKGError
from smellkg.musti.examples import Example
from smellkg.musti.pairs import Answer

__all__ = ["Answer", "Example", "Matcher"]


class Matcher:
    """`fit` leaves what it learns in `settings` (JSON values) and `weights`, which are saved."""

    needs_fitting = False

    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}
        self.weights: dict[str, NDArray[Any]] = {}

    def predict(self, example: Example) -> Answer:
        raise SmellKGError(f"{type(self).__name__} has no predict method")

    def fit(self, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
        raise SmellKGError(f"{type(self).__name__} has no fit method")

    def links(self) -> dict[tuple[str, str], float]:
        """The pairs of concepts that fitting found to smell alike, with weights from 0 to 1."""
        return {}
