"""Options and output that several commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar

import click

from smellkg import Analyst, Collection, Models
from smellkg.records import Problem
from smellkg.storage.folder import SETTINGS

Command = Callable[..., None]
Result = TypeVar("Result")

collection_option = click.option(
    "-c",
    "--collection",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="collection",
    envvar="SMELLKG_COLLECTION",
    show_default=True,
    show_envvar=True,
    help="The collection's folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_models(command: Command) -> Command:
    """Adds the options that replace models, and passes them as the first argument."""
    existing = click.Path(exists=True, path_type=Path)

    @click.option("--tagger", type=existing, help="A folder from `train tagger`.")
    @click.option(
        "--detector",
        type=existing,
        help="A folder from `train detector`, or an ultralytics .pt file that you trust.",
    )
    @click.option("--encoder", help="Another SigLIP model: its hub name or folder.")
    @wraps(command)
    def run(tagger: Path | None, detector: Path | None, encoder: str | None, **rest: Any) -> None:
        command(Models(tagger, detector, encoder), **rest)

    return run


def with_analyst(command: Command) -> Command:
    """Passes an Analyst as the first argument, with the collection's concepts if it exists."""

    @collection_option
    @with_models
    @wraps(command)
    def run(models: Models, folder: Path, **rest: Any) -> None:
        given = click.get_current_context().get_parameter_source("folder")
        if (folder / SETTINGS).exists() or given == click.core.ParameterSource.COMMANDLINE:
            command(Collection(folder, models).analyst, **rest)
        else:
            command(Analyst(models=models), **rest)

    return run


class Problems:
    """Names each bad input as it comes, and fails the command once the rest is done."""

    def __init__(self) -> None:
        self.failed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if self.failed and not raised:
            raise SystemExit(1)

    def tell(self, problem: Problem) -> None:
        from tqdm import tqdm

        self.failed |= problem.failed
        with tqdm.external_write_mode(sys.stderr):
            print_message(f"{'Error' if problem.failed else 'Note'}: {problem.message}")

    def sift(self, results: Iterable[Result | Problem]) -> Iterator[Result]:
        for result in results:
            if isinstance(result, Problem):
                self.tell(result)
            else:
                yield result


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def print_message(message: str) -> None:
    click.echo(message, err=True)
