"""Times every feature beside its peer, and rewrites the table in docs/benchmarks.md."""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import table
from benchmarks.speed.measuring import Bench, smellkg

PARTS = (
    "books",
    "pictures",
    "musti",
    "searching",
    "studies",
    "networks",
    "small_jobs",
    "older_cpu",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="time only these parts")
    options = parser.parse_args()
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1")
    smellkg("models", "--fetch")
    with TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch))
        for part in options.only or PARTS:
            measured = list(import_module(f"benchmarks.speed.{part}").rows(bench))
            print(table.markdown(measured), end="\n\n", flush=True)
            table.publish(measured, afresh=not options.only and part == PARTS[0])
