"""The commands that change or check a collection."""

from pathlib import Path

import click

from smellkg import Collection, Models
from smellkg.cli.options import Problems, collection_option, print_message, with_models
from smellkg.curation.applying import VERDICTS, Verdict


@click.command()
@click.argument("locations", nargs=-1, metavar="PATH|URL...")
@collection_option
@click.option("--metadata", type=click.Path(path_type=Path), help="A catalogue, as CSV or Excel.")
@click.option(
    "--concepts", type=click.Path(path_type=Path), help="Your own concepts, as a table or SKOS."
)
@click.option("--base-url", help="What a new collection's IRIs start with.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster to analyse the files on.")
@with_models
def add(
    models: Models,
    locations: tuple[str, ...],
    folder: Path,
    metadata: Path | None,
    concepts: Path | None,
    base_url: str | None,
    scheduler: str | None,
) -> None:
    """Analyse texts and pictures, or import RDF, and keep them in a collection.

    Example: smellkg add books/ paintings/ --metadata catalogue.csv
    """
    if not locations and not concepts:
        raise click.UsageError("Give files, folders or URLs to add, or --concepts.")
    collection = Collection.create(folder, models, base_url)
    if concepts:
        print_message(f"New concepts: {collection.add_concepts(concepts)}.")
    with Problems() as problems:
        report = collection.add(
            *locations, metadata=metadata, on_problem=problems.tell, scheduler=scheduler
        )
        counts = {"Added": report.added, "unchanged": report.unchanged, "failed": report.failed}
        print_message(", ".join(f"{name} {count}" for name, count in counts.items()) + ".")


@click.command()
@collection_option
@click.option("--encoder", help="Another sentence-transformers model: its hub name or folder.")
def embed(folder: Path, encoder: str | None) -> None:
    """Make passages searchable by meaning. An interrupted run goes on where it stopped.

    Example: smellkg embed -c museum
    """
    print_message(f"Embedded {Collection(folder).embed(encoder)} passages.")


@click.command()
@click.argument("item")
@click.argument("key")
@click.argument("verdict", type=click.Choice(VERDICTS))
@click.argument("concept", required=False)
@collection_option
def correct(item: str, key: str, verdict: Verdict, concept: str | None, folder: Path) -> None:
    """Confirm, reject or relink a finding. `search --json` shows its ITEM and KEY.

    Example: smellkg correct 5f2c9d01ab34ef567890 a1b2c3d4e5f6 relink quince
    """
    Collection(folder).corrections.make(item, key, verdict, concept)


@click.command()
@click.argument("names", nargs=-1, metavar="ID|PATH|URL...")
@collection_option
@click.option("--participant", multiple=True, help="Remove their observations, by their name.")
@click.option("--purge", is_flag=True, help="Erase all that was ever removed from the disk too.")
def remove(names: tuple[str, ...], folder: Path, participant: tuple[str, ...], purge: bool) -> None:
    """Take items, or imported RDF files, out of every answer.

    Example: smellkg remove books/draft.txt --purge
    """
    if not (names or participant or purge):
        raise click.UsageError("Name what to remove, or give --participant or --purge.")
    removed = Collection(folder).remove(*names, participants=participant, purge=purge)
    print_message(f"Removed {removed}{', and purged the folder' if purge else ''}.")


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
