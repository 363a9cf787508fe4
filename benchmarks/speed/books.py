"""Books to graph, beside scripts that only tag them."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.speed import libraries
from benchmarks.speed.adding import by_each_interface
from benchmarks.speed.measuring import Bench, Row, Run, call, peer, timed

PEERS = {"stock": ("stock pipeline", 10), "careful": ("careful script", 3)}


def rows(bench: Bench) -> Iterator[Row]:
    books = sorted(bench.data.glob("texts/books/*.txt"), key=lambda path: path.stat().st_size)
    other = bench.scratch / "other.txt"
    other.write_text("The rose smelled of lemon.")
    accuracy = call(_accuracy, bench.data).result

    def beside_peers(name: str, files: list[Path], runs: dict[str, Run]) -> Iterator[Row]:
        for style, (script, target) in PEERS.items():
            theirs = peer("tagging", style, *files)
            for way, ours in runs.items():
                yield Row("`add` books", way, name, ours, script, theirs[way], accuracy, target)

    for name, files in (("1 book", [books[len(books) // 2]]), ("30 books", books[4::9][:30])):
        yield from beside_peers(name, files, by_each_interface(bench, files, other))
    yield from beside_peers(f"{len(books)} books", books, {"command line": libraries.fill(bench)})


def _accuracy(data: Path) -> tuple[float, str]:
    """Beside the same tagger in fp32 on every sentence: the mean of three roles' word-level F1."""
    from benchmarks.text_accuracy import ROLES, as_read, covered_words, f1, in_full_precision
    from detectors.text.annotations import read_annotations
    from smellkg import Analyst

    def scores() -> str:
        gold = read_annotations(data / "texts/frames/dev.jsonl")[::4]
        ours, theirs = (
            mean(f1(covered_words(gold, role), covered_words(found, role)) for role in ROLES)
            for found in (as_read(Analyst(), gold), in_full_precision(gold))
        )
        return f"F1 {ours:.3f} / {theirs:.3f}"

    return timed(scores)
