"""`smellkg models`: which models are used, and getting them ahead of their first use."""

from dataclasses import asdict, dataclass

import click

from smellkg import Analyst
from smellkg.cli.options import json_option, print_json, print_message


@dataclass(frozen=True)
class Listed:
    name: str
    purpose: str
    megabytes: float
    licence: str
    commit: str | None  # on the hub; a shipped model has none
    optional: bool
    folder: str | None  # None until it is downloaded

    @property
    def status(self) -> str:
        if not self.commit:
            return "shipped"
        return "here" if self.folder else "optional" if self.optional else "missing"


@click.command()
@click.option("--fetch", is_flag=True, help="Download what is missing, and optimise the models.")
@click.option("--all", "everything", is_flag=True, help="With --fetch: the optional ones too.")
@json_option
def models(fetch: bool, everything: bool, as_json: bool) -> None:
    """List the models, or fetch them so that this machine can go offline.

    Example: smellkg models --fetch
    """
    from tabulate import tabulate

    from detectors import hub

    if everything and not fetch:
        raise click.UsageError("--all goes with --fetch.")
    if fetch:
        hub.download_all(optional=everything)
        _optimise(everything)
    listed = _listed()
    if as_json:
        print_json({"models": [asdict(each) | {"status": each.status} for each in listed]})
        return
    rows = [(e.name, e.status, e.megabytes, e.licence, e.purpose) for e in listed]
    click.echo(tabulate(rows, ("Model", "Status", "MB", "Licence", "For")))
    if missing := sum(each.megabytes for each in listed if each.status == "missing"):
        print_message(f"{missing:,} MB will be downloaded on first use, or now with --fetch.")


def _listed() -> list[Listed]:
    from detectors import hub, saved
    from detectors.pretrained import HUB_MODELS, SHIPPED_LICENCE, SHIPPED_MODELS

    listed = []
    for name, purpose in SHIPPED_MODELS.items():
        folder = saved.SHIPPED / name
        megabytes = round(sum(path.stat().st_size for path in folder.iterdir()) / 1e6, 1)
        listed.append(Listed(name, purpose, megabytes, SHIPPED_LICENCE, None, False, str(folder)))
    for model in HUB_MODELS:
        cached = hub.cached(model.name, *model.files)
        facts = model.name, model.purpose, model.megabytes, model.licence, model.commit
        listed.append(Listed(*facts, model.optional, str(cached) if cached else None))
    return listed


def _optimise(everything: bool) -> None:
    """A network is exported at its first use, so use each one."""
    from detectors.features.bert import Bert
    from detectors.features.resnet import ResNet
    from detectors.text.meaning import SentenceEncoder
    from smellkg.warming import BLANK, WORDS, warm

    warm(Analyst())
    SentenceEncoder().embed([WORDS])
    if everything:
        Bert().embed([WORDS])
        ResNet().embed([BLANK])
