"""The GE-ELM paper's table, on a simulated study of its shape and on real olive oils.

python -m benchmarks.sensing_paper DATA
"""

import sys
import tempfile
from pathlib import Path

from sensing import simulate
from sensing.design import Design, Options
from sensing.fusion.experiment import run_experiment
from sensing.report import experiment_table
from sensing.study import read_study

FARMS = [f"farm {n}" for n in range(1, 7)]
CONTRAST = 0.15  # the farms differ by about as much as one farm's samples do


def print_experiment(title: str, design: Design) -> None:
    cells, training = run_experiment(design, runs=50)
    header, *rows = experiment_table(cells)
    print(f"\n{title}: {training.sum()} training rows, {(~training).sum()} test rows\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        manifest = simulate.paired_study(Path(folder), FARMS, recordings=30, contrast=CONTRAST)
        rice = read_study(manifest, "enose+spectra")
    print_experiment("Simulated", Design.of(rice, Options()))
    evoo = Path(sys.argv[1], "spectra", "evoo_paired")
    oils = read_study(evoo / "HSI.xlsx", "spectra+spectra", pair=evoo / "UVVIS.xlsx", repeats=3)
    print_experiment("Olive oil purity, HSI and UV-Vis", Design.of(oils, Options(label="class_1")))
