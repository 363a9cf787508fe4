"""What search knows about an item, packed into rows of numbers that load as whole columns."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import product
from struct import Struct
from typing import NamedTuple

from detectors.text.words import in_modern_type, searchable
from smellkg.dates import years
from smellkg.records import (
    SMELLED_ROLES,
    Finding,
    Item,
    Observation,
    Passage,
    Picture,
    Review,
    Smell,
)

# The columns of each kind of row, with their types as `struct` and NumPy both write them.
FINDINGS = {"id": "I", "profile": "I", "year": "h", "strength": "h", "tones": "B"}
EVIDENCE = {"finding": "I", "concept": "I", "strength": "h", "tones": "B"}
PHRASES = {"finding": "I", "concept": "I", "phrase": "I"}

FACETS = (
    *("kind", "concept", "family", "language", "century", "place"),
    *("tone", "evidence", "confidence", "property", "provenance"),
)
TONES = {"pleasant": 1, "foul": 2}  # as bits, since one passage may have both
DESCRIBING_ROLES = ("Quality", "Location")
UNDATED = 2**15 - 1
GRADE_STEP = 128  # a strength is its grade in these steps, plus its score in percent
CONFIRMED = 101  # in place of a score


class Grade(IntEnum):
    REJECTED = 0
    MENTIONED = 1
    ATTESTED = 2  # smelled, seen or measured
    LOCATED = 3  # seen, with a box


LEAST_ATTESTED = Grade.ATTESTED * GRADE_STEP  # below this strength, a concept is only mentioned


class Summary(NamedTuple):
    findings: bytes
    evidence: bytes
    phrases: bytes


_FINDING, _EVIDENCE, _PHRASE = (
    Struct("<" + "".join(columns.values())) for columns in (FINDINGS, EVIDENCE, PHRASES)
)


def summary(item: Item, findings: dict[int, Finding], label: Callable[[str, str], int]) -> Summary:
    """`label` numbers a string of a kind. Findings with the same facets share one profile."""
    label, year = cache(label), _year(item.description.date)
    profile = cache(lambda own: label("profile", json.dumps(sorted({*own, *_facets(item)}))))
    rows, evidence, phrases = [], [], []
    for number, finding in findings.items():
        strengths = _strengths(finding)
        strongest = max([0, *strengths.values(), *_smell_strengths(finding)])
        tones, facets = _tones(finding), profile(_own_facets(finding))
        rows.append(_FINDING.pack(number, facets, year, strongest, tones[None]))
        evidence += [
            _EVIDENCE.pack(number, label("concept", concept), strength, tones[concept])
            for concept, strength in strengths.items()
        ]
        phrases += [
            _PHRASE.pack(number, label("concept", concept), label(role, words))
            for concept, role, words in _phrases(finding)
        ]
    return Summary(b"".join(rows), b"".join(evidence), b"".join(phrases))


def words_of(item: Item, finding: Finding) -> str:
    match finding:
        case Passage():
            text = finding.text
        case Picture():
            text = f"{item.title} {item.description.author or ''}"
        case Observation():
            text = f"{finding.observed} {finding.result}"
    return " ".join(searchable(text))


def _strengths(finding: Finding) -> dict[str, int]:
    """The strongest evidence of each concept."""
    match finding:
        case Passage():
            smelled, rejected = finding.smelled(), finding.rejected
            found = [
                (m.concept, _strength(Grade.MENTIONED + (m in smelled), m.score, m.review))
                for m in finding.mentions
            ]
        case Picture():
            rejected = finding.rejected
            found = [
                (s.concept, _strength(Grade.ATTESTED + bool(s.box), s.score, s.review))
                for s in finding.sightings
            ]
        case Observation():
            return {finding.concept: _strength(Grade.ATTESTED, finding.confidence or 0, None)}
    return dict.fromkeys(rejected, 0) | dict(sorted(found))


def _smell_strengths(finding: Finding) -> list[int]:
    smells = finding.smells if isinstance(finding, Passage) else ()
    return [_strength(Grade.MENTIONED + (not s.negated), s.score, s.review) for s in smells]


def _strength(grade: int, score: float, review: Review | None) -> int:
    return grade * GRADE_STEP + (CONFIRMED if review else round(100 * score))


def _phrases(finding: Finding) -> Iterator[tuple[str, str, str]]:
    """Each smelled concept, with the words that describe or place that very smell."""
    if isinstance(finding, Passage):
        for smell in finding.smells:
            for concept, role in product(_concepts(finding, smell), DESCRIBING_ROLES):
                for span in smell.roles.get(role, []):
                    yield concept, role, in_modern_type(finding.text[slice(*span)]).lower()


def _tones(finding: Finding) -> dict[str | None, int]:
    """Of each concept's own smells; and under None, of all the finding's."""
    tones: dict[str | None, int] = defaultdict(int)
    if isinstance(finding, Passage):
        for smell in finding.smells:
            for concept in (None, *_concepts(finding, smell)) if smell.hedonic else ():
                tones[concept] |= TONES[smell.hedonic or ""]
    return tones


def _concepts(passage: Passage, smell: Smell) -> list[str]:
    named = [mention.concept for role in SMELLED_ROLES for mention in passage.named(smell, role)]
    return [] if smell.negated else list(dict.fromkeys(named))


def _facets(item: Item) -> Iterator[tuple[str, str]]:
    description, year = item.description, _year(item.description.date)
    yield "kind", item.kind
    yield "provenance", "imported" if item.imported_from else "added"
    if description.place:
        yield "place", description.place
    if year != UNDATED:
        yield "century", f"{year // 100 * 100}s"
    for name, value in description.facets.items():
        yield f"own {name}" if name.casefold() in FACETS else name, value


def _own_facets(finding: Finding) -> tuple[tuple[str, str], ...]:
    match finding:
        case Passage():
            return (("language", finding.language),)
        case Observation():
            return (("property", finding.observed),)
    return ()


@lru_cache(1024)
def _year(date: str | None) -> int:
    span = years(date) if date else None
    return sum(span) // 2 if span else UNDATED
