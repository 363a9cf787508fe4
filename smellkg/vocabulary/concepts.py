"""Concepts, their hierarchy, and how to find one by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from detectors.text.words import searchable

LANGUAGES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "sl": "Slovene",
}

# (inflected ending, the lemma's ending), for words that no dictionary is asked about or knows.
ENDINGS = {
    "en": [("s", ""), ("es", ""), ("ies", "y")],
    "de": [("n", ""), ("en", ""), ("e", ""), ("s", ""), ("es", ""), ("", "e")],
    "fr": [("s", ""), ("x", "")],
    "it": [("i", "o"), ("i", "e"), ("e", "a"), ("he", "a"), ("hi", "o")],
    "nl": [("s", ""), ("en", ""), ("n", ""), ("e", "")],
    "sl": [
        (ending, lemma)
        for ending in ("a", "e", "i", "o", "u", "om", "em", "ov", "ah", "ih", "ami")
        for lemma in ("a", "o", "e", "")
    ],
}


class Label(NamedTuple):
    text: str
    language: str


@dataclass(frozen=True)
class Concept:
    iri: str
    preferred: dict[str, str]  # by language
    synonyms: tuple[Label, ...] = ()
    spellings: tuple[Label, ...] = ()  # old or inflected: matched, but never shown
    broader: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # of Source, Carrier, Place and Gesture
    family: str | None = None  # its English name
    depiction: str | None = None  # completes "a painting of"; None if it cannot be seen
    look_alikes: tuple[Label, ...] = ()
    homographs: tuple[Label, ...] = ()
    commonplace: bool = False  # every page names it, so a mere mention says nothing

    @property
    def label(self) -> str:
        return self.preferred.get("en") or next(iter(self.preferred.values()))

    @property
    def names(self) -> list[Label]:
        preferred = [Label(text, language) for language, text in self.preferred.items()]
        return [*preferred, *self.synonyms, *self.spellings]


class Vocabulary:
    def __init__(self, concepts: Iterable[Concept], version: str) -> None:
        self.version = version  # changes when any concept does
        self._concepts = {concept.iri: concept for concept in concepts}

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts.values())

    def __len__(self) -> int:
        return len(self._concepts)

    def __contains__(self, iri: str) -> bool:
        return iri in self._concepts

    def __getitem__(self, iri: str) -> Concept:
        return self._concepts[iri]

    def find(self, name: str) -> Concept | None:
        """The concept with this IRI or name, in any language. English comes first."""
        return next(iter(self.named(name)), None)

    def class_named(self, name: str) -> Concept | None:
        """The concept of a detector's class, in English alone: its "boot" is no German boat."""
        key = _key(name)
        keys = [key, *stems(key, "en")]
        return next((c for each in keys for c in self._by_name.get((each, "en"), [])), None)

    def named(self, name: str) -> list[Concept]:
        """Every concept that the name can mean, whatever its case, accents and number."""
        if name in self._concepts:
            return [self._concepts[name]]
        key = _key(name)
        exact = [each for language in LANGUAGES for each in self._by_name.get((key, language), [])]
        found = exact or [
            each
            for language in LANGUAGES
            for lemma in stems(key, language)
            for each in self._by_name.get((lemma, language), [])
        ]
        return list({concept.iri: concept for concept in found}.values())

    def ancestors(self, iri: str) -> list[str]:
        """All broader concepts, nearest first."""
        return self._ancestors[iri]

    def descendants(self, iri: str) -> list[str]:
        return self._descendants[iri]

    def narrower(self, iri: str) -> list[Concept]:
        return [concept for concept in self if iri in concept.broader]

    def describe(self, iri: str) -> dict[str, object]:
        """How JSON output names a concept."""
        broader = [self[ancestor].label for ancestor in self.ancestors(iri)]
        return {"concept": iri, "label": self[iri].label, "broader": broader}

    @cached_property
    def _ancestors(self) -> dict[str, list[str]]:
        ancestors = {}
        for iri in self._concepts:
            line = [iri]
            for each in line:
                line += [parent for parent in self[each].broader if parent not in line]
            ancestors[iri] = line[1:]
        return ancestors

    @cached_property
    def _descendants(self) -> dict[str, list[str]]:
        descendants: dict[str, list[str]] = {iri: [] for iri in self._concepts}
        for iri, ancestors in self._ancestors.items():
            for ancestor in ancestors:
                descendants[ancestor].append(iri)
        return descendants

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Concept]]:
        by_name = defaultdict(list)
        for concept in self:
            for text, language in concept.names:
                by_name[_key(text), language].append(concept)
        return dict(by_name)


def stems(word: str, language: str) -> list[str]:
    """What the word's lemma would be if it were regularly inflected."""
    return [
        word.removesuffix(ending) + lemma
        for ending, lemma in ENDINGS[language]
        if word.endswith(ending) and len(word) - len(ending) >= 3
    ]


def _key(name: str) -> str:
    return " ".join(searchable(name))
