"""A progress bar for work that may turn out to be long."""

from collections.abc import Iterable
from typing import TypeVar

Each = TypeVar("Each")


def progress(
    work: Iterable[Each], task: str, unit: str, total: int | None = None
) -> Iterable[Each]:
    """It shows only on a terminal, and only after a second."""
    from tqdm import tqdm  # takes a tenth of the time that a search may

    return tqdm(work, task, total, unit=unit, delay=1, leave=False, disable=None)
