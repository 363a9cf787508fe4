"""Reads documents into passages."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from detectors.text.frames import Frame
from detectors.text.senses import SenseCheck
from detectors.text.tagger import Tagger
from detectors.text.words import Word, sentences, words
from smellkg.records import Mention, Passage
from smellkg.texts.german import with_what_it_smells_of
from smellkg.texts.linking import Candidate, Linker
from smellkg.texts.senses import Linked, check_senses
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
    language: str
    words: list[Word]


class Reader:
    def __init__(self, vocabulary: Vocabulary, tagger: Tagger) -> None:
        self.tagger, self.sense_check, self._vocabulary = tagger, SenseCheck(), vocabulary
        self._linker = cache(partial(Linker, vocabulary))

    def read(self, texts: Sequence[Text]) -> list[list[Passage]]:
        """For each text, the sentences that have a smell or name a concept."""
        passages: list[list[Passage]] = [[] for _ in texts]
        remaining = _sentences(texts)
        while chunk := list(islice(remaining, SENTENCES_AT_ONCE)):
            with ThreadPoolExecutor(1) as beside:  # linking is Python, and would leave cores idle
                linking = beside.submit(self._link, chunk)
                tagged = self._tag(chunk)
            linked = list(map(Linked, (each.words for each in chunk), tagged, linking.result()))
            named = check_senses(linked, self._vocabulary, self.sense_check)
            for sentence, frames, mentions in zip(chunk, tagged, named, strict=True):
                if frames or mentions:
                    pages = texts[sentence.source].pages
                    passages[sentence.source].append(_passage(sentence, frames, mentions, pages))
        return passages

    def _tag(self, chunk: list[_Sentence]) -> list[list[Frame]]:
        return [
            [with_what_it_smells_of(f, each.words) if each.language == "de" else f for f in frames]
            for each, frames in zip(chunk, self.tagger.tag([e.words for e in chunk]), strict=True)
        ]

    def _link(self, chunk: list[_Sentence]) -> list[list[Candidate]]:
        return [list(self._linker(each.language).link(each.words)) for each in chunk]


def _passage(
    sentence: _Sentence, frames: list[Frame], mentions: list[Mention], pages: Sequence[int]
) -> Passage:
    return Passage(
        sentence.start,
        sentence.text,
        sentence.language,
        smells=tuple(interpret(frame, sentence.words, sentence.language) for frame in frames),
        mentions=tuple(mentions),
        page=bisect_right(pages, sentence.start) or None,
    )


def _sentences(texts: Sequence[Text]) -> Iterator[_Sentence]:
    for source, each in enumerate(texts):
        for start, end in sentences(each.text):
            text = each.text[start:end]
            yield _Sentence(source, start, text, each.language, words(text))
