"""The papers' methods on simulated panels, with the planted effect and without, as Markdown rows.

python -m benchmarks.eeg_simulated preference|odours [CHECKPOINTS]
"""

import sys
import tempfile
from pathlib import Path

from sensing.design import Design, Options
from sensing.eeg import simulate
from sensing.eeg.experiments import odour_experiment, preference_experiment
from sensing.eeg.networks import Training
from sensing.evaluation import Evaluation
from sensing.study import read_study


def preference(folder: Path, effect: float, checkpoints: Path | None) -> Evaluation:
    study = read_study(simulate.preference_study(folder, effect=effect), "enose+eeg")
    training = Training(epochs=16, checkpoints=checkpoints)
    return preference_experiment(Design.of(study, Options(folds=6, training=training)))


def odours(folder: Path, effect: float, _: Path | None) -> Evaluation:
    study = read_study(simulate.concentration_study(folder, effect=effect), "eeg")
    results = odour_experiment(Design.of(study, Options()), "concentration")
    print(*results.cells, *results.mcnemar, f"Friedman: p = {results.friedman_p}", sep="\n")
    return results.evaluation


def main(experiment: str, checkpoints: str | None = None) -> None:
    run = {"preference": preference, "odours": odours}[experiment]
    for effect in (1, 0):
        with tempfile.TemporaryDirectory() as folder:
            summary = run(
                Path(folder), effect, Path(checkpoints) if checkpoints else None
            ).summary()
        print(f"Effect {effect}: {summary['protocol']}; baselines {summary['baselines']}")
        for name, found in summary["methods"].items():
            low, high = (100 * end for end in found["interval"])
            p = found.get("mcnemar_p", 1)
            print(f"| `{name}` | {found['accuracy']:.1%} ({low:.1f} to {high:.1f}) | {p:.2g} |")
        print(*summary["notes"], sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
