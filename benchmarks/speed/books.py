"""Books to graph, beside scripts that only tag them."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.speed.adding import by_each_interface
from benchmarks.speed.measuring import PEERS, Bench, Row, Run, call, command, timed

STOCK_SHARE = 0.03  # of the large input's sentences: all of them would take half an hour


def rows(bench: Bench) -> Iterator[Row]:
    books = sorted(bench.data.glob("texts/books/*.txt"), key=lambda path: path.stat().st_size)
    other = bench.scratch / "other.txt"
    other.write_text("The room smelled of roses.")
    accuracy = call(_accuracy, bench.data).result
    for name, files, share in (
        ("1 book", [books[len(books) // 2]], 1),
        (f"{len(books)} books", books, STOCK_SHARE),
    ):
        stock, careful = _peer("stock", share, files), _peer("careful", 1, files)
        for interface, ours in by_each_interface(bench, files, other).items():
            row = Row("`add` books", interface, name, ours, accuracy=accuracy)
            if interface == "command line":
                yield replace(row, peer="stock pipeline", theirs=stock, times=10)
            yield replace(row, peer="careful script", theirs=careful, times=3)


def _peer(style: str, share: float, files: list[Path]) -> Run:
    run = command(sys.executable, PEERS / "tagging.py", style, share, *files)
    return replace(run, seconds=run.seconds + float(run.result))


def _accuracy(data: Path) -> tuple[float, str]:
    """Beside the same tagger in fp32 on every sentence: the mean of three roles' word-level F1."""
    from benchmarks.text_accuracy import ROLES, as_read, covered_words, f1, in_full_precision
    from detectors.text.annotations import read_annotations
    from smellkg import Analyst

    def scores() -> str:
        gold = read_annotations(data / "texts/frames/dev.jsonl")[::3]
        ours, theirs = (
            mean(f1(covered_words(gold, role), covered_words(found, role)) for role in ROLES)
            for found in (as_read(Analyst(), gold), in_full_precision(gold))
        )
        return f"F1 {ours:.3f} / {theirs:.3f}"

    return timed(scores)
