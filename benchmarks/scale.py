"""Grows a collection to a million passages, and times adding and searching along the way.

python -m benchmarks.scale REAL_COLLECTION NEW_FOLDER [SIZE...]    (on Linux)

The passages are generated: the real collection's documents are repeated under other titles, dates
and places. No model runs, so this times storing, indexing and the graph.
"""

import json
import random
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil
from tabulate import tabulate

from benchmarks.serving import served
from smellkg import Collection
from smellkg.records import Description
from smellkg.storage.database import Analysed, Origin

SEARCHES = 300
ONE_MORE = 9


def generated(real: Collection, first: int) -> Iterator[Analysed]:
    documents = [real.item(item.id) for item in real.items() if item.kind == "text"]
    documents = [each for each in documents if each and each[1]]
    places = [item.description.place for item, _ in documents]
    for number, (item, passages) in zip(count(first), cycle(documents)):
        chance = random.Random(number)
        genre = {name: value for name, value in item.description.facets.items() if name == "genre"}
        date, place = str(chance.randint(1600, 1925)), chance.choice(places)
        description = Description(f"Generated {number}", None, date, place, facets=genre)
        yield Analysed(replace(item, id=f"g{number}", description=description, file=None), passages)


def add(collection: Collection, documents: Iterator[Analysed], passages: int) -> int:
    added = 0
    while added < passages:
        each = next(documents)
        collection.database.replace(Origin(each.item.id, "", Description()), [each])
        added += len(each.findings)
    collection.graph.snapshot()
    return added


def searches(real: Collection) -> list[dict[str, str]]:
    """Concepts as often as the texts name them, other words, and a third of them with a filter."""
    chance, found = random.Random(0), []
    passages = [hit.finding for hit in real.search("", {"kind": "text"}, 10**9).hits]
    filters = [{}, {}, {}, {}, {"century": "1700s"}, {"language": "en"}]
    while len(found) < SEARCHES:
        passage = chance.choice(passages)
        names = [real.vocabulary[mention.concept].label for mention in passage.mentions]
        words = [word for word in passage.text.split() if word.isalpha() and len(word) > 3]
        if choices := chance.choice([names, names, names, words, [" ".join(names[:2])]]):
            found.append({"q": chance.choice(choices)} | chance.choice(filters))
    return found


def searched(folder: Path, queries: list[dict[str, str]]) -> dict[str, float]:
    seconds = []
    with served(folder) as site:
        for query in [{"q": ""}, *queries]:
            began = time.perf_counter()
            with urlopen(f"{site.address}search.json?{urlencode(query)}") as answer:
                json.load(answer)
            seconds.append(time.perf_counter() - began)
        memory = psutil.Process(site.pid).memory_info().rss
    return {
        "first search, ms": 1000 * seconds[0],
        "median, ms": 1000 * statistics.median(seconds[1:]),
        "p95, ms": 1000 * statistics.quantiles(seconds[1:], n=20)[-1],
        "server, MB": memory / 2**20,
    }


def main(real: Collection, folder: Path, sizes: list[int]) -> None:
    collection, queries = Collection.create(folder), searches(real)
    documents = generated(real, len(collection.items()))
    held, rows = collection.search("", limit=0).total, []
    for size in sizes:
        began, processor = time.perf_counter(), time.process_time()
        added = add(collection, documents, size - held)
        row = {"passages": held + added}
        row["add, s per 1,000"] = 1000 * (time.perf_counter() - began) / max(added, 1)
        row["of them CPU"] = 1000 * (time.process_time() - processor) / max(added, 1)
        seconds, extra = [], (replace(each, findings=each.findings[:10]) for each in documents)
        for _ in range(ONE_MORE):
            began = time.perf_counter()
            added += add(collection, extra, 1)
            seconds.append(time.perf_counter() - began)
        held += added
        row["one more item, ms"] = 1000 * statistics.median(seconds)
        row["adding, peak MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        parts = [collection.database.path, *collection.graph.snapshot().iterdir()]
        row["disk, MB"] = sum(path.stat().st_size for path in parts) / 2**20
        rows.append(row | searched(folder, queries))
        print(tabulate(rows, "keys", "github", floatfmt=".2f"), end="\n\n", flush=True)


if __name__ == "__main__":
    main(Collection(sys.argv[1]), Path(sys.argv[2]), [*map(int, sys.argv[3:])] or [10**5, 10**6])
