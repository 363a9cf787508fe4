"""The concepts that someone may be typing the name of."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from detectors.text.words import searchable
from smellkg.vocabulary import Concept, Vocabulary
from smellkg.vocabulary.concepts import Label


class Suggestion(NamedTuple):
    concept: Concept
    name: Label  # the one that was being typed
    findings: int


def suggestions(
    vocabulary: Vocabulary, counts: Mapping[str, Mapping[str, int]], typed: str, limit: int
) -> list[Suggestion]:
    """Whole names first, and then the concepts that the collection has most of."""
    if not (prefix := " ".join(searchable(typed[:200]))):
        return []
    names = _names(vocabulary)
    rest = names[bisect_left(names, (prefix,)) :]
    begun = takewhile(lambda name: name[0].startswith(prefix), rest)
    found: dict[str, tuple[bool, Suggestion]] = {}
    for key, _, name, iri in sorted(begun, key=lambda name: (name[0] != prefix, name[1])):
        below = (iri, *vocabulary.descendants(iri))
        findings = sum(count for each in below for count in counts.get(each, {}).values())
        found.setdefault(iri, (key != prefix, Suggestion(vocabulary[iri], name, findings)))
    ranked = sorted(found.values(), key=lambda each: (each[0], -each[1].findings))
    return [suggestion for _, suggestion in ranked[:limit]]


@lru_cache(maxsize=4)
def _names(vocabulary: Vocabulary) -> list[tuple[str, int, Label, str]]:
    """Each shown name under its searchable form, with its place among its concept's names."""
    return sorted(
        (" ".join(searchable(name.text)), place, name, concept.iri)
        for concept in vocabulary
        for place, name in enumerate(concept.names)
        if name not in concept.spellings
    )
