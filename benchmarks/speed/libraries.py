"""Collections of books to ask, each built once in a run."""

from functools import cache
from pathlib import Path

from benchmarks.speed.measuring import Bench, Run, smellkg


@cache
def small(bench: Bench) -> Path:
    _add(bench, "small", *sorted(bench.data.glob("texts/books/*.txt"))[::30])
    return bench.scratch / "small"


def large(bench: Bench) -> Path:
    fill(bench)
    return bench.scratch / "large"


@cache
def fill(bench: Bench) -> Run:
    """Adds every book to the large collection."""
    return _add(bench, "large", bench.data / "texts/books")


def _add(bench: Bench, name: str, *books: Path) -> Run:
    catalogue = bench.data / "texts/books/metadata.csv"
    return smellkg("add", *books, "--metadata", catalogue, "-c", bench.scratch / name)
