"""Search with facets, beside the same answer by SPARQL on Virtuoso with its text index.

Virtuoso is given a word's concepts, need not rank, and counts five facets where we count eleven.
"""

import os
import random
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import httpx2

from benchmarks import virtuoso
from benchmarks.serving import served
from benchmarks.speed.libraries import large, small
from benchmarks.speed.measuring import Bench, Row, Run, call, request, smellkg, timed
from detectors.text.words import searchable
from smellkg import Collection
from smellkg.graph.server import PASSWORD, USER, Server

SEARCHES = 60
REPEATS = 3
FACETS = {
    "language": "?passage rdf:value ?words BIND (lang(?words) AS ?value)",
    "concept": "?passage skg:mentions ?value",
    "tone": "?passage crm:P67_refers_to/skg:hedonic ?value",
    "place": "?passage ^crm:P165_incorporates/schema:locationCreated/rdfs:label ?value",
    "century": """?passage ^crm:P165_incorporates/schema:dateCreated/time:hasBeginning ?year
        BIND (SUBSTR(STR(?year), 1, 2) AS ?value)""",
}
Answers = list[tuple[int, dict[str, int]]]  # each search's total, and its count for each language


def rows(bench: Bench) -> Iterator[Row]:
    for folder in (small(bench), large(bench)):
        collection = Collection(folder)
        asked, size = _searches(collection), f"{collection.search('', limit=0).total:,} passages"
        theirs = _on_virtuoso(bench, collection, asked)
        for interface, ours in (
            ("Python", call(_in_python, folder, asked)),
            ("HTTP", _over_http(folder, asked)),
        ):
            same = sum(one == other for one, other in zip(ours.result, theirs.result, strict=True))
            accuracy = f"{same} of {len(asked)} the same"
            yield Row("`search`", interface, size, ours, "Virtuoso", theirs, accuracy, 5)
        cold = smellkg("search", asked[0], "-c", folder, repeats=5)
        yield Row("`search`", "command line", size, cold, within=0.5)


def _searches(collection: Collection) -> list[str]:
    """Half name a concept and half are other words, each drawn by how often it occurs."""
    passages = [hit.finding for hit in collection.search("", limit=10**6).hits]
    vocabulary, draw = collection.vocabulary, random.Random(0)
    labels = [vocabulary[each.concept].label for p in passages for each in p.mentions]
    words = [word for p in passages for word in searchable(p.text) if len(word) > 5]
    kinds = (
        [label for label in labels if label.isalpha()],
        [word for word in words if word.isascii() and not vocabulary.named(word)],
    )
    return [word for kind in kinds for word in _distinct(draw.sample(kind, len(kind)))]


def _distinct(words: list[str]) -> list[str]:
    return list(Counter(words))[: SEARCHES // 2]


def _each(asked: list[str], ask: Callable[[str], tuple[int, dict[str, int]]], pid: int) -> Run:
    """The mean time of a search, once warm."""
    ask(asked[0])
    run = request(pid, lambda: list(map(ask, asked)), REPEATS)
    return Run(run.seconds / len(asked), run.megabytes, run.result)


def _in_python(folder: Path, asked: list[str]) -> tuple[float, Answers]:
    search = Collection(folder).search
    search(asked[0])
    seconds, results = timed(lambda: list(map(search, asked)), REPEATS)
    return seconds / len(asked), [(each.total, each.facets["language"]) for each in results]


def _over_http(folder: Path, asked: list[str]) -> Run:
    with served(folder) as site, httpx2.Client(base_url=site.address) as client:

        def ask(word: str) -> tuple[int, dict[str, int]]:
            answer = client.get("search.json", params={"q": word}).json()
            return answer["total"], answer["facets"]["language"]

        return _each(asked, ask, site.pid)


def _on_virtuoso(bench: Bench, collection: Collection, asked: list[str]) -> Run:
    with (
        virtuoso.running(Path(mkdtemp(dir=bench.scratch)), megabytes=1000) as running,
        patch.dict(os.environ, {USER: virtuoso.USER, PASSWORD: virtuoso.PASSWORD}),
    ):
        server = Server(running.query_url, running.update_url, "urn:benchmark")
        virtuoso.send(server, collection.graph.snapshot())
        running.index_text()

        def select(query: str) -> list[list[str]]:
            return [[term.value for term in row] for row in server.query(query, server.graph)]

        def ask(word: str) -> tuple[int, dict[str, int]]:
            found = _found(collection, word)
            select(f"SELECT ?passage ?words {{ {found} ?passage rdf:value ?words }} LIMIT 20")
            counts = {
                name: select(
                    f"SELECT ?value (COUNT(DISTINCT ?passage) AS ?count) {{ {found} {pattern} }} "
                    "GROUP BY ?value ORDER BY DESC(?count) LIMIT 12"
                )
                for name, pattern in FACETS.items()
            }
            languages = {language: int(count) for language, count in counts["language"]}
            return sum(languages.values()), languages

        return _each(asked, ask, running.pid)


def _found(collection: Collection, word: str) -> str:
    """The passages that have the word, its concept or a narrower one."""
    vocabulary = collection.vocabulary
    ways = [f"?passage rdf:value ?text . ?text bif:contains \"'{word}'\""]
    if named := [each.iri for each in vocabulary.named(word)]:
        iris = " ".join(f"<{iri}>" for n in named for iri in (n, *vocabulary.descendants(n)))
        ways.append(f"VALUES ?concept {{ {iris} }} ?passage skg:mentions ?concept")
    return f"{{ SELECT DISTINCT ?passage {{ {{ {' } UNION { '.join(ways)} }} }} }}"
