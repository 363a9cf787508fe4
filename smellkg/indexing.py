"""What search knows about a finding."""

from functools import lru_cache
from typing import NamedTuple

from detectors.text.words import searchable
from smellkg.dates import years
from smellkg.records import Finding, Item, Observation, Passage, Picture

LOCATED = 0.3  # a picture that shows where the thing is comes before one that does not


class Entry(NamedTuple):
    words: str
    evidence: dict[str, float]  # each concept's rank: 1 or more, unless it is only mentioned
    facets: set[tuple[str, str]]


def index(item: Item, finding: Finding) -> Entry:
    description = item.description
    facets = {"place": description.place, "century": _century(description.date)}
    tones: set[tuple[str, str]] = set()
    match finding:
        case Passage():
            text, smelled = finding.text, finding.smelled()
            weights = [(m.concept, m.score + (m in smelled)) for m in finding.mentions]
            facets["language"] = finding.language
            tones = {("tone", smell.hedonic) for smell in finding.smells if smell.hedonic}
        case Picture():
            text = f"{item.title} {description.author or ''}"
            weights = [(s.concept, s.score + 1 + LOCATED * bool(s.box)) for s in finding.sightings]
        case Observation():
            text = f"{finding.observed} {finding.result}"
            weights = [(finding.concept, (finding.confidence or 0) + 1)]
    known = {(name, value) for name, value in facets.items() if value}
    own = {(name, value) for name, value in description.facets.items() if name != "kind"}
    strongest = dict(sorted(weights))
    return Entry(" ".join(searchable(text)), strongest, {("kind", item.kind), *known, *tones, *own})


@lru_cache(1024)
def _century(date: str | None) -> str | None:
    span = years(date) if date else None
    return f"{sum(span) // 2 // 100 * 100}s" if span else None
