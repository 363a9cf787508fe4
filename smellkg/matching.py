"""Whether a text and a picture share a smell, and why.

A shared smell's strength is the product of three things: how surely the text names a concept, how
surely the picture shows one, and how close the two are. Closeness is not calibrated, so no
calibration can turn a loose relation into a match.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from detectors.text.words import in_modern_type
from smellkg.records import Passage, Sighting
from smellkg.related import specificity, stated_weight
from smellkg.vocabulary import Vocabulary

THRESHOLD = 0.5
MIN_STRENGTH = 0.2  # below it, a shared concept is not worth telling of
MIN_SIGHTING = 0.03  # below it, a sighting is not worth weighing
SMELLED = 0.95  # how surely words name their concept once they are said to smell

# How close a concept in the text is to a broader one in the picture.
ALIKE_KIND = 0.9  # a carp, and a fish
UNSEEABLE_KIND = 0.7  # honeysuckle, which no picture is searched for, and a flower
UNSEEN_KIND = 0.35  # a lemon, which was searched for, and fruit
ODOURLESS = 0.3  # a book, and a book
# Any fish smells of fish, but each kind of these has a smell of its own.
DISTINCT_KINDS = frozenset({"flower", "fruit", "vegetable", "nut", "insect"})
ALIKE_RIVAL = 0.2  # what it costs that the picture's fish is surely a herring, and no carp

Similarity = Callable[[Passage], float]  # the cosine between a passage and the picture


class Calibration(NamedTuple):
    """The constants that are fitted to labelled pairs."""

    slope: float
    intercept: float
    similarity_weight: float
    usual_similarity: float
    mere_mention: float  # what words count for when they are not said to smell

    def presence(self, score: float, similarity: float | None) -> float:
        """From a sighting's score to the chance that the picture shows what a passage names."""
        if score >= 1:  # a person said so
            return 1
        logit = self.slope * math.log(score / (1 - score)) + self.intercept
        if similarity is not None:
            logit += self.similarity_weight * (similarity - self.usual_similarity)
        return from_log_odds(logit)


# benchmarks/musti_calibration.py prints this line.
CALIBRATION = Calibration(1.159, 1.45, 23.415, 0.049, 0.911)


@dataclass(frozen=True)
class Named:
    """A concept that a text names and does not deny."""

    concept: str
    confidence: float
    smelled: bool
    quotation: str  # character for character
    passage: Passage

    @property
    def words(self) -> str:
        return in_modern_type(self.quotation)


@dataclass(frozen=True)
class SharedSmell:
    concept: str
    strength: float
    words: str  # in modern type
    named: str  # the concept of those words: `concept`, a narrower one or a related one
    sighting: Sighting  # of `concept` or a narrower one
    quotation: str  # the words, character for character


@dataclass(frozen=True)
class Match:
    shared: tuple[SharedSmell, ...]  # strongest first
    score: float  # the probability of a match: the greatest strength, however slight

    @property
    def verdict(self) -> bool:
        return self.score >= THRESHOLD


def match(
    passages: Sequence[Passage],
    sightings: Sequence[Sighting],
    vocabulary: Vocabulary,
    similarity: Similarity | None = None,
    calibration: Calibration = CALIBRATION,
) -> Match:
    """`similarity` is asked only about passages that have a doubtful sighting to weigh."""
    seen = surest(sightings, vocabulary)
    close_to = cache(lambda iri: list(_close_to(iri, seen, vocabulary)))
    strongest: dict[str, SharedSmell] = {}
    for named in named_in(passages):
        confidence = named.confidence * (1 if named.smelled else calibration.mere_mention)
        for concept, closeness in close_to(named.concept):
            sighting = seen[concept]
            cosine = similarity(named.passage) if similarity and sighting.score < 1 else None
            presence = calibration.presence(sighting.score, cosine)
            strength = round(confidence * closeness * presence, 4)
            key = named.words.casefold()
            if key not in strongest or strength > strongest[key].strength:
                strongest[key] = SharedSmell(
                    concept, strength, named.words, named.concept, sighting, named.quotation
                )
    ranked = sorted(strongest.values(), key=lambda each: -each.strength)
    shared = tuple(each for each in ranked if each.strength >= MIN_STRENGTH)
    return Match(shared, ranked[0].strength if ranked else 0.0)


def from_log_odds(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2  # the sigmoid, in a form that cannot overflow


def reason(shared: SharedSmell, vocabulary: Vocabulary) -> str:
    label, seen = vocabulary[shared.concept].label, vocabulary[shared.sighting.concept].label
    certainty = "confirmed" if shared.sighting.review else f"{shared.sighting.score:.0%} sure"
    if shared.named == shared.concept:
        relation = ""
    elif shared.concept in vocabulary.ancestors(shared.named):
        relation = f" (a kind of {label})"
    else:
        relation = f" (related to {label})"
    return (
        f"{label}: the text has “{shared.words}”{relation}, "
        f"and the picture shows {seen} ({certainty})"
    )


def named_in(passages: Sequence[Passage]) -> Iterator[Named]:
    for passage in passages:
        smelled = passage.smelled()
        for mention in passage.affirmed():
            confidence = max(mention.score, SMELLED) if mention in smelled else mention.score
            quotation = passage.text[mention.start : mention.end]
            yield Named(mention.concept, confidence, mention in smelled, quotation, passage)


def surest(sightings: Sequence[Sighting], vocabulary: Vocabulary) -> dict[str, Sighting]:
    """For each concept, the surest sighting of it or of one of its kinds."""
    seen: dict[str, Sighting] = {}
    for sighting in sorted(sightings, key=lambda each: each.score):
        if sighting.score >= MIN_SIGHTING:
            concepts = [sighting.concept, *vocabulary.ancestors(sighting.concept)]
            seen |= dict.fromkeys(concepts, sighting)
    return seen


def _close_to(
    named: str, seen: dict[str, Sighting], vocabulary: Vocabulary
) -> Iterator[tuple[str, float]]:
    """The concepts in the picture that are the named one, broader or related, and how close."""
    if named in seen:
        yield named, _telling(named, vocabulary)
    for group in vocabulary.ancestors(named):
        if group in seen and vocabulary[group].depiction:
            yield group, _closeness_to_group(named, group, seen, vocabulary)
    for other in seen:
        if weight := stated_weight(vocabulary[named], vocabulary[other]):
            yield other, weight * _telling(other, vocabulary)


def _telling(iri: str, vocabulary: Vocabulary) -> float:
    """How much it says that both have this concept: little for "plant", "food" or "person"."""
    concept = vocabulary[iri]
    if concept.depiction:
        return 1
    specific = specificity(len(vocabulary.descendants(iri)), vocabulary)
    return specific if concept.family else min(specific, ODOURLESS)


def _closeness_to_group(
    named: str, group: str, seen: dict[str, Sighting], vocabulary: Vocabulary
) -> float:
    """Fruit that is surely an apple is no evidence of a lime."""
    line = [named, *vocabulary.ancestors(named)]
    others = [seen[kind] for kind in vocabulary.descendants(group) if kind in seen]
    rival = max((each.score for each in others if each.concept not in line), default=0)
    if vocabulary[group].label not in DISTINCT_KINDS:
        return ALIKE_KIND * (1 - ALIKE_RIVAL * rival)
    seeable = any(vocabulary[kind].depiction for kind in line[: line.index(group)])
    unexplained = 1 - rival / seen[group].score
    return (UNSEEN_KIND if seeable else UNSEEABLE_KIND) * unexplained
