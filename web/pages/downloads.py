"""A search's results, or a list's findings, as a table and as RDF."""

import csv
import io
from collections.abc import Iterable, Sequence

from flask import Blueprint, Response

from smellkg.graph.queries import for_spreadsheets
from smellkg.records import Finding, Item, Observation, Passage, Picture
from smellkg.search.results import Hit
from web import current, rdf
from web.addresses import permalink
from web.allowances import DOWNLOADS, spend
from web.display.citations import citation
from web.display.passages import plain
from web.pages import lists
from web.paging import MAX_OFFSET, Window, number
from web.searching import Search

blueprint = Blueprint("downloads", __name__)

MOST_DOWNLOADED = 10_000
COLUMNS = (
    *("kind", "title", "author", "date", "place", "language", "page", "text"),
    *("smelled", "denied", "mentioned", "tone", "seen", "measured", "prediction", "confidence"),
    *("simulated", "rights", "source_url", "permalink", "citation"),
)


@blueprint.get("/search.csv")
def table() -> Response:
    spend(DOWNLOADS)
    return _as_table(COLUMNS, map(_row, _hits()))


@blueprint.get("/search.ttl")
def graph() -> Response:
    spend(DOWNLOADS)
    return _as_graph(_hits())


@blueprint.get("/list/<int:list_id>.csv")
def list_table(list_id: int) -> Response:
    spend(DOWNLOADS)
    rows = (_row(hit) | {"note": note} for hit, note in _listed(list_id))
    return _as_table((*COLUMNS, "note"), rows)


@blueprint.get("/list/<int:list_id>.ttl")
def list_graph(list_id: int) -> Response:
    spend(DOWNLOADS)
    return _as_graph(hit for hit, _ in _listed(list_id))


def _listed(list_id: int) -> list[tuple[Hit, str]]:
    _, entries = lists.found(list_id)
    return [(hit, entry.note) for entry in entries if (hit := lists.hit_of(entry))]


def _as_table(columns: Sequence[str], rows: Iterable[dict[str, object]]) -> Response:
    writer = csv.DictWriter(written := io.StringIO(), columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    # Without the byte order mark, Excel garbles every accent.
    content = "\ufeff".encode() + for_spreadsheets(written.getvalue().encode())
    return _saved_as("smells.csv", Response(content, mimetype="text/csv"))


def _as_graph(hits: Iterable[Hit]) -> Response:
    found: dict[str, tuple[Item, list[Finding]]] = {}
    for hit in hits:
        found.setdefault(hit.item.id, (hit.item, []))[1].append(hit.finding)
    return _saved_as("smells.ttl", rdf.of_findings(found.values(), rdf.FORMATS["ttl"]))


def _hits() -> list[Hit]:
    limit = number("limit", MOST_DOWNLOADED, MOST_DOWNLOADED)
    return Search.requested().run(Window(limit, number("offset", 0, MAX_OFFSET))).hits


def _saved_as(name: str, response: Response) -> Response:
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _row(hit: Hit) -> dict[str, object]:
    item, finding = hit.item, hit.finding
    row = vars(item.description) | {"kind": item.kind, "title": item.title}
    row |= {"permalink": permalink(item, finding), "citation": citation(item, finding)}
    match finding:
        case Passage():
            smelled, affirmed = finding.smelled(), finding.affirmed()
            return row | {
                "language": finding.language,
                "page": finding.page,
                "text": plain(finding.text),
                "smelled": _labels([m.concept for m in affirmed if m in smelled]),
                "denied": _labels([m.concept for m in finding.mentions if m not in affirmed]),
                "mentioned": _labels([m.concept for m in affirmed if m not in smelled]),
                "tone": "; ".join(sorted({s.hedonic for s in finding.smells if s.hedonic})),
                "confidence": max((s.score for s in finding.smells), default=0) or None,
            }
        case Picture():
            return row | {
                "seen": _labels([each.concept for each in finding.sightings]),
                "confidence": max((s.score for s in finding.sightings), default=0) or None,
            }
        case Observation():
            return row | {
                "measured": _labels([finding.concept]),
                "prediction": f"{finding.observed}: {finding.result}",
                "confidence": finding.confidence,
                "simulated": "yes" if finding.simulated else None,
            }


def _labels(iris: list[str]) -> str:
    return "; ".join(current.vocabulary()[iri].label for iri in dict.fromkeys(iris))
