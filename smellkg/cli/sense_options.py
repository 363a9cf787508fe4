"""Options and output that the `sense` commands share."""

import atexit
import gc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from smellkg.cli.options import Command, Problems, print_message
from smellkg.records import Problem

if TYPE_CHECKING:
    from sensing.design import Design
    from sensing.study import Study

Option = Callable[[Command], Command]

PATH = click.Path(path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

pair_option = click.option(
    "--pair", type=PATH, metavar="STUDY", help="The second instrument's rows, in the same order."
)
drift_option = click.option(
    "--no-drift", is_flag=True, help="Do not correct a batch of e-nose recordings for drift."
)
_FILE_SETTINGS = {
    "table": ("NAME", "Which table to take from a file that stacks several."),
    "white": ("CUBE", "The white reference for cubes."),
    "dark": ("CUBE", "The dark reference for cubes."),
    "region": ("X,Y,W,H", "The pixels of a cube to average.  [default: all]"),
    "rate": ("HZ", "The sampling rate of EEG in a table.  [default: the file's]"),
    "trial": ("SECONDS", "Cut a trial of this length at each of an EEG's markers."),
}
_STUDY_OPTIONS = (
    click.argument("study", type=PATH),
    click.option(
        "--kind", required=True, metavar="KIND", help="enose, spectra, eeg, or two joined by +."
    ),
    click.option("--label", metavar="COLUMN", help="What to predict."),
    click.option("--group", metavar="COLUMN", help="What to hold out whole, such as the day."),
    click.option(
        "--repeats", type=click.IntRange(1), metavar="N", help="Each run of N rows is one sample."
    ),
    click.option(
        "--task",
        type=click.Choice(["classes", "amount"]),
        help="What numeric labels are.  [default: told from the values]",
    ),
    click.option(
        "--sensors", metavar="A,B,...", default="", help="Use only these sensors or electrodes."
    ),
    pair_option,
)
SCORING_OPTIONS = (
    click.option("--test", type=PATH, metavar="STUDY", help="Score on this study, not in folds."),
    click.option(
        "--method",
        default="auto",
        show_default=True,
        metavar="NAME,...",
        help="A method, or several for inner cross-validation to choose from.",
    ),
    drift_option,
)
folds_option = click.option(
    "--folds", type=click.IntRange(2), metavar="N", help="At most; a large N leaves out each group."
)
NETWORK_OPTIONS = (
    click.option(
        "--width",
        type=click.FloatRange(0.1, 2),
        default=0.25,
        show_default=True,
        help="Of BMFNet and CBR-Net, as a share of the paper's.",
    ),
    click.option(
        "--epochs", type=click.IntRange(1), default=30, show_default=True, help="For a network."
    ),
    click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="For a network."),
    click.option(
        "--checkpoints",
        type=click.Path(file_okay=False, path_type=Path),
        help="Keep each network's progress in this folder, and resume from it.",
    ),
)


@dataclass(frozen=True)
class Request:
    design: "Design"
    test: "Study | None"


def file_options(command: Command) -> Command:
    """Adds the options that say how to read a file, and passes them on as `settings`."""

    @wraps(command)
    def gather(**given: Any) -> None:
        settings = {name: value for name in _FILE_SETTINGS if (value := given.pop(name))}
        command(settings=settings, **given)

    for name, (metavar, text) in reversed(_FILE_SETTINGS.items()):
        click.option(f"--{name}", metavar=metavar, help=text)(gather)
    return gather


def study_options(*more: Option) -> Option:
    """Adds STUDY, its options and `more` from this module, and passes a `Request` for them."""

    def decorate(command: Command) -> Command:
        @file_options
        @wraps(command)
        def read(**given: Any) -> None:
            command(_take_request(given), **given)

        for option in reversed(_STUDY_OPTIONS + more):
            option(read)
        return read

    return decorate


def _take_request(given: dict[str, Any]) -> Request:
    """Reads the studies, and removes from `given` the options that it used."""
    # Searching the libraries' objects for cycles, as they load and at exit, would take a tenth
    # of a small study's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from sensing.design import Design, Options
    from sensing.eeg.networks import Training
    from sensing.study import read_study

    options = Options(
        label=given.pop("label"),
        group=given.pop("group"),
        methods=listed(given.pop("method", "")) or ("auto",),
        task=given.pop("task"),
        sensors=listed(given.pop("sensors")),
        drift=not given.pop("no_drift", False),
        folds=given.pop("folds", None),
        training=Training(
            **{f.name: given.pop(f.name) for f in fields(Training) if f.name in given}
        ),
    )
    kind, test = given.pop("kind"), given.pop("test", None)
    reading = {"settings": given.pop("settings"), "repeats": given.pop("repeats")}
    study = read_study(given.pop("study"), kind, pair=given.pop("pair"), **reading)
    design = Design.of(study, options)
    tables = [layout.one_per_row for layout in design.layouts.values()]
    return Request(design, test and read_study(test, kind, tables=tables, **reading))


def listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    from tabulate import tabulate

    sides = ["left" if n < text_columns else "right" for n in range(len(rows[0]))]
    click.echo(tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True))


def finish(notes: Iterable[str], problems: Sequence[str]) -> None:
    """Prints both, and fails if any input was passed over."""
    for note in notes:
        print_message(note)
    with Problems() as told:
        for problem in problems:
            told.tell(Problem(problem))
