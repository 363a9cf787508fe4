"""`smellkg sense`: instrument studies."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smellkg.cli.options import collection_option, json_option, print_json, print_message
from smellkg.cli.sense_eeg import bmfnet, cbrnet, odours
from smellkg.cli.sense_inspect import inspect
from smellkg.cli.sense_options import (
    NETWORK_OPTIONS,
    OUTPUT,
    PATH,
    SCORING_OPTIONS,
    Request,
    drift_option,
    file_options,
    finish,
    folds_option,
    pair_option,
    print_table,
    study_options,
)
from smellkg.cli.sense_simulate import simulate
from smellkg.errors import USER_ERRORS, SmellKGError, one_line

if TYPE_CHECKING:
    from sensing.model import Model, Prediction


@click.group(commands=[inspect, simulate, bmfnet, cbrnet, odours])
def sense() -> None:
    """Train on, score and predict instrument recordings.

    A STUDY is a folder with a subfolder for each label, a manifest (a table with a `file` column),
    or one table of spectra or features.

    \b
    Example:
      smellkg sense train recordings/ --kind enose -o foods.model
    """


@sense.command()
@study_options(*SCORING_OPTIONS, folds_option, *NETWORK_OPTIONS)
@click.option("--report", type=OUTPUT, metavar="FILE.html", help="Also write a page with plots.")
@json_option
def evaluate(request: Request, report: Path | None, as_json: bool) -> None:
    """Score methods side by side on recordings that they have not seen.

    \b
    Example:
      smellkg sense evaluate study.csv --kind enose --group day --report report.html
    """
    from sensing import evaluation
    from sensing.report import remarks, score_table, write_report

    result = evaluation.evaluate(request.design, request.test)
    if as_json:
        print_json(result.summary())
    else:
        print_table(score_table(result))
        click.echo("\n".join(["", *remarks(result), *result.all_notes]))
    if report:
        write_report(result, report)
    finish(result.all_notes if as_json else [], result.problems)


@sense.command()
@study_options(*SCORING_OPTIONS, folds_option, *NETWORK_OPTIONS)
@click.option("-o", "--output", type=OUTPUT, required=True, metavar="MODEL", help="Where to save.")
@json_option
def train(request: Request, output: Path, as_json: bool) -> None:
    """Fit a model to a whole study, and save it with its held-out score.

    \b
    Example:
      smellkg sense train oils.xlsx --kind spectra --label origin -o oils.model
    """
    from sensing.model import fit
    from sensing.model_file import check_replaceable, save_model
    from sensing.report import score_table

    check_replaceable(output)
    model, result = fit(request.design, request.test)
    save_model(model, output)
    if as_json:
        print_json(result.summary())
    else:
        print_table(score_table(result))
    finish(
        [*result.all_notes, f"Saved {output}: {model.method}; {model.protocol}."], result.problems
    )


@sense.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("paths", metavar="STUDY|FILE...", type=PATH, nargs=-1, required=True)
@click.option("--attach", is_flag=True, help="Add the predictions to the collection.")
@click.option("--about", metavar="CONCEPT", help="What the samples are, for a grade or a liking.")
@click.option("--subject", metavar="NAME", help="Whose recordings they are, if no manifest says.")
@collection_option
@pair_option
@drift_option
@file_options
@json_option
def predict(
    model_file: Path,
    paths: tuple[Path, ...],
    attach: bool,
    about: str | None,
    subject: str | None,
    folder: Path,
    pair: Path | None,
    no_drift: bool,
    settings: dict[str, str],
    as_json: bool,
) -> None:
    """Predict each recording, and flag those unlike the training data.

    \b
    Example:
      smellkg sense predict foods.model today/ --attach
    """
    from sensing.model_file import load_model
    from sensing.panel import name_subject
    from smellkg.observations import check_attachable

    if pair and len(paths) > 1:
        raise SmellKGError("--pair goes with one study")
    model = load_model(model_file)
    if attach:
        check_attachable(model)
    studies, problems = [], []
    for path in paths:
        try:
            studies.append(model.read(path, pair, settings))
        except USER_ERRORS as error:
            problems.append(one_line(error))
    problems += [problem for study in studies for problem in study.problems]
    predictions: list[Prediction] = []
    if studies:
        batch = replace(studies[0], rows=[r for study in studies for r in study.rows], problems=[])
        if subject:
            name_subject(batch, subject)
        predictions, unusable = model.predict(batch, drift=not no_drift)
        problems += unusable
    for prediction in predictions:
        if as_json:
            print_json(_as_json(prediction))
        else:
            click.echo(_as_line(prediction))
    if corrected := sum(prediction.corrected for prediction in predictions):
        print_message(f"{corrected} recordings had drifted, and were corrected as a batch.")
    if unaligned := sum(prediction.unaligned for prediction in predictions):
        print_message(
            f"{unaligned} trials came with too few others of their subject to be aligned; "
            "expect less than the model's score."
        )
    for one in (prediction for prediction in predictions if prediction.misfiled):
        print_message(
            f"{one.row.name}: is filed under {model.filed_under(one.row)}, "
            f"but seems to be {one.value}'s."
        )
    if attach and predictions:
        problems += _attach(model, model_file.stem, predictions, folder, about)
    finish([note for study in studies for note in study.notes], problems)


@sense.command()
@study_options()
@click.option("--runs", type=click.IntRange(1), default=50, show_default=True, help="For each.")
@click.option("--plot", type=OUTPUT, metavar="FILE.png", help="Also draw the runs' box plots.")
@json_option
def geelm(request: Request, runs: int, plot: Path | None, as_json: bool) -> None:
    """Run the CNN and GE-ELM experiment of Shi et al. (2021) on a study.

    Four feature sets by four extreme learning machines, on a Kennard-Stone split, with the
    instruments joined and alone.

    \b
    Example:
      smellkg sense geelm rice.csv --kind enose+spectra --plot stability.png
    """
    from sensing import plots
    from sensing.fusion.experiment import run_experiment
    from sensing.report import experiment_table

    design = request.design
    cells, training = run_experiment(design, runs)
    split = {"training_rows": int(training.sum()), "test_rows": int((~training).sum())}
    if as_json:
        print_json(split | {"simulated": design.study.simulated, "cells": list(map(asdict, cells))})
    else:
        print_table(experiment_table(cells), text_columns=2)
    if plot:
        plots.save(plots.stability_figure(cells), plot)
    note = (
        f"Mean accuracy ± its standard deviation over {runs} runs (C, L), on {split['test_rows']} "
        f"test rows, held out by {design.scored_by.name}. Kennard-Stone tests on the most typical "
        "rows; `sense evaluate` is stricter."
    )
    finish([note, *design.notes], design.study.problems)


def _as_json(prediction: "Prediction") -> dict[str, object]:
    first, onset = prediction.row.recordings[0], prediction.row.columns.get("onset_s")
    return {
        "file": str(first.path),
        **({"row": first.row} if first.row else {}),
        **({"onset_s": onset} if onset else {}),
        "prediction": prediction.value,
        "probabilities": prediction.probabilities,
        "unfamiliar": prediction.unfamiliar,
        "out_of_fold": prediction.held_out,
        "drift_corrected": prediction.corrected,
        "unaligned": prediction.unaligned,
        "misfiled": prediction.misfiled,
        "faults": prediction.faults,
    }


def _as_line(prediction: "Prediction") -> str:
    value = prediction.value
    if isinstance(value, str):
        value = f"{value} ({prediction.probabilities[value]:.0%})"
    else:
        value = f"{value:.4g}"
    marks = ["unfamiliar"] * prediction.unfamiliar + ["out of fold"] * prediction.held_out
    return "; ".join([f"{prediction.row.name}: {value}", *marks, *prediction.faults])


def _attach(
    model: "Model", name: str, predictions: "list[Prediction]", folder: Path, about: str | None
) -> list[str]:
    """Returns a problem if there were familiar recordings and none could be linked."""
    from smellkg.collection import Collection
    from smellkg.observations import attach_predictions

    attached, left_out, changed = attach_predictions(
        Collection.create(folder), model, predictions, name=name, about=about
    )
    for problem in left_out:
        print_message(problem.message)
    if nobodys := sum("eeg" in one.instrument and not one.participant for one in attached):
        print_message(f"{nobodys} name no subject, so `remove --participant` cannot find them.")
    print_message(f"Attached {len(attached)} of {len(predictions)}; {changed} new or changed.")
    if attached or all(prediction.unfamiliar for prediction in predictions):
        return []
    return ["No prediction links to a concept."]
