"""Pictures to graph, beside the same networks and crops in fp32."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.paintings import held_out, scores
from benchmarks.speed.adding import by_each_interface
from benchmarks.speed.measuring import Bench, Row, peer, smellkg


def rows(bench: Bench) -> Iterator[Row]:
    paintings, other = held_out(bench.data), min(bench.data.glob("pictures/coco_photos/**/*.jpg"))
    detected, in_fp32 = (
        smellkg("detect", *paintings, "--min-score", 0, "--json"),
        peer("in_fp32", "detect", *paintings),
    )
    ours, theirs = (_map(bench.data, run.result) for run in (detected, in_fp32["Python"]))
    accuracy = f"mAP {ours:.3f} / {theirs:.3f}"
    for name, files, peers in (
        ("1 painting", paintings[:1], peer("in_fp32", "detect", paintings[0])),
        (f"{len(paintings)} paintings", paintings, in_fp32),
    ):
        for way, run in by_each_interface(bench, files, other).items():
            yield Row("`add` pictures", way, name, run, "fp32", peers[way], accuracy, 4)


def _map(data: Path, output: str) -> float:
    lines = map(json.loads, output.splitlines())
    found = [[(each["concept"], each["score"]) for each in line["objects"]] for line in lines]
    return scores(data, found).mean_average_precision
