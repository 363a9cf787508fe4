"""`smellkg serve` and `smellkg demo`. Every command loads this file, so it imports little."""

from pathlib import Path

import click

from smellkg import Collection
from smellkg.cli.options import Problems, collection_option, print_message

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
def serve(folder: Path, port: int, host: str) -> None:
    """Show a collection in the browser, with JSON and a SPARQL endpoint.

    Example: smellkg serve -c museum --port 8080
    """
    _serve(Collection(folder), host, port)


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
            _serve(collection, "127.0.0.1", port)


def _serve(collection: Collection, host: str, port: int) -> None:
    from web.server import Server

    server = Server(collection, host, port)
    click.echo(f"Serving on {server.address}")
    print_message("Press Ctrl+C to stop.")
    server.run()
