"""Scores on public EEG, by the protocol that is noted with each set, as Markdown table rows.

python -m benchmarks.eeg_accuracy DATA [identity misfiled states aroma preference cbrnet]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sensing.design import Design, Options
from sensing.eeg.experiments import identity_experiment
from sensing.evaluation import Evaluation, evaluate
from sensing.model import train
from sensing.study import Row, Study, read_study

Line = tuple[str, str]

EVERY_SUBJECT = 1000  # folds


def identity(data: Path) -> Iterator[Line]:
    first, second = _recordings(data)
    design = Design.of(first, Options(label="subject"))
    yield "identity_muse, by recording", _describe(evaluate(design, second))
    yield "identity_muse, by window", _describe(evaluate(design, _windows(second)))


def misfiled(data: Path) -> Iterator[Line]:
    first, second = _recordings(data)
    model, _ = train(first, Options(label="subject"))
    names = [row.columns["subject"] for row in second.rows]
    flagged = []
    for shift in range(len(names)):
        claims = zip(second.rows, np.roll(names, shift), strict=True)
        rows = [replace(row, columns={"subject": str(name)}) for row, name in claims]
        flagged.append(np.mean([p.misfiled for p in model.predict(replace(second, rows=rows))[0]]))
    yield "flagged when rightly filed", f"{flagged[0]:.1%}"
    yield "flagged when filed under each other name", f"{np.mean(flagged[1:]):.1%}"


def states(data: Path) -> Iterator[Line]:
    yield from _left_out(data, "states_muse", Options())


def aroma(data: Path) -> Iterator[Line]:
    yield from _left_out(data, "aroma_epocx", Options(label="odour"))
    yield from _left_out(data, "aroma_epocx", Options(label="subject", group="odour"))


def preference(data: Path) -> Iterator[Line]:
    study = read_study(data / "eeg" / "preference_yadava", "eeg")
    result = evaluate(Design.of(study, Options(folds=EVERY_SUBJECT)))
    yield "preference_yadava, by trial", _describe(result)


def cbrnet(data: Path) -> Iterator[Line]:
    study = read_study(data / "eeg" / "identity_muse", "eeg")
    for one in identity_experiment(Design.of(study, Options(label="subject")), "recording"):
        yield f"{one.method}, {one.trained_on} to {one.tested_on}", f"{one.accuracy:.1%}"


def _left_out(data: Path, name: str, options: Options) -> Iterator[Line]:
    study = read_study(data / "eeg" / name, "eeg")
    for unit, rows in (("recording", study), ("window", _windows(study))):
        result = evaluate(Design.of(rows, replace(options, folds=EVERY_SUBJECT)))
        yield f"{name}, {result.design.target.column}, by {unit}", _describe(result)


def _recordings(data: Path) -> list[Study]:
    study = read_study(data / "eeg" / "identity_muse", "eeg")
    return [
        replace(study, rows=[r for r in study.rows if r.columns["recording"] == n]) for n in "12"
    ]


def _windows(study: Study) -> Study:
    rows = [
        Row((row.recordings[0].trial(onset, 2),), row.columns, row.source)
        for row in study.rows
        for onset in range(0, int(row.columns["duration_s"]) - 1, 2)
    ]
    return replace(study, rows=rows)


def _describe(evaluation: Evaluation) -> str:
    summary = evaluation.summary()
    low, high = (100 * end for end in summary["interval"])
    others = {name: one["accuracy"] for name, one in summary["methods"].items()}
    listed = ", ".join(f"{k} {v:.1%}" for k, v in (others | summary["baselines"]).items())
    verdicts = " ".join(note for note in summary["notes"] if note not in evaluation.notes)
    return (
        f"{summary['accuracy']:.1%} ({low:.1f} to {high:.1f}) | {summary['rows']} rows, "
        f"{len(evaluation.problems)} refused | {listed} | {verdicts}"
    )


def main(data: str, *names: str) -> None:
    usual = [identity, misfiled, states, aroma, preference]
    offered = {run.__name__: run for run in (*usual, cbrnet)}
    for run in [offered[name] for name in names] or usual:
        for name, result in run(Path(data)):
            print(f"| {name} | {result} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
