"""`read`, `detect` and `match`: analysis that stores nothing."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from detectors.text.words import in_modern_type
from smellkg import Analyst, json_output, matching
from smellkg.cli.options import Problems, json_option, print_json, with_analyst
from smellkg.errors import SmellKGError
from smellkg.progress import progress
from smellkg.records import MIN_SCORE, Passage, Problem
from smellkg.vocabulary import LANGUAGES

if TYPE_CHECKING:
    from smellkg.sources import Source

language_option = click.option(
    "--lang",
    type=click.Choice(list(LANGUAGES), case_sensitive=False),
    help="The texts' language, where they do not say. Otherwise it is detected.",
)


@click.command()
@click.argument("files", nargs=-1, required=True)
@language_option
@json_option
@with_analyst
def read(analyst: Analyst, files: tuple[str, ...], lang: str | None, as_json: bool) -> None:
    """Find the smells in texts, folders or URLs.

    Example: smellkg read book.pdf --json
    """
    from smellkg.texts.documents import read_files

    with Problems() as problems:
        sources = progress([*problems.sift(_gather(files, "text"))], "Reading", "file")
        for file in problems.sift(read_files(sources, analyst, lang)):
            for each in file.documents:
                if each.problem:
                    problems.tell(each.problem)
                if as_json:
                    found = json_output.passages_json(each.passages, analyst.vocabulary)
                    error = {"error": each.problem.message} if each.problem else {}
                    where = {"file": file.source.location, "row": each.document.part}
                    print_json(where | {"lang": each.language} | found | error)
                else:
                    for passage in each.passages:
                        _print_passage(file.source.name, passage, analyst)


@click.command()
@click.argument("pictures", nargs=-1, required=True)
@click.option(
    "--min-score",
    default=MIN_SCORE,
    type=click.FloatRange(0, 1),
    show_default=True,
    help="0 keeps every candidate.",
)
@click.option(
    "--draw",
    "drawings",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the pictures with their boxes into this folder.",
)
@json_option
@with_analyst
def detect(
    analyst: Analyst,
    pictures: tuple[str, ...],
    min_score: float,
    drawings: Path | None,
    as_json: bool,
) -> None:
    """Find what smells in pictures, folders, URLs or IIIF manifests.

    Example: smellkg detect paintings/ --draw boxes/
    """
    from smellkg.pictures.drawing import draw

    vocabulary = analyst.vocabulary
    with Problems() as problems:
        sources = progress([*problems.sift(_gather(pictures, "picture"))], "Looking", "file")
        for viewed in problems.sift(analyst.viewer.view_files(sources, min_score)):
            sightings, file = viewed.picture.sightings, viewed.source.location
            if as_json:
                print_json(
                    {"file": file, "objects": json_output.sightings_json(sightings, vocabulary)}
                )
            else:
                surest = {each.concept: each.score for each in reversed(sightings)}
                ranked = sorted(surest, key=lambda iri: -surest[iri])
                seen = [f"{vocabulary[iri].label} {surest[iri]:.0%}" for iri in ranked]
                click.echo(f"{file}: {', '.join(seen) or 'nothing'}")
            if drawings:
                path = _unused_name(drawings, Path(viewed.source.name).stem)
                draw(viewed.image, viewed.picture, vocabulary).save(path, quality=90)


@click.command()
@click.argument("text")
@click.argument("picture")
@language_option
@json_option
@with_analyst
def match(analyst: Analyst, text: str, picture: str, lang: str | None, as_json: bool) -> None:
    """Say whether a text and a picture share a smell. TEXT is the words, or a file.

    Example: smellkg match "Es roch nach Zitronen." still-life.jpg
    """
    from smellkg.sources import read_documents
    from smellkg.sources.source import kind_of

    if len(text) < 250 and kind_of(Path(text)) == "text":
        text = "\n\n".join(document.text for document in read_documents(_one(text, "text")))
    found = analyst.match(text, _one(picture, "picture"), lang)
    if as_json:
        print_json(json_output.match_json(found, analyst.vocabulary))
        return
    click.echo(f"{'YES' if found.verdict else 'NO'} ({found.score:.2f})")
    for shared in found.shared:
        click.echo(f"  {shared.strength:.2f}  {matching.reason(shared, analyst.vocabulary)}")


def _gather(locations: tuple[str, ...], kind: str) -> Iterator["Source | Problem"]:
    """In a folder, files of the other kind are passed over."""
    from smellkg.sources import gather

    for location in locations:
        found = list(gather([location]))
        wanted = [each for each in found if isinstance(each, Problem) or each.kind == kind]
        yield from wanted or [Problem(f"{location}: holds no {kind}")]


def _one(location: str, kind: str) -> "Source":
    [first, *others] = _gather((location,), kind)
    if isinstance(first, Problem):
        raise SmellKGError(first.message)
    if others:
        raise SmellKGError(f"{location}: holds more than one {kind}")
    return first


def _print_passage(name: str, passage: Passage, analyst: Analyst) -> None:
    def quoted(start: int, end: int) -> str:
        return in_modern_type(passage.text[start:end])

    click.echo(f"{name}:{passage.start}  {quoted(0, len(passage.text))}")
    for smell in passage.smells:
        roles = [f"{r}: {', '.join(quoted(*s) for s in spans)}" for r, spans in smell.roles.items()]
        tone = "denied" if smell.negated else smell.hedonic
        click.echo(f"    {' | '.join(roles)}{f' ({tone})' if tone else ''}")
    if labels := dict.fromkeys(analyst.vocabulary[m.concept].label for m in passage.mentions):
        click.echo(f"    Concepts: {', '.join(labels)}")


def _unused_name(folder: Path, stem: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{stem}.jpg" if number == 1 else f"{stem}-{number}.jpg" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())
