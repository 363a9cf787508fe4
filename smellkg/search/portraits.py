"""What a collection says of one smell as a whole.

Works are counted, not passages, so that one perfumer's manual does not become a century's trend.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from smellkg.search.index import Column, Index
from smellkg.search.selection import Selection
from smellkg.storage.database import Database
from smellkg.storage.indexing import LEAST_ATTESTED, TONES, UNDATED
from smellkg.vocabulary import Vocabulary

MOST_WORDS = 24
MOST_PLACES = 12
MOST_PERIODS = 16
PERIOD_YEARS = (10, 25, 50, 100, 250, 500, 1000)


@dataclass(frozen=True)
class Period:
    start: int
    end: int  # its last year
    works: int  # that have the smell
    held: int  # all the works of this period that pass the filters

    @property
    def share(self) -> float:
        return self.works / self.held if self.held else 0


@dataclass(frozen=True)
class Portrait:
    """Every count is of works: documents and pictures in which the concept is smelled or seen."""

    works: int
    held: int
    undated: int
    timeline: list[Period]
    words: dict[str, int]  # that describe its smell
    settings: dict[str, int]  # where it is smelled, in the texts' own words
    places: dict[str, int]  # where the works were made
    tones: dict[str, int]


def portrait(
    database: Database, index: Index, vocabulary: Vocabulary, iri: str, filters: Mapping[str, str]
) -> Portrait:
    is_work = ~index.having("kind", "observation")
    held = _one_of_each_work(
        index, is_work & Selection(database, index, vocabulary, "", filters).chosen
    )
    selection = Selection(database, index, vocabulary, iri, filters)
    attested = is_work & selection.chosen & (selection.strengths >= LEAST_ATTESTED)
    found = _one_of_each_work(index, attested)
    of_profile, names = index.values("place")
    in_places = np.bincount(of_profile[index.profiles[found]], minlength=len(names))
    in_places[0] = 0
    commonest = np.argsort(-in_places, kind="stable")[:MOST_PLACES]
    phrases = _phrases(selection, attested)
    return Portrait(
        works=len(found),
        held=len(held),
        undated=int((index.years[found] == UNDATED).sum()),
        timeline=_timeline(index.years[found], index.years[held]),
        words=phrases["Quality"],
        settings=phrases["Location"],
        places={names[each]: int(in_places[each]) for each in commonest if in_places[each]},
        tones={
            tone: len(_one_of_each_work(index, attested & (selection.tones & bit > 0)))
            for tone, bit in TONES.items()
        },
    )


def evidence_counts(index: Index) -> dict[str, dict[str, int]]:
    """For each concept, how many findings of each kind do more than mention it."""
    if ("evidence",) not in index.memory:
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        attested = index.evidence_strengths >= LEAST_ATTESTED
        for kind in ("text", "picture", "observation"):
            rows = attested & index.having("kind", kind)[index.evidence_findings]
            for concept, count in enumerate(np.bincount(index.evidence_concepts[rows]).tolist()):
                if count:
                    counts[index.iris[concept]][kind] = count
        index.memory["evidence",] = dict(counts)
    return dict(index.memory["evidence",])


def _one_of_each_work(index: Index, chosen: Column) -> Column:
    positions = np.flatnonzero(chosen)
    return positions[np.diff(index.works[positions], prepend=-1) > 0]


def _timeline(found: Column, held: Column) -> list[Period]:
    found, held = (years[years != UNDATED].astype(int) for years in (found, held))
    if not len(found):
        return []
    # One Roman mosaic should not squeeze four centuries of books into a single bar.
    first, last = np.quantile(held, [0.01, 0.99], method="nearest")
    step = next((n for n in PERIOD_YEARS if (last - first) / n < MOST_PERIODS), PERIOD_YEARS[-1])
    usual = range(first // step, last // step + 1)
    return [
        Period(n * step, (n + 1) * step - 1, *(int((y // step == n).sum()) for y in (found, held)))
        for n in sorted({*usual, *np.unique(found // step).tolist()})
    ]


def _phrases(selection: Selection, attested: Column) -> dict[str, dict[str, int]]:
    index = selection.index
    wanted = index.by_concept(dict.fromkeys(selection.matching, 1), bool)
    rows = np.flatnonzero(wanted[index.phrase_concepts] & attested[index.phrase_findings])
    in_works = np.unique(
        index.phrases[rows].astype(int) << 32 | index.works[index.phrase_findings[rows]]
    )
    phrases, works = np.unique(in_works >> 32, return_counts=True)
    commonest = np.argsort(-works, kind="stable")[: 20 * MOST_WORDS]
    counts = dict(zip(phrases[commonest].tolist(), works[commonest].tolist(), strict=True))
    found: dict[str, dict[str, int]] = {"Quality": {}, "Location": {}}
    for number, role, words in selection.database.execute(
        "SELECT value, kind, text FROM json_each(?) CROSS JOIN labels ON labels.id = value",
        str(list(counts)),
    ):
        if len(found[role]) < MOST_WORDS:
            found[role][words] = counts[number]
    return found
