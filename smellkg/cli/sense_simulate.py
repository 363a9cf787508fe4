"""`smellkg sense simulate`."""

import re
from pathlib import Path

import click

from smellkg.cli.options import print_message
from smellkg.cli.sense_options import listed
from smellkg.errors import SmellKGError

_KINDS = {"preference": "enose+eeg", "concentration": "eeg", "spectra": "enose+spectra"}
_FARMS = ("farm A", "farm B", "farm C", "farm D", "farm E", "farm F")
_MOST_TRIALS = 100_000


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--design",
    type=click.Choice(list(_KINDS)),
    default="preference",
    show_default=True,
    help="Liking from e-nose and EEG; odours by concentration from EEG; or e-nose and spectra.",
)
@click.option("--labels", metavar="A,B,...", help="The odours, best liked first; or the classes.")
@click.option("--subjects", type=click.IntRange(2), help="[default: 24; 10 for concentration]")
@click.option(
    "--trials",
    type=click.IntRange(1),
    help="Of each odour or class.  [default: 10; 30 for spectra]",
)
@click.option(
    "--effect",
    type=click.FloatRange(0, 3),
    default=1.0,
    show_default=True,
    help="The size of the planted effect; 0 removes it.",
)
@click.option("--ratings", is_flag=True, help="Liking from 1 to 9, and not like or dislike.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Another gives other subjects.")
def simulate(
    folder: Path,
    design: str,
    labels: str | None,
    subjects: int | None,
    trials: int | None,
    effect: float,
    ratings: bool,
    seed: int,
) -> None:
    """Write a made-up study with a paper's design. It proves the code, not the science.

    \b
    Example:
      smellkg sense simulate panel --design preference --subjects 12
    """
    from sensing.eeg import simulate as eeg
    from sensing.simulate import paired_study

    if folder.exists() and any(folder.iterdir()):
        raise SmellKGError(f"{folder}: is not empty, and simulated files must not mix with others")
    if (ratings and design != "preference") or (subjects and design == "spectra"):
        raise SmellKGError(f"the {design} design has no {'--ratings' if ratings else '--subjects'}")
    usual = {
        "preference": eeg.PREFERENCE_ODOURS,
        "concentration": eeg.CONCENTRATION_ODOURS,
        "spectra": _FARMS,
    }
    names = list(dict.fromkeys(listed(labels or ""))) or usual[design]
    if len(names) < 2 or not all(re.fullmatch(r"\w[\w '-]*", name) for name in names):
        raise SmellKGError("--labels needs at least two names, of letters, digits and spaces")
    subjects = subjects or {"preference": 24, "concentration": 10}.get(design, 1)
    trials = trials or (30 if design == "spectra" else 10)
    if subjects * trials * len(names) > _MOST_TRIALS:
        raise SmellKGError(f"that is more than the limit of {_MOST_TRIALS:,} trials")
    if design == "preference":
        manifest = eeg.preference_study(folder, names, subjects, trials, effect, seed, ratings)
    elif design == "concentration":
        manifest = eeg.concentration_study(folder, names, subjects, trials, effect, seed)
    else:
        manifest = paired_study(folder, names, trials, seed, effect)
    print_message(f"Wrote {manifest}. Score it with `sense evaluate --kind {_KINDS[design]}`.")
