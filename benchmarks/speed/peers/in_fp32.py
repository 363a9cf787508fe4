"""Our own networks and crops in eager fp32 torch, one input after another.

Arguments: `detect PICTURE...`, which prints what `detect --json` does, or `match PAIRS IMAGES`.
"""

import json
import sys
from pathlib import Path

from benchmarks.speed.peers.sampling import work_on
from detectors import runtime
from smellkg import Analyst
from smellkg.json_output import sightings_json

MOST_PAIRS = 12


def use_torch() -> None:
    runtime.load = lambda name, identity, build, **options: runtime.in_torch(build()[0])
    runtime.MOST_STREAMS = 1  # torch spreads each batch over the cores


def detect(analyst: Analyst, *pictures: str) -> None:
    def work(paths: list[str]) -> None:
        for path in paths:
            objects = sightings_json(analyst.detect(path, 0).sightings, analyst.vocabulary)
            print(json.dumps({"file": path, "objects": objects}))

    work_on([*pictures], len(pictures), work)


def match(analyst: Analyst, pairs: str, images: str) -> None:
    def work(sample: list[dict]) -> None:
        for pair in sample:
            analyst.match(pair["text"], Path(images, pair["image"]), pair["language"])

    analyst.read("The rose smells sweet.")
    analyst.viewer.encoder.embed_phrases(["a rose"])
    work_on(json.loads(Path(pairs).read_bytes())["pairs"], MOST_PAIRS, work)


if __name__ == "__main__":
    use_torch()
    analyst = Analyst()
    _ = analyst.viewer.recogniser, analyst.viewer.yolo.run, analyst.viewer.encoder.run_pictures
    {"detect": detect, "match": match}[sys.argv[1]](analyst, *sys.argv[2:])
