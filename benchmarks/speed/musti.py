"""MUSTI pairs with no analysis remembered, beside the paper's method and ours, pair by pair."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

from benchmarks.speed.measuring import Bench, Row, peer, smellkg
from detectors import cache

FEW = 10
PEERS = {"the paper's method": ["pair_by_pair"], "our method in fp32": ["in_fp32", "match"]}


def rows(bench: Bench) -> Iterator[Row]:
    every, images = bench.data / "pairs/dev.json", bench.data / "pictures/paintings/labelled"
    pairs, few = json.loads(every.read_bytes())["pairs"], bench.scratch / "few.json"
    few.write_text(json.dumps({"pairs": pairs[:: len(pairs) // FEW][:FEW]}))
    predicted = bench.scratch / "predicted.json"
    for count, file in ((FEW, few), (len(pairs), every)):
        with patch.dict(os.environ, SMELLKG_CACHE=str(_forgetful_cache(bench))):
            smellkg("detect", min(bench.data.glob("pictures/coco_photos/**/*.jpg")))
            ours = smellkg("musti", "predict", file, "--images", images, "-o", predicted)
        score = json.loads(smellkg("musti", "score", file, predicted, "--json").result)
        accuracy, target = (f"F1 {score['macro_f1']:.3f}", 10) if file == every else ("", None)
        for name, script in PEERS.items():
            theirs = peer(*script, file, images)["command line"]
            given = f"{count} pairs"
            yield Row(
                "`musti predict`", "command line", given, ours, name, theirs, accuracy, target
            )


def _forgetful_cache(bench: Bench) -> Path:
    """With the optimised networks, and none of their results."""
    folder = Path(mkdtemp(dir=bench.scratch))
    for network in cache.folder().glob("*.blob"):
        (folder / network.name).symlink_to(network)
    return folder
