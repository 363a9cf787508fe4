"""Which findings a query and its filters leave, and how strong the evidence in each is."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np

from detectors.text.words import searchable
from smellkg.errors import SmellKGError
from smellkg.related import Link
from smellkg.search.index import Column, Index
from smellkg.storage.database import Database
from smellkg.storage.indexing import CONFIRMED, GRADE_STEP, TONES, Grade
from smellkg.vocabulary import Concept, Vocabulary

MAX_WORDS = 32
MAX_FILTERS = 16

# What each value of a facet means, as the lowest grade or score that has it.
EVIDENCE = {"mentioned": 0, "smelled": Grade.ATTESTED}
CONFIDENCE = {"low": 1, "medium": 70, "high": 90, "confirmed": CONFIRMED}

_CLOSENESS_STEP = 4 * GRADE_STEP  # so that a closer concept outranks any strength
_ITSELF = 20


class Selection:
    """Every term must match, as a concept or as words. An empty query matches everything."""

    def __init__(
        self,
        database: Database,
        index: Index,
        vocabulary: Vocabulary,
        query: str,
        filters: Mapping[str, str],
        related: Callable[[str], list[Link]] = lambda _: [],
    ) -> None:
        if len(filters) > MAX_FILTERS:
            raise SmellKGError(f"a search can have at most {MAX_FILTERS} filters")
        self.database, self.index, self.vocabulary = database, index, vocabulary
        self.matching: set[str] = set()
        self._ranks = np.zeros(len(index), np.int32)
        self._strengths: Column | None = None
        self.tones = index.tones  # for every finding: of the concepts asked for, or else of any

        terms = _terms(query, vocabulary)
        self.concepts = [concept for _, concepts in terms for concept in concepts]
        self.chosen = np.full(len(index), bool(terms) or not query.strip())
        for words, concepts in terms:
            links = [link for concept in concepts for link in related(concept.iri)]
            self._require(words, self._closeness(concepts, links))
        named = {name.casefold(): value for name, value in filters.items()}
        for name in sorted(named, key=lambda name: name in ("evidence", "confidence", "tone")):
            self._filter(name, named[name])

    @cached_property
    def positions(self) -> Column:
        return np.flatnonzero(self.chosen)

    @property
    def strengths(self) -> Column:
        """For every finding: of the concept that was asked for, or else of anything in it."""
        return self.index.strengths if self._strengths is None else self._strengths

    @property
    def ranks(self) -> Column:
        """Of the chosen findings. Higher is better."""
        return (self.index.strengths if self._strengths is None else self._ranks)[self.positions]

    def levels(self, facet: str, positions: Column | slice) -> Column:
        """Counted from 1 in the order of the facet's values; 0 where there is no score."""
        grades, scores = np.divmod(np.arange(_CLOSENESS_STEP), GRADE_STEP)
        floors, values = (EVIDENCE, grades) if facet == "evidence" else (CONFIDENCE, scores)
        return np.digitize(values, list(floors.values())).astype("u1")[self.strengths[positions]]

    def _filter(self, name: str, value: str) -> None:
        vocabulary = self.vocabulary
        if name == "concept":
            self._require("", self._closeness(vocabulary.named(value)))
        elif name == "family":
            family = [each.iri for each in vocabulary if each.family == value.casefold()]
            self._require("", dict.fromkeys(family, _ITSELF))
        elif name in ("evidence", "confidence"):
            values = list(EVIDENCE if name == "evidence" else CONFIDENCE)
            level = values.index(value.casefold()) + 1 if value.casefold() in values else 255
            self.chosen &= self.levels(name, slice(None)) == level
        elif name == "tone":
            self.chosen &= self.tones & TONES.get(value.casefold(), 0) > 0
        else:
            self.chosen &= self.index.having(name, value)

    def _closeness(self, concepts: list[Concept], links: Iterable[Link] = ()) -> dict[str, int]:
        own = {link.other: 1 + round(link.weight * _ITSELF / 2) for link in links}
        own |= {concept.iri: _ITSELF for concept in concepts}
        narrower = self.vocabulary.descendants
        return {each: close for iri, close in own.items() for each in (iri, *narrower(iri))}

    def _require(self, words: str, closeness: dict[str, int]) -> None:
        index, found = self.index, self._worded(words)
        if closeness:
            self.matching.update(closeness)
            steps = index.by_concept(closeness) * _CLOSENESS_STEP
            rows = np.flatnonzero((steps > 0)[index.evidence_concepts])
            findings, strengths = index.evidence_findings[rows], index.evidence_strengths[rows]
            best = np.zeros(len(index), np.int16)
            ranks = (steps[index.evidence_concepts[rows]] + strengths) * (strengths > 0)
            np.maximum.at(best, findings, ranks)
            found[findings] = False  # the words of a rejected mention are no match
            found |= best > 0
            self._ranks += best
            tones = np.zeros_like(self.tones)
            np.bitwise_or.at(tones, findings, index.evidence_tones[rows])
            self.tones = tones if self._strengths is None else self.tones & tones
            best &= _CLOSENESS_STEP - 1
            self._strengths = best if self._strengths is None else np.minimum(self._strengths, best)
        self.chosen &= found

    def _worded(self, words: str) -> Column:
        found = np.zeros(len(self.index), bool)
        statement = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        if ids := words and self.database.value(statement, f'"{words}"'):
            found[self.index.positions(np.fromstring(ids, np.intp, sep=","))] = True
        return found


def _terms(query: str, vocabulary: Vocabulary) -> list[tuple[str, list[Concept]]]:
    """The query's words, with the longest runs that name a concept kept together."""
    if query in vocabulary:
        return [("", [vocabulary[query]])]
    words = searchable(query)
    if len(words) > MAX_WORDS:
        raise SmellKGError(f"a search can have at most {MAX_WORDS} words")
    terms = []
    while words:
        runs = (" ".join(words[:end]) for end in range(len(words), 0, -1))
        run = next((run for run in runs if vocabulary.named(run)), words[0])
        terms.append((run, vocabulary.named(run)))
        words = words[len(run.split()) :]
    return terms
