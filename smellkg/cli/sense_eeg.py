"""The experiments of three EEG papers: `smellkg sense bmfnet`, `cbrnet` and `odours`."""

from dataclasses import asdict
from pathlib import Path

import click

from smellkg.cli.options import json_option, print_json
from smellkg.cli.sense_options import (
    NETWORK_OPTIONS,
    OUTPUT,
    Request,
    finish,
    folds_option,
    listed,
    print_table,
    study_options,
)

_methods_option = click.option(
    "--method",
    "methods",
    default="",
    metavar="NAME,...",
    help="Only these.  [default: the paper's]",
)


@click.command()
@study_options(folds_option, *NETWORK_OPTIONS)
@_methods_option
@click.option("--report", type=OUTPUT, metavar="FILE.html", help="Also write a page with plots.")
@json_option
def bmfnet(request: Request, methods: str, report: Path | None, as_json: bool) -> None:
    """Score BMFNet's student and teacher, its ablations and its baselines on a preference study.

    Each subject is left out in turn, unless --folds is fewer.

    \b
    Example:
      smellkg sense bmfnet panel/ --kind enose+eeg --folds 6 --checkpoints runs/
    """
    from sensing.eeg.experiments import paper_figures, preference_experiment
    from sensing.report import remarks, score_table, write_report

    result = preference_experiment(request.design, listed(methods))
    figures = paper_figures(result)
    if as_json:
        summary = result.summary()
        print_json(summary | {"methods": {n: summary["methods"][n] | figures[n] for n in figures}})
    else:
        formats = {"recall": "{:.1%}", "precision": "{:.1%}", "parameters": "{:,}"}
        keys = [key for key in formats if any(key in one for one in figures.values())]
        header, *rows = score_table(result)
        for row in rows:
            found = figures.get(row[0], {})
            row += [formats[key].format(found[key]) if key in found else "" for key in keys]
        print_table([header + keys, *rows])
    if report:
        write_report(result, report)
    finish([*remarks(result), *result.all_notes], result.problems)


@click.command()
@study_options(*NETWORK_OPTIONS)
@click.option("--condition", required=True, metavar="COLUMN", help="Such as the odour or the day.")
@_methods_option
@click.option("--plot", type=OUTPUT, metavar="FILE.png", help="Draw each condition's scalp maps.")
@json_option
def cbrnet(
    request: Request, condition: str, methods: str, plot: Path | None, as_json: bool
) -> None:
    """Tell panellists apart with CBR-Net and its ablations, within and across conditions.

    \b
    Example:
      smellkg sense cbrnet panel/ --kind eeg --label subject --condition stimulus --plot maps.png
    """
    from sensing import plots
    from sensing.eeg.experiments import column_values, identity_experiment
    from sensing.errors import SensingError

    design = request.design
    if plot:
        if not (figure := plots.scalp_figure(design, column_values(design, condition))):
            raise SensingError("scalp maps need four electrodes with standard names")
        plots.save(figure, plot)
    found = identity_experiment(design, condition, listed(methods))
    if as_json:
        print_json({"simulated": design.study.simulated, "cells": list(map(asdict, found))})
    else:
        tested = sorted({one.tested_on for one in found})
        rows: dict[tuple[str, str], dict[str, str]] = {}
        for one in found:
            rows.setdefault((one.method, one.trained_on), {})[one.tested_on] = f"{one.accuracy:.1%}"
        table = [[*key, *(cells.get(name, "") for name in tested)] for key, cells in rows.items()]
        print_table([["method", "trained on", *tested], *table], text_columns=2)
    note = (
        f"Accuracy by the {condition} tested on, among {len(set(design.y))} people. "
        "No recording both trains and tests."
    )
    finish([note, *design.notes], design.study.problems)


@click.command()
@study_options(folds_option)
@click.option(
    "--level", default="concentration", show_default=True, metavar="COLUMN", help="How strong."
)
@_methods_option
@json_option
def odours(request: Request, level: str, methods: str, as_json: bool) -> None:
    """Tell odours from EEG by PSD and PCA, at each concentration, and compare the classifiers.

    \b
    Example:
      smellkg sense odours panel/ --kind eeg --label odour --level concentration
    """
    from sensing.eeg.experiments import odour_experiment
    from sensing.report import score_table

    found = odour_experiment(request.design, level, listed(methods))
    result = found.evaluation
    if as_json:
        tests = {"mcnemar": found.mcnemar, "friedman_p": found.friedman_p}
        print_json(result.summary() | {"cells": found.cells} | tests)
    else:
        rows = [[v if isinstance(v, str) else f"{v:.1%}" for v in c.values()] for c in found.cells]
        print_table([list(found.cells[0]), *rows], text_columns=2)
        click.echo("")
        print_table(score_table(result))
        click.echo("")
        for pair in found.mcnemar:
            click.echo(
                "McNemar: only {first} is right on {only_first_right} rows and only {second} on "
                "{only_second_right}; p = {p:.3g}.".format(**pair)
            )
        if found.friedman_p is not None:
            click.echo(f"Friedman, over the {len(rows)} cells: p = {found.friedman_p:.3g}.")
    finish([f"{result.protocol}.", *result.all_notes], result.problems)
