"""`smellkg serve` and `smellkg demo`. Every command loads this file, so it imports little."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smellkg import Collection, Models, SmellKGError
from smellkg.cli.options import Problems, collection_option, print_message, with_models
from web.settings import SECRET_VARIABLE, Settings

if TYPE_CHECKING:
    from sensing.model import Model

port_option = click.option(
    "--port",
    default=8000,
    type=click.IntRange(0, 65535),
    show_default=True,
    help="0 takes any free one.",
)


@click.command()
@collection_option
@port_option
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets everyone on your network read the collection.",
)
@click.option(
    "--sensor-model",
    "sensor_models",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A model from `sense train`, to predict uploaded recordings. It can be repeated.",
)
@click.option(
    "--share-models",
    is_flag=True,
    help="Load the models now, and let visitors match, and search by meaning and by picture.",
)
@with_models
def serve(
    models: Models,
    folder: Path,
    port: int,
    host: str,
    sensor_models: tuple[Path, ...],
    share_models: bool,
) -> None:
    """Show and curate a collection in the browser, with JSON and a SPARQL endpoint.

    A site that others can reach is read-only. To curate there, set SMELLKG_SECRET and sign in.

    Example: smellkg serve -c museum --port 8080
    """
    collection, secret = Collection(folder, models), os.environ.get(SECRET_VARIABLE) or None
    _serve(collection, host, port, Settings(secret, share_models, _by_name(sensor_models)))


@click.command()
@click.option(  # not `collection_option`, whose default is the user's own collection
    "-c",
    "--collection",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="demo-collection",
    show_default=True,
    help="Where to keep the samples.",
)
@port_option
@click.option("--no-serve", is_flag=True, help="Only build the collection.")
def demo(folder: Path, port: int, no_serve: bool) -> None:
    """Analyse a few sample texts, pictures and recordings, and show them in the browser.

    Example: smellkg demo --port 8080
    """
    from web.demo import build_demo

    with Problems() as problems:
        collection = build_demo(folder, print_message, problems.tell)
        if not no_serve:
            _serve(collection, "127.0.0.1", port, Settings())


def _by_name(paths: tuple[Path, ...]) -> dict[str, "Model"]:
    if not paths:
        return {}
    from sensing.model_file import load_model

    if len({path.stem for path in paths}) < len(paths):
        raise SmellKGError("two sensor models have the same name; rename one of the files")
    loaded = {path.stem: load_model(path) for path in paths}
    for name, model in loaded.items():
        if model.identifies:
            raise SmellKGError(f"{name}: tells who was recorded, which never enters a collection")
    return loaded


def _serve(collection: Collection, host: str, port: int, settings: Settings) -> None:
    from web.server import Server

    if settings.share_models:
        print_message("Loading the models.")
    server = Server(collection, host, port, settings)
    click.echo(f"Serving on {server.address}")
    if server.is_read_only:
        print_message(
            f"It is read-only, since others may reach it. Set {SECRET_VARIABLE} to curate."
        )
    print_message("Press Ctrl+C to stop.")
    server.run()
