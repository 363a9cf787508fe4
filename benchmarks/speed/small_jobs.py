"""What should answer at once: cold commands, and single questions to a running server."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import httpx2

from benchmarks.paintings import held_out
from benchmarks.serving import served
from benchmarks.speed.libraries import large
from benchmarks.speed.measuring import Bench, Row, call, request, smellkg, timed
from smellkg import Analyst, Collection

SENTENCE = "The whole kitchen smelled of lemons and fresh bread."
QUERY = Path(str(files("web") / "examples/02-sources.rq"))
REPEATS = 5


def rows(bench: Bench) -> Iterator[Row]:
    folder, picture, text = large(bench), held_out(bench.data)[0], bench.scratch / "sentence.txt"
    text.write_text(SENTENCE)
    for work, given, arguments, within in (
        ("--help", "", [], 0.5),
        ("sparql", "1 question", [QUERY, "-c", folder], 0.5),
        ("read", "1 sentence", [text], 3),
        ("detect", "1 painting", [picture], 3),
        ("match", "1 pair", [SENTENCE, picture], 3),
    ):
        run = smellkg(work, *arguments, repeats=REPEATS)
        yield Row(f"`{work}`", "command line", given, run, within=within)
    yield Row("`match`", "Python", "1 pair", call(_match, picture), within=1)
    yield Row("`sparql`", "Python", "1 question", call(_sparql, folder), within=0.5)

    with served(folder) as site, httpx2.Client(base_url=site.address, timeout=60) as client:
        pair = {"data": {"text": SENTENCE}, "files": {"picture": picture.read_bytes()}}
        for work, given, path, sent, within in (
            ("sparql", "1 question", "sparql", {"data": {"query": QUERY.read_text()}}, 0.5),
            ("match", "1 pair, as JSON", "match.json", pair, 1),
            ("match", "1 pair, as a page", "match", pair, 1),
        ):

            def ask(path: str = path, sent: dict = sent) -> None:
                client.post(path, **sent).raise_for_status()

            ask()
            yield Row(f"`{work}`", "HTTP", given, request(site.pid, ask, REPEATS), within=within)


def _match(picture: Path) -> tuple[float, object]:
    analyst = Analyst()
    analyst.match(SENTENCE, picture)
    return timed(lambda: analyst.match(SENTENCE, picture).score, REPEATS)


def _sparql(folder: Path) -> tuple[float, object]:
    collection, query = Collection(folder), QUERY.read_text()
    collection.sparql(query)
    return timed(lambda: len(collection.sparql(query).content), REPEATS)
