"""The search tables as columns in memory, where a million findings are sifted in milliseconds."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from smellkg.storage.database import Database
from smellkg.storage.indexing import EVIDENCE, FINDINGS, PHRASES

Column = NDArray[Any]

_newest: WeakKeyDictionary[Database, "Index"] = WeakKeyDictionary()
_loading = threading.Lock()


@contextmanager
def current_index(database: Database) -> Iterator["Index"]:
    """An index that the database agrees with for as long as the block lasts."""
    with database.transaction():
        state = database.state()
        with _loading:
            index = _newest.get(database)
            if index is None or index.state != state:
                index = _newest[database] = Index(database)
        yield index


class Index:
    """Findings are known by their position. Evidence and phrases are in order of finding."""

    def __init__(self, database: Database) -> None:
        self.state = database.state()
        self.memory: dict[tuple[object, ...], Any] = {}  # what holds as long as this index does
        rows = database.execute(
            "SELECT findings, evidence, phrases FROM summaries ORDER BY first_finding"
        )
        columns = _columns(FINDINGS, (row[0] for row in rows))
        self.ids, profiles, self.years, self.strengths, self.tones = columns
        sizes = [len(row[0]) // _row_type(FINDINGS).itemsize for row in rows]
        self.works = np.repeat(np.arange(len(rows)), sizes)
        self._positions = np.zeros(int(self.ids.max(initial=0)) + 1, np.intp)
        self._positions[self.ids] = np.arange(len(self))

        statement = "SELECT id, text FROM labels WHERE kind = ?"
        concept_of, self.iris = _renumbered(database.execute(statement, "concept"))
        self.concept_numbers = {iri: number for number, iri in enumerate(self.iris)}
        profile_of, self._profile_texts = _renumbered(database.execute(statement, "profile"))
        self.profiles = profile_of[profiles]

        columns = _columns(EVIDENCE, (row[1] for row in rows))
        findings, concepts, self.evidence_strengths, self.evidence_tones = columns
        self.evidence_findings = self.positions(findings)
        self.evidence_concepts = concept_of[concepts]
        findings, concepts, self.phrases = _columns(PHRASES, (r[2] for r in rows))
        self.phrase_findings, self.phrase_concepts = self.positions(findings), concept_of[concepts]

    def __len__(self) -> int:
        return len(self.ids)

    def positions(self, ids: Column) -> Column:
        return self._positions[ids]

    def by_concept(self, values: Mapping[str, int], dtype: type = np.int16) -> Column:
        """A table from concept numbers to these values, and to 0 for all other concepts."""
        table: Column = np.zeros(len(self.iris), dtype)
        for iri in values.keys() & self.concept_numbers.keys():
            table[self.concept_numbers[iri]] = values[iri]
        return table

    def having(self, name: str, value: str) -> Column:
        """For each finding, whether it has this facet, in any letter case; of `a|b`, both."""
        profiles, values, _ = self._facets
        wanted = {self._numbers.get(_folded(name, part), -1) for part in _parts(value)}
        held = profiles[np.isin(values, list(wanted))]
        has: Column = np.bincount(held, minlength=len(self._profile_texts)) == len(wanted)
        return has[self.profiles]

    def facet_counts(self, positions: Column, limit: int) -> dict[str, dict[str, int]]:
        """The commonest values of each facet among these findings."""
        profiles, values, pairs = self._facets
        of_profile = np.bincount(self.profiles[positions], minlength=len(self._profile_texts))
        counts = np.bincount(values, of_profile[profiles], len(pairs)).astype(int)
        facets = {}
        for name, numbers in self._values_of.items():
            commonest = numbers[np.argsort(-counts[numbers], kind="stable")[:limit]]
            if found := {pairs[n][1]: int(counts[n]) for n in commonest if counts[n]}:
                facets[name] = found
        return facets

    def values(self, name: str) -> tuple[Column, list[str]]:
        """For each profile, the number of its value of a facet (0 for none); and the values."""
        profiles, values, pairs = self._facets
        numbers = self._values_of.get(name, np.zeros(0, int))
        renumbered = np.zeros(len(pairs), np.intp)
        renumbered[numbers] = np.arange(len(numbers)) + 1
        of_profile = np.zeros(len(self._profile_texts), np.intp)
        np.maximum.at(of_profile, profiles, renumbered[values])
        return of_profile, ["", *(pairs[number][1] for number in numbers)]

    @cached_property
    def _facets(self) -> tuple[Column, Column, list[tuple[str, str]]]:
        """Each profile with each of its values' numbers; and the (name, value) of each number.

        Values that differ only in letter case are one value.
        """
        held = [
            [(name, part) for name, value in json.loads(text) for part in _parts(value)]
            for text in self._profile_texts
        ]
        spelled = sorted({(name, value) for profile in held for name, value in profile})
        pairs = [*{_folded(*pair): pair for pair in reversed(spelled)}.values()][::-1]
        numbers = {_folded(*pair): number for number, pair in enumerate(pairs)}
        values = [{numbers[_folded(*pair)] for pair in profile} for profile in held]
        profiles = np.repeat(np.arange(len(held)), [len(each) for each in values])
        return profiles, np.array([number for each in values for number in each], np.intp), pairs

    @cached_property
    def _values_of(self) -> dict[str, Column]:
        numbers = defaultdict(list)
        for number, (name, _) in enumerate(self._facets[2]):
            numbers[name].append(number)
        return {name: np.array(each) for name, each in numbers.items()}

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        return {_folded(*pair): number for number, pair in enumerate(self._facets[2])}


def _parts(value: str) -> list[str]:
    """Catalogues put several values in one cell, as in `Apples|Flowers`."""
    if "|" not in value:
        return [value]
    return [part.strip() for part in value.split("|") if part.strip()] or [value]


def _folded(name: str, value: str) -> tuple[str, str]:
    return name.casefold(), value.casefold()


def _row_type(columns: dict[str, str]) -> np.dtype[Any]:
    return np.dtype([(name, f"<{code}") for name, code in columns.items()])


def _columns(columns: dict[str, str], packed: Iterable[bytes]) -> list[Column]:
    rows = np.frombuffer(b"".join(packed), _row_type(columns))
    return [rows[name].copy() for name in columns]


def _renumbered(labels: list[tuple[int, str]]) -> tuple[Column, list[str]]:
    """A table from these labels' ids to 0, 1, 2...; and their texts in that order."""
    ids = np.array([number for number, _ in labels], np.intp)
    table = np.zeros(ids.max(initial=0) + 1, np.intp)
    table[ids] = np.arange(len(ids))
    return table, [text for _, text in labels]
