"""Collections of books to ask, each built once in a run."""

from functools import cache
from pathlib import Path

from benchmarks.speed.measuring import Bench, smellkg


@cache
def small(bench: Bench) -> Path:
    return _of(bench, "small", *sorted(bench.data.glob("texts/books/*.txt"))[::30])


@cache
def large(bench: Bench) -> Path:
    return _of(bench, "large", bench.data / "texts/books")


def _of(bench: Bench, name: str, *books: Path) -> Path:
    folder, catalogue = bench.scratch / name, bench.data / "texts/books/metadata.csv"
    smellkg("add", *books, "--metadata", catalogue, "-c", folder)
    return folder
