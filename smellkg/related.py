"""Which smells are like which: weighted links, each with where it comes from."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock
from pyoxigraph import NamedNode, Triple

from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, SKG, about, below
from smellkg.storage.files import written_whole
from smellkg.vocabulary import Concept, Vocabulary

FILE = "related.json"
FORMAT = 1

# The vocabulary's links are ranked by these weights, which are not measured probabilities.
SAME_SMELL = 0.8  # rose water and the rose
OTHER_SMELL = 0.4  # wine and the grape
SIBLING = 0.8  # times the specificity of their parent; halved across odour families
FAMILY = 0.4  # times the specificity of the family
MIN_WEIGHT_IN_GRAPH = 0.4

Basis = Literal["related", "sibling", "family", "learnt"]


@dataclass(frozen=True)
class Link:
    """The smell of `concept` is like that of `other`, by a weight from 0 to 1."""

    concept: str
    other: str
    weight: float
    basis: Basis
    provenance: str  # in words: "both are kinds of citrus fruit"


class _Stored(msgspec.Struct):
    format: int
    links: msgspec.Raw


def related(vocabulary: Vocabulary, learnt: Sequence[Link], iri: str) -> list[Link]:
    """The strongest link to each other smell, strongest first. Its own kinds are no links."""
    fitted = [
        Link(iri, other, link.weight, link.basis, link.provenance)
        for link in learnt
        for one, other in ((link.concept, link.other), (link.other, link.concept))
        if one == iri and other in vocabulary
    ]
    links = [*fitted, *_from_vocabulary(vocabulary, iri)]
    strongest: dict[str, Link] = {}
    for link in sorted(links, key=lambda link: (-link.weight, vocabulary[link.other].label)):
        if not in_one_line(vocabulary, iri, link.other):
            strongest.setdefault(link.other, link)
    return list(strongest.values())


def in_one_line(vocabulary: Vocabulary, one: str, other: str) -> bool:
    """Whether the concepts are the same, or one is a kind of the other."""
    return one == other or one in vocabulary.ancestors(other) or other in vocabulary.ancestors(one)


def stated_weight(one: Concept, other: Concept) -> float:
    """The weight of a `skos:related` between them, or 0. A censer smells of what it holds."""
    if one.iri not in other.related and other.iri not in one.related:
        return 0
    families = {one.family, other.family} - {None}
    return SAME_SMELL if len(families) == 1 else OTHER_SMELL


def specificity(members: int, vocabulary: Vocabulary) -> float:
    """1 for a group with no members, and 0 for one that covers the whole vocabulary."""
    return 1 - math.log1p(members) / math.log1p(len(vocabulary))


def load_learnt(folder: Path) -> list[Link]:
    """The links that `musti fit` has stored in a collection's folder."""
    path = folder / FILE
    if not path.exists():
        return []
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
        if stored.format > FORMAT:
            raise SmellKGError(f"{path} was made by a newer SmellKG; upgrade to open it")
        return msgspec.json.decode(stored.links, type=list[Link])
    except msgspec.DecodeError as error:
        raise SmellKGError(f"{path} is damaged: {error}") from error


def store_learnt(folder: Path, weights: dict[tuple[str, str], float], provenance: str) -> None:
    """Store links between pairs of concepts, in place of earlier ones of the same provenance."""
    with FileLock(folder / f".{FILE}.lock"):
        links = [link for link in load_learnt(folder) if link.provenance != provenance]
        links += [Link(*ends, round(w, 3), "learnt", provenance) for ends, w in weights.items()]
        with written_whole(folder / FILE) as file:
            file.write(msgspec.json.format(msgspec.json.encode({"format": FORMAT, "links": links})))


def related_triples(
    vocabulary: Vocabulary, learnt: Sequence[Link], base_url: str
) -> Iterator[Triple]:
    """One node for each pair of concepts with a learnt or a strong link."""
    for concept in vocabulary:
        for link in related(vocabulary, learnt, concept.iri):
            notable = link.basis == "learnt" or link.weight >= MIN_WEIGHT_IN_GRAPH
            if notable and link.concept < link.other:
                name = sha256(f"{link.concept} {link.other}".encode()).hexdigest()[:16]
                yield from about(
                    below(base_url, "link", name),
                    (RDF.type, SKG.SmellLink),
                    (SKG.between, NamedNode(link.concept)),
                    (SKG.between, NamedNode(link.other)),
                    (SKG.weight, link.weight),
                    (SKG.basis, link.basis),
                    (SKG.provenance, link.provenance),
                )


@lru_cache(maxsize=2000)
def _from_vocabulary(vocabulary: Vocabulary, iri: str) -> Iterable[Link]:
    concept, links = vocabulary[iri], []

    def link(other: Concept, weight: float, basis: Basis, provenance: str) -> None:
        links.append(Link(iri, other.iri, round(weight, 3), basis, provenance))

    for other in vocabulary:
        if weight := stated_weight(concept, other):
            link(other, weight, "related", "the vocabulary relates them")
    if not concept.family:  # with no odour of its own, it smells like none of its siblings
        return links
    for parent in concept.broader:
        weight = SIBLING * specificity(len(vocabulary.descendants(parent)), vocabulary)
        for other in vocabulary.narrower(parent):
            if other.family:
                share = 1 if other.family == concept.family else 0.5
                link(
                    other,
                    weight * share,
                    "sibling",
                    f"both are kinds of {vocabulary[parent].label}",
                )
    family = [other for other in vocabulary if other.family == concept.family]
    weight = FAMILY * specificity(len(family), vocabulary)
    for other in family:
        link(other, weight, "family", f"both are in the {concept.family} odour family")
    return links
