"""Finds the words of a sentence that name concepts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from detectors.text.words import Word, fold, words
from smellkg.records import Mention
from smellkg.texts.spellings import Spellings
from smellkg.vocabulary import Vocabulary

# How far each kind of evidence is trusted. These are ranks, not measured probabilities.
LABEL = 0.95
COMPOUND_HEAD = 0.85  # Schweinefleisch is meat
COMPOUND_MODIFIER = 0.6  # Rosenduft has to do with roses


class Candidate(NamedTuple):
    mention: Mention
    homograph: bool  # the word often means something else, so its sense needs checking


class Linker:
    """Links one language. The longest label wins, and a look-alike hides the label inside it."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self._labels: dict[tuple[str, ...], list[str]] = {}
        self._look_alikes: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._homographs: set[tuple[str, str]] = set()
        for concept in vocabulary:
            for text, spoken in concept.names:
                if spoken == language:
                    meanings = self._labels.setdefault(_forms(words(text)), [])
                    meanings += [] if concept.iri in meanings else [concept.iri]
            for text, spoken in concept.look_alikes:
                if spoken == language:
                    self._look_alikes[concept.iri].append(tuple(map(fold, _forms(words(text)))))
            self._homographs |= {
                (concept.iri, text.lower())
                for text, spoken in concept.homographs
                if spoken == language
            }
        self._prefixes = {label[:end] for label in self._labels for end in range(1, len(label) + 1)}
        spellings = Spellings({word for label in self._labels for word in label}, language)
        self._lemmas = lru_cache(200_000)(spellings.lemmas)
        self._split = lru_cache(200_000)(spellings.split)

    def link(self, sentence: Sequence[Word]) -> Iterator[Candidate]:
        sentence = [word for word in sentence if word.form not in "-'’"]
        start = 0
        while start < len(sentence):
            label = self._longest_label(sentence, start)
            end = start + max(len(label), 1)
            for concept, score in self._concepts(label, sentence[start]):
                if not self._is_look_alike(concept, sentence, start, end):
                    span = sentence[start].start, sentence[end - 1].end
                    mention = Mention(*span, concept, score, partial=not label)
                    text = " ".join(_forms(sentence[start:end]))
                    yield Candidate(mention, (concept, text) in self._homographs)
            start = end

    def _longest_label(self, sentence: Sequence[Word], start: int) -> tuple[str, ...]:
        longest: tuple[str, ...] = ()
        begun = [longest]
        for index in range(start, len(sentence)):
            lemmas = self._lemmas(sentence[index].form)
            begun = [(*b, w) for b in begun for w in lemmas if (*b, w) in self._prefixes]
            if not begun:
                break
            longest = next((label for label in begun if label in self._labels), longest)
        return longest

    def _concepts(self, label: tuple[str, ...], word: Word) -> list[tuple[str, float]]:
        if label:
            return [(concept, LABEL) for concept in self._labels[label]]
        broken = word.end - word.start > len(word.form) + 1
        parts = zip(self._split(word.form, broken), (COMPOUND_MODIFIER, COMPOUND_HEAD), strict=True)
        return [(c, score) for part, score in parts if part for c in self._labels.get((part,), [])]

    def _is_look_alike(self, concept: str, sentence: Sequence[Word], start: int, end: int) -> bool:
        return any(
            tuple(fold(word.form) for word in sentence[first : first + len(phrase)]) == phrase
            for phrase in self._look_alikes.get(concept, [])
            for first in range(max(end - len(phrase), 0), start + 1)
        )


def _forms(sentence: Sequence[Word]) -> tuple[str, ...]:
    return tuple(word.form.lower() for word in sentence if word.form not in "-'’")
