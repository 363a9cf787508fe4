"""The commands that keep a collection's graph on another SPARQL server."""

from pathlib import Path

import click

from smellkg import Collection
from smellkg.cli.options import collection_option, print_message


@click.group()
def server() -> None:
    """Keep the graph on another SPARQL 1.1 server, and send queries there.

    Example: smellkg server connect http://localhost:8890/sparql
    """


@server.command()
@click.argument("query_url")
@collection_option
@click.option("--update-url", help="Where it takes updates, if not at QUERY_URL.")
@click.option("--graph", metavar="IRI", help="The graph to fill there. [default: BASE_URL/graph]")
@click.option("--replace", is_flag=True, help="Give up what that graph holds now.")
def connect(
    query_url: str, folder: Path, update_url: str | None, graph: str | None, replace: bool
) -> None:
    """Send the whole graph to a server, and from now on each change.

    The account is read from SMELLKG_SERVER_USER and SMELLKG_SERVER_PASSWORD, and never stored.

    Example: smellkg server connect http://localhost:8890/sparql
    --update-url http://localhost:8890/sparql-auth
    """
    connected = Collection(folder).mirror.connect(query_url, update_url, graph, replace=replace)
    print_message(f"Connected. The server has the graph as <{connected.graph}>.")


@server.command()
@collection_option
def show(folder: Path) -> None:
    """Say which server is connected, and whether it is up to date.

    Example: smellkg server show -c museum
    """
    mirror = Collection(folder).mirror
    if not (connected := mirror.server):
        click.echo("No server is connected.")
        return
    click.echo("Queries: {}\nUpdates: {}\nGraph: {}".format(*connected))
    behind = "It is behind; `smellkg server sync` catches up."
    click.echo("It is up to date." if mirror.is_up_to_date() else behind)


@server.command()
@collection_option
def sync(folder: Path) -> None:
    """Send what the server lacks. An interrupted run goes on where it stopped.

    Example: smellkg server sync -c museum
    """
    Collection(folder).mirror.catch_up()
    print_message("The server is up to date.")


@server.command()
@collection_option
@click.option("--clear", is_flag=True, help="Also take the graph off the server.")
def disconnect(folder: Path, clear: bool) -> None:
    """Stop sending changes and queries to the server.

    Example: smellkg server disconnect --clear
    """
    Collection(folder).mirror.disconnect(clear=clear)
    print_message("Disconnected." if clear else "Disconnected. The server keeps what it has.")
