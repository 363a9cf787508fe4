"""Whether a text and a picture share a smell, and why."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from detectors.text.words import modernise
from smellkg.records import Passage, Sighting
from smellkg.vocabulary import Vocabulary

THRESHOLD = 0.5
MIN_STRENGTH = 0.2  # below it, a shared concept is not worth telling of
UNSEEABLE = 0.9  # a carp matches a fish nearly in full, since no picture is searched for carp


@dataclass(frozen=True)
class SharedSmell:
    concept: str
    strength: float
    words: str  # as the text has them
    named: str  # the concept of those words: `concept`, or a narrower one
    sighting: Sighting  # likewise of `concept` or a narrower one


@dataclass(frozen=True)
class Match:
    shared: tuple[SharedSmell, ...]  # strongest first

    @property
    def score(self) -> float:
        return self.shared[0].strength if self.shared else 0.0

    @property
    def verdict(self) -> bool:
        return self.score >= THRESHOLD


def match(
    passages: Sequence[Passage], sightings: Sequence[Sighting], vocabulary: Vocabulary
) -> Match:
    """Each mention is weighed with the surest sighting of it, or of a kind that it belongs to."""
    seen: dict[str, Sighting] = {}
    for sighting in sorted(sightings, key=lambda each: each.score):
        seen |= dict.fromkeys([sighting.concept, *vocabulary.ancestors(sighting.concept)], sighting)
    shared: dict[str, SharedSmell] = {}
    for passage in passages:
        for mention in passage.affirmed():
            words = " ".join(modernise(passage.text[mention.start : mention.end]).split())
            for concept, closeness in _kinds(mention.concept, vocabulary):
                if concept in seen:
                    strength = round(mention.score * closeness * seen[concept].score, 3)
                    if strength >= (shared[words].strength if words in shared else MIN_STRENGTH):
                        found = SharedSmell(
                            concept, strength, words, mention.concept, seen[concept]
                        )
                        shared[words] = found
    return Match(tuple(sorted(shared.values(), key=lambda each: -each.strength)))


def reason(shared: SharedSmell, vocabulary: Vocabulary) -> str:
    label, seen = vocabulary[shared.concept].label, vocabulary[shared.sighting.concept].label
    return (
        f"{label}: the text has “{shared.words}”, "
        f"and the picture shows {seen} ({shared.sighting.score:.0%} sure)"
    )


def _kinds(named: str, vocabulary: Vocabulary) -> Iterator[tuple[str, float]]:
    """The concept and its broader ones that can be seen, each with how much sharing it says."""
    yield named, _specificity(named, vocabulary) if _is_vague(named, vocabulary) else 1.0
    seeable = bool(vocabulary[named].depiction)
    for ancestor in vocabulary.ancestors(named):
        if vocabulary[ancestor].depiction:
            yield ancestor, _specificity(ancestor, vocabulary) if seeable else UNSEEABLE
            seeable = True


def _is_vague(iri: str, vocabulary: Vocabulary) -> bool:
    """Like "plant" or "food": it has kinds, but no look of its own."""
    return not vocabulary[iri].depiction and bool(vocabulary.descendants(iri))


def _specificity(iri: str, vocabulary: Vocabulary) -> float:
    """1 for a concept with no kinds, and 0 for one that covers the whole vocabulary."""
    return 1 - math.log1p(len(vocabulary.descendants(iri))) / math.log(len(vocabulary))
