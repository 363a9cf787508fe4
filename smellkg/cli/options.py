"""Options and output that several commands share."""

import json
from pathlib import Path

import click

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


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode())


def print_message(message: str) -> None:
    click.echo(message, err=True)
