"""Reads the shipped SKOS file, and the concepts that owners add to it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from smellkg.errors import SmellKGError
from smellkg.namespaces import PREFIXES
from smellkg.vocabulary.concepts import LANGUAGES, Concept, Label, Vocabulary

SHIPPED = Path(__file__).with_name("smells.ttl")
SKOS, SKG, TYPE = PREFIXES["skos"], PREFIXES["skg"], PREFIXES["rdf"] + "type"


def load_vocabulary(*own: Path) -> Vocabulary:
    """The shipped concepts, with those of any SKOS files of one's own."""
    return _load(own, tuple((path.stat().st_mtime_ns, path.stat().st_size) for path in own))


@lru_cache(maxsize=8)
def _load(own: tuple[Path, ...], _state: object) -> Vocabulary:
    return _build(read_concepts(own), vocabulary_version(own))


def vocabulary_version(own: Sequence[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in (SHIPPED, *own))).hexdigest()[:12]


def read_concepts(own: Sequence[Path]) -> Iterator[Quad]:
    for path in (SHIPPED, *own):
        yield from read_skos(path)


def read_skos(path: Path) -> list[Quad]:
    syntax = RdfFormat.from_extension(path.suffix[1:].lower())
    if syntax is None:
        raise SmellKGError(f"{path}: concepts come as a table, or as SKOS in Turtle or RDF/XML")
    try:
        return list(parse(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), syntax))
    except SyntaxError as error:
        raise SmellKGError(f"{path}: {error}") from error


def _build(quads: Iterable[Quad], version: str) -> Vocabulary:
    labels: dict[tuple[str, str], list[Label]] = defaultdict(list)
    links: dict[tuple[str, str], list[str]] = defaultdict(list)
    for quad in quads:
        subject, value = quad.subject, quad.object
        if not isinstance(subject, NamedNode):
            continue
        if isinstance(value, Literal):
            language = (value.language or "en")[:2]
            if language in LANGUAGES and value.value.strip():
                labels[subject.value, quad.predicate.value].append(Label(value.value, language))
        elif isinstance(value, NamedNode):
            links[subject.value, quad.predicate.value].append(value.value)
    iris = [
        subject
        for (subject, predicate), types in links.items()
        if predicate == TYPE and SKOS + "Concept" in types and labels[subject, SKOS + "prefLabel"]
    ]
    return Vocabulary(_concepts(iris, labels, links), version)


def _concepts(
    iris: list[str],
    labels: dict[tuple[str, str], list[Label]],
    links: dict[tuple[str, str], list[str]],
) -> Iterator[Concept]:
    known = set(iris)
    for iri in iris:
        preferred: dict[str, str] = {}
        synonyms = labels[iri, SKOS + "altLabel"]
        for label in labels[iri, SKOS + "prefLabel"]:
            if preferred.setdefault(label.language, label.text) != label.text:
                synonyms.append(label)  # an owner's name for a concept that is shipped too
        families = [
            label.text
            for family in links[iri, SKG + "family"]
            for label in labels[family, SKOS + "prefLabel"]
            if label.language == "en"
        ]
        yield Concept(
            iri,
            preferred,
            synonyms=tuple(synonyms),
            spellings=tuple(labels[iri, SKOS + "hiddenLabel"]),
            broader=tuple(each for each in links[iri, SKOS + "broader"] if each in known),
            related=tuple(each for each in links[iri, SKOS + "related"] if each in known),
            kinds=tuple(t.removeprefix(SKG) for t in links[iri, TYPE] if t.startswith(SKG)),
            family=next(iter(families), None),
            depiction=next((label.text for label in labels[iri, SKG + "depiction"]), None),
            look_alikes=tuple(labels[iri, SKG + "lookAlike"]),
            homographs=tuple(labels[iri, SKG + "homograph"]),
            commonplace=Label("true", "en") in labels[iri, SKG + "commonplace"],
        )
