"""Pictures to graph, beside the same networks and crops in fp32."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.paintings import held_out, scores
from benchmarks.speed.adding import by_each_interface
from benchmarks.speed.measuring import PEERS, Bench, Row, command, smellkg


def rows(bench: Bench) -> Iterator[Row]:
    paintings, other = held_out(bench.data), min(bench.data.glob("pictures/coco_photos/**/*.jpg"))
    inputs = {"1 painting": paintings[:1], f"{len(paintings)} paintings": paintings}
    peers = {n: command(sys.executable, PEERS / "viewing.py", *f) for n, f in inputs.items()}
    detected = smellkg("detect", *paintings, "--min-score", 0, "--json")
    ours, theirs = (_map(bench.data, run.result) for run in (detected, [*peers.values()][-1]))
    for name, files in inputs.items():
        for interface, run in by_each_interface(bench, files, other).items():
            accuracy = f"mAP {ours:.3f} / {theirs:.3f}"
            yield Row("`add` pictures", interface, name, run, "fp32", peers[name], accuracy, 4)


def _map(data: Path, output: str) -> float:
    lines = map(json.loads, output.splitlines())
    found = [[(each["concept"], each["score"]) for each in line["objects"]] for line in lines]
    return scores(data, found).mean_average_precision
