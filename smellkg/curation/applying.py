"""A person's verdict on part of a finding, and the finding once it is applied.

A correction names its part by quotation or by box, so it outlives a changed file and a new model.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from detectors.text.roles import SMELL_WORD
from smellkg.records import (
    Finding,
    Item,
    Mention,
    Part,
    Passage,
    Picture,
    PixelBox,
    Sighting,
    Smell,
)

Verdict = Literal["confirm", "reject", "relink"]
VERDICTS: tuple[Verdict, ...] = ("confirm", "reject", "relink")
SAME_BOX = 0.5  # the least overlap, as a share of their union

P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Correction:
    """One of `mention`, `smell` and `sighting` is the part as a model gave it."""

    verdict: Verdict
    context: str  # the text of the passage, or the digest of the picture's file
    concept: str | None = None  # what it is relinked to
    mention: Mention | None = None
    smell: Smell | None = None
    sighting: Sighting | None = None

    @property
    def part(self) -> Part:
        return next(part for part in (self.mention, self.smell, self.sighting) if part)

    @property
    def outcome(self) -> Part | None:
        part = self.part
        if self.verdict == "reject":
            return None
        if self.concept and not isinstance(part, Smell):
            return replace(part, concept=self.concept, score=1.0, review="relinked")
        return replace(part, score=1.0, review="confirmed")


def context_of(item: Item, finding: Finding) -> str:
    return finding.text if isinstance(finding, Passage) else item.file or ""


def parts_of(finding: Finding) -> dict[str, Part]:
    """What can be corrected, by a key that stays while the part does."""
    match finding:
        case Passage():
            parts: list[Part] = [*finding.smells, *finding.mentions]
        case Picture():
            parts = list(finding.sightings)
        case _:
            parts = []
    return {part_key(finding, part): part for part in parts}


def part_key(finding: Finding, part: Part) -> str:
    match part:
        case Mention():
            identity: object = part.start, part.end, part.concept
        case Smell():
            identity = tuple(part.roles[SMELL_WORD][0])
        case Sighting():
            identity = part.box, part.concept
    text = finding.text if isinstance(finding, Passage) else ""
    return hashlib.sha256(repr((text, identity)).encode()).hexdigest()[:12]


def corrected(item: Item, finding: Finding, corrections: Sequence[Correction]) -> Finding:
    context = context_of(item, finding)
    if isinstance(finding, Picture):
        # In a changed picture, a verdict holds only for what is found in the same place again.
        own = [
            each
            for each in corrections
            if each.context == context or any(_same(each.part, s) for s in finding.sightings)
        ]
        sightings = _applied(finding.sightings, own, Sighting)
        sightings.sort(key=lambda sighting: -sighting.score)
        return replace(finding, sightings=tuple(sightings), rejected=_rejected(own))
    if isinstance(finding, Passage) and (own := [c for c in corrections if c.context == context]):
        smells = sorted(_applied(finding.smells, own, Smell), key=lambda s: s.roles[SMELL_WORD])
        mentions = sorted(_applied(finding.mentions, own, Mention), key=lambda m: m.start)
        return replace(
            finding, smells=tuple(smells), mentions=tuple(mentions), rejected=_rejected(own)
        )
    return finding


def _applied(parts: Sequence[P], corrections: Sequence[Correction], kind: type[P]) -> list[P]:
    """What a person confirmed stays, even if no model finds it any more."""
    untouched, outcomes = list(parts), []
    for correction in corrections:
        outcome = correction.outcome
        # Two apples may overlap, and a verdict on one leaves the other alone.
        twins = [part for part in untouched if part == correction.part]
        twins += [part for part in untouched if _same(part, correction.part)]
        twins += [part for part in untouched if outcome and _same(part, outcome)]
        if twins:
            untouched.remove(twins[0])
        if isinstance(outcome, kind):
            outcomes.append(outcome)
    return untouched + outcomes


def _rejected(corrections: Sequence[Correction]) -> tuple[str, ...]:
    wrong = [each.part for each in corrections if each.verdict != "confirm"]
    return tuple(sorted({part.concept for part in wrong if not isinstance(part, Smell)}))


def _same(one: Part, other: Part) -> bool:
    match one, other:
        case Mention(), Mention():
            return one.concept == other.concept and one.within((other.start, other.end))
        case Smell(), Smell():
            (start, end), (begin, stop) = one.roles[SMELL_WORD][0], other.roles[SMELL_WORD][0]
            return start < stop and begin < end
        case Sighting(), Sighting():
            return one.concept == other.concept and _same_place(one.box, other.box)
    return False


def _same_place(one: PixelBox | None, other: PixelBox | None) -> bool:
    if not one or not other:
        return one == other
    width, height = (
        max(0, min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]))
        for i in (0, 1)
    )
    both = width * height
    return both >= SAME_BOX * (one[2] * one[3] + other[2] * other[3] - both)
