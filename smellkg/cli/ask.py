"""The commands that ask a collection something."""

import os
from pathlib import Path

import click

from detectors.text.words import in_modern_type
from smellkg import Collection, Models, SmellKGError
from smellkg.cli.options import collection_option, json_option, print_json, print_message
from smellkg.graph import queries
from smellkg.graph.guarded import Limits, start_worker
from smellkg.json_output import results_json
from smellkg.records import Observation, Passage, Picture
from smellkg.search.results import ORDERS, Hit, Order
from smellkg.storage.indexing import FACETS
from smellkg.vocabulary import Vocabulary

MEGABYTE = 2**20


@click.command()
@click.argument("query", nargs=-1)
@collection_option
@click.option("--limit", default=20, type=click.IntRange(0), show_default=True)
@click.option("--offset", default=0, type=click.IntRange(0), help="Results to skip.")
@click.option(
    "--where",
    multiple=True,
    metavar="FACET=VALUE",
    help="Such as kind=picture, language=de, century=1600s or a column of your catalogue.",
)
@click.option("--related", is_flag=True, help="Also find the smells most like those named.")
@click.option(
    "--by-look",
    is_flag=True,
    help="Rank pictures by how they look. QUERY is then a description, or a picture file.",
)
@click.option(
    "--by-meaning", is_flag=True, help="Rank passages by what they mean, once `embed` has run."
)
@click.option("--sort", type=click.Choice(ORDERS), default="best", show_default=True)
@click.option("--encoder", help="For --by-look: the one that the pictures were added with.")
@json_option
def search(
    query: tuple[str, ...],
    folder: Path,
    limit: int,
    offset: int,
    where: tuple[str, ...],
    related: bool,
    by_look: bool,
    by_meaning: bool,
    sort: Order,
    encoder: str | None,
    as_json: bool,
) -> None:
    """Find passages, pictures and observations, in any of the six languages.

    With --where, QUERY may be left out.

    Example: smellkg search Zitrone --where kind=picture
    """
    filters = {name: value for name, _, value in (each.partition("=") for each in where)}
    if not all(filters.values()):
        raise click.BadParameter("write it as FACET=VALUE", param_hint="--where")
    if not query and (by_look or by_meaning or not filters):
        raise click.UsageError("Missing argument 'QUERY...'.")
    collection, typed = Collection(folder, Models(encoder=encoder)), " ".join(query)
    if related + by_look + by_meaning > 1:
        raise click.UsageError("Give only one of --related, --by-look and --by-meaning.")
    if by_look:
        from smellkg.sources.source import kind_of

        example = Path(typed) if kind_of(Path(typed)) == "picture" else typed
        results = collection.pictures_like(example, filters, limit, offset, sort)
    elif by_meaning:
        results = collection.passages_like(typed, filters, limit, offset, sort)
        if waiting := collection.searcher.passages_without_meaning():
            print_message(f"{waiting} passages were not searched; `smellkg embed` adds them.")
    else:
        results = collection.search(typed, filters, limit, offset, sort, with_related=related)
    if filters and not results.total:
        _explain_filters(collection, filters)
    if as_json:
        print_json(results_json(results, collection.vocabulary))
        return
    for hit in results.hits:
        click.echo(f"{hit.item.kind}: {hit.item.title}\n    {_summary(hit, collection.vocabulary)}")
    print_message(f"{len(results.hits)} of {results.total} results.")


def _explain_filters(collection: Collection, filters: dict[str, str]) -> None:
    """Refuses a filter that the collection lacks, and hints at values in place of a wrong one."""
    facets, vocabulary = collection.search("", limit=0).facets, collection.vocabulary
    known = {name.casefold(): facets.get(name, {}) for name in (*FACETS, *facets)}
    for name, value in filters.items():
        if name.casefold() not in known:
            raise SmellKGError(f"--where has no filter {name!r}; choose from {', '.join(known)}")
        if not collection.search("", {name: value}, limit=0).total:
            values = [vocabulary[v].label if v in vocabulary else v for v in known[name.casefold()]]
            hint = f"; try {', '.join(values)}" if values else ""
            print_message(f"Nothing in the collection has {name}={value}{hint}.")


@click.command()
@click.argument("query", metavar="QUERY|FILE")
@collection_option
@click.option(
    "--format",
    "shape",
    default="table",
    type=click.Choice(["table", "csv", "json"]),
    show_default=True,
    help="CONSTRUCT and DESCRIBE give Turtle, or JSON-LD for json.",
)
@click.option(
    "--max-seconds",
    default=Limits().seconds,
    type=click.FloatRange(0, 10**6, min_open=True),
    show_default=True,
    help="Stop the query after this long.",
)
@click.option(
    "--max-answer-mb",
    default=Limits().answer_bytes // MEGABYTE,
    type=click.IntRange(1),
    show_default=True,
    help="Refuse a larger answer.",
)
@click.option(
    "--max-memory-mb",
    default=Limits().memory_bytes // MEGABYTE,
    type=click.IntRange(256, 10**9),
    show_default=True,
    help="Stop a query that needs more. On Linux only.",
)
@click.option("--here", is_flag=True, help="Do not ask the connected server.")
def sparql(
    query: str,
    folder: Path,
    shape: str,
    max_seconds: float,
    max_answer_mb: int,
    max_memory_mb: int,
    here: bool,
) -> None:
    """Answer a SPARQL query. The usual prefixes are declared already.

    Example: smellkg sparql "SELECT (COUNT(*) AS ?smells) { ?smell a od:L11_Smell }"
    """
    start_worker()
    if os.path.isfile(query) or query.endswith((".rq", ".sparql")):  # noqa: PTH113 (long names)
        from sensing.tables import read_text

        query = read_text(query)
    as_json = queries.Formats(queries.JSON, "application/ld+json")
    formats = as_json if shape == "json" else queries.Formats(queries.CSV)
    limits = Limits(max_seconds, max_answer_mb * MEGABYTE, max_memory_mb * MEGABYTE)
    collection = Collection(folder)
    try:
        answer = collection.sparql(query, formats, limits, here=here)
    except queries.LimitError as error:
        raise click.ClickException(f"{error}. See the limits in `smellkg sparql --help`.") from None
    if not (here or answer.from_server) and collection.mirror.server:
        print_message("Answered here: the server is behind, or cannot take this query.")
    if shape == "table" and answer.media_type == queries.CSV:
        _print_table(answer.content)
    elif answer.media_type == queries.CSV:
        click.echo(queries.for_spreadsheets(answer.content), nl=False)
    else:
        click.echo(answer.content, nl=not answer.content.endswith(b"\n"))


def _summary(hit: Hit, vocabulary: Vocabulary) -> str:
    match hit.finding:
        case Passage(text=text):
            return in_modern_type(text)
        case Picture(sightings=sightings):
            return ", ".join(dict.fromkeys(vocabulary[each.concept].label for each in sightings))
        case Observation() as observation:
            origin = f"simulated {observation.instrument}" if observation.simulated else None
            return (
                f"{observation.observed}: {observation.result} ({origin or observation.instrument})"
            )


def _print_table(answer: bytes) -> None:
    rows = [[" ".join(cell.split()) for cell in row] for row in queries.rows(answer)]
    widths = [min(max(map(len, column)), 80) for column in zip(*filter(None, rows), strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
