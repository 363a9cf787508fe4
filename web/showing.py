"""The evidence that pages lead with: the best, and of pictures first those that can be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from smellkg.records import LIKING, Finding, Item
from smellkg.search import pairing
from smellkg.search.results import Hit, Results
from smellkg.vocabulary import Concept
from web import current


@dataclass(frozen=True)
class Evidence:
    """A concept's best findings of each kind, those of narrower concepts included."""

    concept: Concept
    best: dict[str, list[Hit]]
    overview: Results  # with no hits of its own

    @property
    def totals(self) -> dict[str, int]:
        return dict.fromkeys(self.best, 0) | self.overview.facets.get("kind", {})

    @property
    def hits(self) -> list[Hit]:
        return [hit for hits in self.best.values() for hit in hits]

    def matches(self, limit: int) -> list[pairing.Pairing]:
        pictures = [hit for hit in self.best["picture"] if not lacks_preview(hit)]
        tried = self.best | {"picture": (pictures or self.best["picture"])[: 2 * limit]}
        return pairing.of_concept(
            lambda _iri, kind, _most: tried[kind], current.vocabulary(), self.concept.iri, limit
        )


def evidence_for(concept: Concept, limits: dict[str, int]) -> Evidence:
    """Trials of liking are left out: a panel's summary stands for them."""
    overview = current.collection().search(concept.iri, limit=0)
    held = overview.facets.get("kind", {})
    found = {k: best(concept.iri, k, limits[k]) if k in held else [] for k in ("picture", "text")}
    measured: list[Hit] = []
    for observed in overview.facets.get("property", {}):
        if observed != LIKING and (room := limits["observation"] - len(measured)):
            searcher = current.collection().searcher
            measured += searcher.best(concept.iri, "observation", room, property=observed)
    return Evidence(concept, found | {"observation": measured}, overview)


def matches_of(item: Item, findings: Sequence[Finding], limit: int) -> list[pairing.Pairing]:
    pairings = pairing.of_item(best, current.vocabulary(), item, findings, 4 * limit)
    return sorted(pairings, key=lambda each: lacks_preview(each.picture))[:limit]


def best(iri: str, kind: str, limit: int) -> list[Hit]:
    searcher = current.collection().searcher
    if kind != "picture":
        return searcher.best(iri, kind, limit)
    hits = showable_pictures(iri, limit)
    if len(hits) < limit:
        hits += searcher.best(iri, kind, limit - len(hits), provenance="imported")
    return hits


def showable_pictures(iri: str, limit: int) -> list[Hit]:
    return current.collection().searcher.best(iri, "picture", limit, provenance="added")


def lacks_preview(hit: Hit) -> bool:
    """Imported RDF tells of pictures, and does not bring them."""
    return hit.item.kind == "picture" and not hit.item.file
