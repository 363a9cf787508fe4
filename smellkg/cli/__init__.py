"""The `smellkg` command. Its modules import what is slow to load inside the commands."""

import io
import logging
import os
import sys
from importlib.metadata import entry_points

import click

from smellkg.cli import analyse, ask, copies, keep, models, musti, sense, server, train
from smellkg.errors import USER_ERRORS, one_line


class Commands(click.Group):
    """Reports bad input in one line instead of a traceback."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the output is piped to `head`
        except USER_ERRORS as error:
            raise click.ClickException(one_line(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smellkg")
def main() -> None:
    """Find the same smells in texts, pictures and sensor recordings.

    Example: smellkg demo
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect in its legacy code page
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    progress = logging.getLogger("detectors")
    progress.handlers = [logging.StreamHandler()]
    progress.setLevel(logging.INFO)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


for command in (
    *(keep.add, keep.embed, keep.correct, keep.remove, keep.reindex, keep.check),
    *(ask.search, ask.sparql, server.server),
    *(copies.export, copies.backup, copies.restore),
    *(analyse.read, analyse.detect, analyse.match),
    *(musti.musti, sense.sense, train.train, models.models),
):
    main.add_command(command)
for entry_point in entry_points(group="smellkg.commands"):
    main.add_command(entry_point.load())
