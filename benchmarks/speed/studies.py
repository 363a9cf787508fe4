"""`sense evaluate` beside plain scripts of the same method, and small sensing jobs from cold."""

import json
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.measuring import Bench, Row, Run, call, command, smellkg, timed

SCRIPTS = {"eeg": "MNE and scikit-learn script", "enose": "pandas and scikit-learn script"}


@dataclass(frozen=True)
class Case:
    kind: str
    folder: str
    size: str
    method: str = "auto"
    group: str | None = None
    large: bool = False  # only then does the script gain from a process for each core

    @property
    def script(self) -> Path:
        return Path(__file__).with_name("peers") / f"plain_{self.kind}.py"

    @property
    def jobs(self) -> int:
        return -1 if self.large else 1


CASES = (
    Case("eeg", "states_muse", "21 recordings, one method", "bilateral"),
    Case("eeg", "states_muse", "21 recordings"),
    Case("eeg", "preference_yadava", "1,045 trials", large=True),
    Case("enose", "drinks_3sessions", "159 recordings, one method", "lda", group="session"),
    Case("enose", "drinks_3sessions", "159 recordings", group="session"),
    Case("enose", "smellnet/offline_training", "250 long recordings, 50 classes", large=True),
)


def rows(bench: Bench) -> Iterator[Row]:
    for case in CASES:
        study, repeats = bench.data / case.kind / case.folder, 1 if case.large else 3
        options = ["--kind", case.kind, "--method", case.method, "--json"]
        options += ["--group", case.group] if case.group else []
        ours = smellkg("sense", "evaluate", study, *options, repeats=repeats)
        theirs = command(
            sys.executable, case.script, study, case.method, case.jobs, repeats=repeats
        )
        yield _row(case, "command line", ours, theirs, json.loads(ours.result)["accuracy"])
        if case.method == "auto":
            ours, theirs = (call(side, case, study) for side in (by_library, by_script))
            yield _row(case, "Python", ours, theirs, ours.result)
    yield from _small_jobs(bench)


def by_library(case: Case, study: Path) -> tuple[float, float]:
    """On both sides, the libraries are imported before the clock starts."""
    from sensing.design import Design, Options
    from sensing.evaluation import evaluate
    from sensing.study import read_study

    runpy.run_path(str(case.script))
    options = Options(group=case.group, methods=(case.method,))
    return timed(
        lambda: evaluate(Design.of(read_study(study, case.kind), options)).summary()["accuracy"],
        1 if case.large else 3,
    )


def by_script(case: Case, study: Path) -> tuple[float, float]:
    accuracy = runpy.run_path(str(case.script))["accuracy"]
    return timed(lambda: accuracy(study, case.method, case.jobs), 1 if case.large else 3)


def _row(case: Case, interface: str, ours: Run, theirs: Run, accuracy: float) -> Row:
    work = f"`sense evaluate`, {'EEG' if case.kind == 'eeg' else 'e-nose'}"
    both = f"{accuracy:.1%} and {float(theirs.result):.1%}"
    return Row(work, interface, case.size, ours, SCRIPTS[case.kind], theirs, both, times=2)


def _small_jobs(bench: Bench) -> Iterator[Row]:
    for kind, folder, files, name in (
        ("enose", "pen3_fruit", "*.nos", "one e-nose file"),
        ("eeg", "states_muse", "*.edf", "one EEG file"),
    ):
        study, model = bench.data / kind / folder, bench.scratch / f"{kind}.model"
        file = min(study.rglob(files))
        smellkg("sense", "train", study, "--kind", kind, "--folds", 2, "-o", model)
        for job, *arguments in (("inspect", file), ("predict", model, file)):
            run = smellkg("sense", job, *arguments, repeats=3)
            yield Row(f"`sense {job}`", "command line", name, run, within=3)
    oils = bench.data / "spectra" / "olive_origin_ftir"
    run = smellkg("sense", "evaluate", oils, "--kind", "spectra", "--json")
    accuracy = f"{json.loads(run.result)['accuracy']:.1%}"
    yield Row("`sense evaluate`, spectra", "command line", "120 spectra", run, accuracy=accuracy)
