"""An evaluation as a table for the terminal, and as one self-contained HTML page."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np

from sensing.evaluation import Evaluation
from sensing.fusion.experiment import Cell
from sensing.scores import format_score

_HEADINGS = {
    "accuracy": "accuracy",
    "r2": "R²",
    "interval": "95% interval",
    "macro_f1": "macro F1",
    "rmse": "RMSE",
    "mae": "MAE",
    "mcnemar_p": "McNemar p",
    "wilcoxon_p": "Wilcoxon p",
}


def score_table(evaluation: Evaluation) -> list[list[str]]:
    """A header, a row for each method and a row for each baseline."""
    summary = evaluation.summary()
    metric = evaluation.scores[evaluation.method].metric
    keys = [key for key in _HEADINGS if any(key in row for row in summary["methods"].values())]

    def cell(key: str, value: float | list[float] | None) -> str:
        if value is None:
            return ""
        if isinstance(value, list):
            return " to ".join(format_score(metric, end) for end in value)
        return format_score(metric, value) if key in (metric, "macro_f1") else f"{value:.3g}"

    baselines = {f"{name} baseline": {metric: v} for name, v in summary["baselines"].items()}
    return [["method", *(_HEADINGS[key] for key in keys)]] + [
        [name, *(cell(key, figures.get(key)) for key in keys)]
        for name, figures in (summary["methods"] | baselines).items()
    ]


def remarks(evaluation: Evaluation) -> list[str]:
    """The sentences that go under the table."""
    summary = evaluation.summary()
    lines = [f"{summary['rows']} rows, predicting {summary['label']}; {summary['protocol']}."]
    if evaluation.method == "auto" and summary["chosen"]:
        folds = len(evaluation.parts)
        chosen = [
            name if folds == 1 else f"{name} ({count} of {folds} folds)"
            for name, count in summary["chosen"].items()
        ]
        lines.append(f"Inner cross-validation chose {', '.join(chosen)}.")
        if any(len(part.chosen) > 1 for part in evaluation.parts):
            lines[-1] += " Methods that do about equally well are chosen together, and averaged."
    if summary["friedman_p"] is not None:
        lines.append(
            f"Each p compares a method with {evaluation.method}. "
            f"Friedman's test that the others rank alike: p = {summary['friedman_p']:.3g}."
        )
    return [*lines, f"{summary['unfamiliar']:.0%} of the rows were flagged as unfamiliar."]


def experiment_table(cells: Sequence[Cell]) -> list[list[str]]:
    """As the paper's Table 4: a row for each feature set, and a column for each classifier."""
    rows: dict[tuple[str, str], list[str]] = {}
    for cell in cells:
        mean, spread = 100 * np.mean(cell.accuracies), 100 * np.std(cell.accuracies)
        figures = rows.setdefault((cell.instruments, cell.features), [])
        figures.append(f"{mean:.1f} ± {spread:.1f} ({cell.C:g}, {cell.L})")
    header = ["instruments", "features", *dict.fromkeys(cell.classifier for cell in cells)]
    return [header, *([*names, *figures] for names, figures in rows.items())]


def write_report(evaluation: Evaluation, path: Path) -> None:
    from jinja2 import Environment
    from matplotlib.figure import Figure

    from sensing import plots

    def embed(figure: Figure) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(plots.render(figure, "svg")).decode()

    design = evaluation.design
    template = files("sensing").joinpath("report.html").read_text(encoding="utf-8")
    page = Environment(autoescape=True).from_string(template)
    scalp = plots.scalp_figure(design, design.y)
    html = page.render(
        study=design.study.path.resolve().name,
        amounts=design.target.classes is None,
        table=score_table(evaluation),
        remarks=remarks(evaluation),
        notes=evaluation.all_notes,
        passed_over=len(evaluation.problems),
        outcomes={
            name: embed(plots.outcome_figure(evaluation.truth, predicted))
            for name, predicted in evaluation.predictions.items()
        },
        signals=embed(plots.signals_figure(design)),
        scalp=scalp and embed(scalp),
        embedding=embed(plots.embedding_figure(design)),
    )
    path.write_text(html, encoding="utf-8")
