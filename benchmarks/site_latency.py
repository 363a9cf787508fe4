"""How long eight visitors at once wait for search and concept pages.

    python -m benchmarks.site_latency COLLECTION

It starts `smellkg serve`. Each visitor asks for the next page as soon as it has the last, and no
page is asked for twice. A time runs from the request to the last byte of HTML, without pictures.
The pages are the owner's, which have the most on them.
"""

import argparse
import http.client
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from tabulate import tabulate

from benchmarks.serving import served
from smellkg import Collection

CONCEPTS = 200  # those with the most evidence, whose pages are the fullest
WARM_UP = ("/search", "/concept/food")
REFINEMENTS = ({"kind": "text"}, {"evidence": "smelled"}, {"order": "oldest"}, {"offset": 20})


def pages(collection: Collection) -> dict[str, list[str]]:
    counts, vocabulary = collection.searcher.evidence_counts(), collection.vocabulary
    richest = sorted(counts, key=lambda iri: -sum(counts[iri].values()))[:CONCEPTS]
    draw = random.Random(0)
    names = [draw.choice(list(vocabulary[iri].preferred.values())) for iri in richest]
    searches = [{"q": name} for name in names]
    searches += [{"q": name} | draw.choice(REFINEMENTS) for name in names]
    return {
        "Search": [f"/search?{urlencode(each)}" for each in searches],
        "Concept": [f"/concept/{quote(iri, safe='')}" for iri in richest],
    }


class Visitors:
    """Each thread keeps one connection, as a browser does."""

    def __init__(self, address: str) -> None:
        self._host, self._own = urlsplit(address).netloc, threading.local()

    def get(self, path: str) -> tuple[int, str, bytes]:
        if not hasattr(self._own, "connection"):
            self._own.connection = http.client.HTTPConnection(self._host)
        self._own.connection.request("GET", path, headers={"Accept": "text/html"})
        response = self._own.connection.getresponse()
        return response.status, response.getheader("Location", ""), response.read()

    def milliseconds(self, path: str) -> float:
        started = time.perf_counter()
        status, _, _ = self.get(path)
        if status != 200:
            raise SystemExit(f"{path} answered {status}")
        return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--visitors", type=int, default=8)
    arguments = parser.parse_args()
    collection = Collection(arguments.collection)
    rows = []
    with served(arguments.collection) as site:
        visitors = Visitors(site.address)
        for path in WARM_UP:
            visitors.get(path)
        asked = pages(collection)
        # An IRI redirects to its concept's page.
        asked["Concept"] = [visitors.get(path)[1] for path in asked["Concept"]]
        for name, paths in asked.items():
            random.Random(1).shuffle(paths)
            started = time.perf_counter()
            with ThreadPoolExecutor(arguments.visitors) as pool:
                times = list(pool.map(visitors.milliseconds, paths))
            rate = len(paths) / (time.perf_counter() - started)
            cuts = statistics.quantiles(times, n=20)
            rows.append([name, len(paths), cuts[9], cuts[18], max(times), rate])
    print(f"{collection.search('', limit=0).total:,} findings, {arguments.visitors} visitors\n")
    headers = ["Page", "Pages", "Median ms", "p95 ms", "Slowest ms", "Pages a second"]
    print(tabulate(rows, headers, "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
