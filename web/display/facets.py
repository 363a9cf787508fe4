"""A search's facets as links that set a filter or take it back."""

from typing import NamedTuple
from urllib.parse import quote

from smellkg.search.results import Results
from smellkg.vocabulary.concepts import LANGUAGES
from web import current
from web.addresses import with_arguments
from web.searching import OWN_FACET

TITLES = {
    "kind": "Kind",
    "evidence": "Smelled or mentioned",
    "tone": "Pleasant or foul",
    "language": "Language",
    "century": "Period",
    "concept": "Smell",
    "family": "Odour family",
    "place": "Place",
    "confidence": "Confidence",
    "property": "Measured property",
    "provenance": "Provenance",
}
_OPEN = ("kind", "evidence", "tone", "language", "century")
_LABELS = {
    "kind": {"picture": "Pictures", "text": "Passages", "observation": "Measurements"},
    "evidence": {"smelled": "Smelled, seen or measured", "mentioned": "Only mentioned"},
    "tone": {"pleasant": "Pleasant", "foul": "Foul"},
    "language": LANGUAGES,
    "confidence": {
        "confirmed": "Confirmed by a person",
        "high": "90% or more",
        "medium": "70% to 89%",
        "low": "Under 70%",
    },
    "provenance": {"added": "Analysed here", "imported": "Imported"},
}


class Choice(NamedTuple):
    label: str
    findings: int
    chosen: bool
    url: str  # that chooses it, or takes it back


class Facet(NamedTuple):
    title: str
    choices: list[Choice]
    open: bool


def facets(results: Results, filters: dict[str, str]) -> list[Facet]:
    """A filter that leaves nothing is still shown, so that it can be taken back."""
    shown = []
    for name in dict.fromkeys([*TITLES, *results.facets, *filters]):
        counts, chosen = results.facets.get(name, {}), filters.get(name)
        if chosen and chosen not in counts:
            counts = {chosen: results.total} | counts
        if counts:
            title = TITLES.get(name) or name.replace("_", " ")
            shown.append(
                Facet(title, _choices(name, counts, chosen), bool(chosen) or name in _OPEN)
            )
    return shown


def label(facet: str, value: str) -> str:
    if facet == "concept" and value in (vocabulary := current.vocabulary()):
        return vocabulary[value].label
    return _LABELS.get(facet, {}).get(value, value)


def in_order(facet: str, counts: dict[str, int]) -> list[str]:
    """The commonest first, but periods as they followed each other."""
    if facet != "century":
        return list(counts)
    return sorted(counts, key=lambda v: (not v.startswith("-"), len(v), v))


def _choices(name: str, counts: dict[str, int], chosen: str | None) -> list[Choice]:
    argument = name if name in TITLES else OWN_FACET + name
    without = with_arguments({argument: None, "offset": None})
    setting = f"{without}{'&' if '?' in without else '?'}{quote(argument, safe='')}="
    return [
        Choice(
            label(name, value),
            counts[value],
            value == chosen,
            without if value == chosen else setting + quote(value),
        )
        for value in in_order(name, counts)
    ]
