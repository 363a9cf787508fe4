"""The commands that change or check a collection."""

from pathlib import Path

import click

from smellkg import Collection, Models
from smellkg.cli.options import Problems, collection_option, print_message, with_models


@click.command()
@click.argument("locations", nargs=-1, metavar="PATH|URL...")
@collection_option
@click.option("--metadata", type=click.Path(path_type=Path), help="A catalogue, as CSV or Excel.")
@click.option(
    "--concepts", type=click.Path(path_type=Path), help="Your own concepts, as a table or SKOS."
)
@click.option("--base-url", help="What a new collection's IRIs start with.")
@with_models
def add(
    models: Models,
    locations: tuple[str, ...],
    folder: Path,
    metadata: Path | None,
    concepts: Path | None,
    base_url: str | None,
) -> None:
    """Analyse texts and pictures, and keep them in a collection.

    Example: smellkg add books/ paintings/ --metadata catalogue.csv
    """
    if not locations and not concepts:
        raise click.UsageError("Give files, folders or URLs to add, or --concepts.")
    collection = Collection.create(folder, models, base_url)
    if concepts:
        print_message(f"New concepts: {collection.add_concepts(concepts)}.")
    with Problems() as problems:
        report = collection.add(*locations, metadata=metadata, on_problem=problems.tell)
        counts = {"Added": report.added, "unchanged": report.unchanged, "failed": report.failed}
        print_message(", ".join(f"{name} {count}" for name, count in counts.items()) + ".")


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="ID|PATH|URL...")
@collection_option
def remove(names: tuple[str, ...], folder: Path) -> None:
    """Take items out of every answer. Their copies stay in the collection's folder.

    Example: smellkg remove books/draft.txt
    """
    print_message(f"Removed {Collection(folder).remove(*names)}.")


@click.command()
@collection_option
def reindex(folder: Path) -> None:
    """Rebuild the search tables and the graph from the stored findings.

    Example: smellkg reindex -c museum
    """
    Collection(folder).reindex()
    print_message("Rebuilt.")


@click.command()
@collection_option
def check(folder: Path) -> None:
    """Compare the files, the database and the graph. Exits with 0 if all is sound.

    Example: smellkg check -c museum
    """
    faults = Collection(folder).check()
    click.echo("\n".join(faults) or "The collection is sound.")
    raise SystemExit(bool(faults))
