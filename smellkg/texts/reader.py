"""Reads documents into passages."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from detectors.text.frames import Frame
from detectors.text.tagger import Tagger
from detectors.text.words import Word, sentences, words
from smellkg.records import SMELLED_ROLES, Passage
from smellkg.texts.linking import Linker
from smellkg.texts.senses import check_senses
from smellkg.texts.tone import interpret
from smellkg.vocabulary import Vocabulary

SENTENCES_AT_ONCE = 4000  # enough to fill the tagger's batches, and no burden on memory


class Text(NamedTuple):
    text: str
    language: str
    pages: Sequence[int] = ()  # the offset at which each starts


@dataclass(frozen=True)
class _Sentence:
    source: int
    start: int
    text: str
    words: list[Word]


class Reader:
    def __init__(self, vocabulary: Vocabulary, tagger: Tagger) -> None:
        self.tagger = tagger
        self._linker = cache(partial(Linker, vocabulary))

    def read(self, texts: Sequence[Text]) -> list[list[Passage]]:
        """For each text, the sentences that have a smell or name a concept."""
        passages: list[list[Passage]] = [[] for _ in texts]
        remaining = _sentences(texts)
        while chunk := list(islice(remaining, SENTENCES_AT_ONCE)):
            tagged = self.tagger.tag([sentence.words for sentence in chunk])
            for sentence, frames in zip(chunk, tagged, strict=True):
                passage = self._passage(sentence, frames, texts[sentence.source])
                if passage.smells or passage.mentions:
                    passages[sentence.source].append(passage)
        return passages

    def _passage(self, sentence: _Sentence, frames: list[Frame], text: Text) -> Passage:
        smelled = [s for frame in frames for r in SMELLED_ROLES for s in frame.roles.get(r, [])]
        candidates = list(self._linker(text.language).link(sentence.words))
        return Passage(
            sentence.start,
            sentence.text,
            text.language,
            smells=tuple(interpret(frame, sentence.words, text.language) for frame in frames),
            mentions=tuple(check_senses(candidates, sentence.words, smelled, text.language)),
            page=bisect_right(text.pages, sentence.start) or None,
        )


def _sentences(texts: Sequence[Text]) -> Iterator[_Sentence]:
    for source, each in enumerate(texts):
        for start, end in sentences(each.text):
            text = each.text[start:end]
            yield _Sentence(source, start, text, words(text))
