"""The commands that copy a collection, or a part of it."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from smellkg import Collection
from smellkg.cli.options import collection_option, print_message
from smellkg.curation.publishing import Selection
from smellkg.graph.queries import EXPORT_FORMATS

new_folder = click.Path(file_okay=False, path_type=Path)


@click.command()
@collection_option
@click.option(
    "--format",
    "syntax",
    default="turtle",
    type=click.Choice(list(EXPORT_FORMATS)),
    show_default=True,
)
@click.option("--rights", multiple=True, help="Only items with this rights statement.")
@click.option("--list", "lists", multiple=True, help="Only the findings in this list.")
@click.option("--reviewed", is_flag=True, help="Only what a person confirmed or relinked.")
@click.option("--into", type=new_folder, help="Make a collection to serve, in place of RDF.")
@click.option("--training-data", type=new_folder, help="Write the corrections here, to train on.")
def export(
    folder: Path,
    syntax: str,
    rights: tuple[str, ...],
    lists: tuple[str, ...],
    reviewed: bool,
    into: Path | None,
    training_data: Path | None,
) -> None:
    """Write the graph to standard output, whole or as a filtered public copy.

    Example: smellkg export --rights "CC0 1.0" --format nquads > smells.nq
    """
    collection, selection = Collection(folder), Selection(rights, lists, reviewed)
    if training_data and (into or selection != Selection()):
        raise click.UsageError("--training-data writes all corrections, and takes no filter.")
    if training_data:
        passages, pictures = collection.write_training_data(training_data)
        print_message(f"Wrote {passages} passages and {pictures} pictures to {training_data}.")
    elif into:
        print_message(f"Copied {len(collection.public_copy(into, selection).items())} items.")
    elif selection == Selection():
        collection.export(sys.stdout.buffer, syntax)
    else:
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            collection.public_copy(scratch, selection).export(sys.stdout.buffer, syntax)


@click.command()
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@collection_option
def backup(archive: Path, folder: Path) -> None:
    """Save the whole collection as one ZIP file, even while it is served.

    Example: smellkg backup museum.zip -c museum
    """
    Collection(folder).backup(archive)
    print_message(f"Saved {archive}.")


@click.command()
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@collection_option
@click.option("--replace", is_flag=True, help="Give up what the collection holds now.")
def restore(archive: Path, folder: Path, replace: bool) -> None:
    """Make a collection from a backup, or put a served one back as it was.

    Example: smellkg restore museum.zip -c museum --replace
    """
    Collection.restore(archive, folder, replace=replace)
    print_message(f"Restored {folder}.")
