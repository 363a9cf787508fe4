"""The passages and pictures of a collection that share a smell.

Matches are worked out when they are asked for, so they follow every correction and every new item.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from smellkg.matching import Match, match, named_in
from smellkg.records import Finding, Item, Passage, Picture
from smellkg.search.results import Hit
from smellkg.vocabulary import Vocabulary

CONCEPTS_TRIED = 6
CANDIDATES = 6  # for each concept

Best = Callable[[str, str, int], list[Hit]]  # from a concept, a kind and a number, the best hits


@dataclass(frozen=True)
class Pairing:
    passage: Hit
    picture: Hit
    match: Match


def of_concept(best: Best, vocabulary: Vocabulary, iri: str, limit: int) -> list[Pairing]:
    pairs = product(best(iri, "text", CANDIDATES), best(iri, "picture", CANDIDATES))
    return _strongest(pairs, vocabulary, limit, about={iri, *vocabulary.descendants(iri)})


def of_item(
    best: Best, vocabulary: Vocabulary, item: Item, findings: Sequence[Finding], limit: int
) -> list[Pairing]:
    """For a picture, the passages that match it; for some passages, the pictures."""
    clues: list[tuple[float, str, Finding]] = []
    for finding in findings:
        if isinstance(finding, Picture):
            clues += [(each.score, each.concept, finding) for each in finding.sightings]
        elif isinstance(finding, Passage):
            clues += [
                (named.confidence + named.smelled, named.concept, finding)
                for named in named_in([finding])
                if vocabulary[named.concept].depiction
            ]
    surest: dict[str, Hit] = {}
    for _, concept, finding in sorted(clues, key=lambda clue: -clue[0]):
        surest.setdefault(concept, Hit(item, finding))
    wanted = "text" if item.kind == "picture" else "picture"
    pairs = [
        (other, own) if wanted == "text" else (own, other)
        for concept, own in list(surest.items())[:CONCEPTS_TRIED]
        for other in best(concept, wanted, CANDIDATES)
    ]
    return _strongest(pairs, vocabulary, limit, shared=item.id)


def _strongest(
    pairs: Iterable[tuple[Hit, Hit]],
    vocabulary: Vocabulary,
    limit: int,
    about: set[str] | None = None,
    shared: str | None = None,
) -> list[Pairing]:
    """No item but the `shared` one comes twice."""
    pairings = []
    for text, picture in pairs:
        if isinstance(text.finding, Passage) and isinstance(picture.finding, Picture):
            passage, sightings = text.finding, picture.finding.sightings
            seen = [each for each in sightings if about is None or each.concept in about]
            pairings.append(Pairing(text, picture, match([passage], seen, vocabulary)))
    chosen: list[Pairing] = []
    used: set[str] = set()
    for each in sorted(pairings, key=lambda each: (-each.match.score, -len(each.match.shared))):
        items = {each.passage.item.id, each.picture.item.id} - {shared}
        if each.match.verdict and used.isdisjoint(items):
            chosen.append(each)
            used |= items
    return chosen[:limit]
