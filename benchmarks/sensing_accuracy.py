"""The default method's scores on public e-nose and spectral data, as Markdown table rows.

python -m benchmarks.sensing_accuracy DATA [smellnet drift oils others]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sensing.design import Design, Options, conform
from sensing.evaluation import Evaluation, evaluate, score_on
from sensing.scores import Score, format_score, score
from sensing.study import read_study

Line = tuple[str, str]

SMELLNET_SENSORS = ("NO2", "C2H5OH", "VOC", "CO", "Alcohol", "LPG")
DRIFT_BATCHES = (2, 3, 4, 5, 6, 8, 9)


def smellnet(data: Path) -> Iterator[Line]:
    folder = data / "enose" / "smellnet"
    training = read_study(folder / "offline_training", "enose")
    design = Design.of(training, Options(sensors=SMELLNET_SENSORS))
    predictor = design.predictor(keep_all=True).fit(design.X, design.y, design.grouping.groups)
    yield "SmellNet, chosen", " + ".join(predictor.choice_.chosen_)
    for name in ("offline_testing", "online_nuts", "online_spices"):
        study = read_study(folder / name, "enose")
        yield f"SmellNet {name}, by file", _describe(score_on(design, predictor, study))
        study, X = conform(study, list(design.layouts.values()))
        # The published protocol: windows of 100 differences at lag 25, every 50 readings.
        dynamics = predictor.choice_.methods_["dynamics"]
        assert dynamics.windows
        windows, files = dynamics.windows.cut(X)
        by_window = score(design.target.values(study.rows)[files], dynamics.predict(windows), files)
        yield f"SmellNet {name}, {len(windows)} windows", _with_interval(by_window)


def drift(data: Path) -> Iterator[Line]:
    folder = data / "enose" / "uci_drift"
    batches = [read_study(folder / f"batch{n}.dat", "enose") for n in DRIFT_BATCHES]
    design = Design.of(read_study(folder / "batch1.dat", "enose"), Options())
    for corrected in (True, False):
        design = replace(design, options=Options(drift=corrected))
        predictor = design.predictor().fit(design.X, design.y, design.grouping.groups)
        each = [score_on(design, predictor, batch).scores["auto"].value for batch in batches]
        yield (
            f"UCI drift from batch 1, {'with' if corrected else 'no'} correction",
            f"{np.mean(each):.1%} ({', '.join(f'{100 * one:.0f}' for one in each)})",
        )


def oils(data: Path) -> Iterator[Line]:
    folder, purity = data / "spectra" / "evoo_paired", Options(label="class_1")
    for pair in (None, "UVVIS"):
        kind, second = ("spectra+spectra", folder / f"{pair}.xlsx") if pair else ("spectra", None)
        study = read_study(folder / "HSI.xlsx", kind, pair=second, repeats=3)
        yield f"Olive oil purity, {kind}", _describe(evaluate(Design.of(study, purity)))
    study = read_study(data / "spectra" / "olive_origin_ftir", "spectra")
    yield "Olive oil origin", _describe(evaluate(Design.of(study, Options())))


def others(data: Path) -> Iterator[Line]:
    drinks = read_study(data / "enose" / "drinks_3sessions", "enose")
    for corrected in (True, False):
        design = Design.of(drinks, Options(group="session", drift=corrected))
        yield f"Drinks, {'with' if corrected else 'no'} correction", _describe(evaluate(design))
    fruit = read_study(data / "enose" / "pen3_fruit", "enose")
    yield "PEN3 fruit", _describe(evaluate(Design.of(fruit, Options())))
    for number, crop in enumerate(("leek", "mushroom", "broccoli", "apple"), 1):
        folder = data / "spectra" / "spectrofood_hsi"
        study = read_study(folder, "spectra", settings={"table": str(number)})
        yield f"Dry matter of {crop}, R²", _describe(evaluate(Design.of(study, Options())))


def _describe(evaluation: Evaluation) -> str:
    unfamiliar = evaluation.gather("unfamiliar").mean()
    figure = _with_interval(evaluation.scores["auto"])
    return f"{figure}; {evaluation.protocol}; {unfamiliar:.0%} unfamiliar"


def _with_interval(one: Score) -> str:
    value, low, high = (format_score(one.metric, v) for v in (one.value, *one.interval))
    return f"{value} ({low} to {high})"


if __name__ == "__main__":
    for part in (smellnet, drift, oils, others):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            for what, figure in part(Path(sys.argv[1])):
                print(f"| {what} | {figure} |", flush=True)
