"""A progress bar for work that may turn out to be long."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Each = TypeVar("Each")

_QUIET: dict[str, Any] = {"delay": 1, "leave": False, "disable": None}


def progress(
    work: Iterable[Each], task: str, unit: str, total: int | None = None
) -> Iterable[Each]:
    """It shows only on a terminal, and only after a second."""
    from tqdm import tqdm  # takes a tenth of the time that a search may

    return tqdm(work, task, total, unit=unit, **_QUIET)


def byte_progress(chunks: Iterable[bytes], task: str, total: int | None) -> Iterator[bytes]:
    """As `progress`, counting the chunks' bytes."""
    from tqdm import tqdm

    with tqdm(None, task, total, unit="B", unit_scale=True, **_QUIET) as bar:
        for chunk in chunks:
            bar.update(len(chunk))
            yield chunk
