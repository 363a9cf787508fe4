"""Which of the words that link to a concept are worth keeping as its mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from detectors.text.frames import Frame
from detectors.text.senses import SenseCheck, Use
from detectors.text.words import Word
from smellkg.records import SMELLED_ROLES, Mention
from smellkg.texts.linking import Candidate
from smellkg.vocabulary import Vocabulary

# Scores of the sense check. Words that the tagger says smell are look-alikes a quarter as often.
MIN_SCORE = 0.65
MIN_SCORE_SMELLED = 0.45


class Linked(NamedTuple):
    """A sentence, with what the tagger and the linker found in it."""

    words: list[Word]
    frames: list[Frame]
    candidates: list[Candidate]


def check_senses(
    sentences: Sequence[Linked], vocabulary: Vocabulary, check: SenseCheck
) -> list[list[Mention]]:
    """The mentions of each sentence. Only those that could be look-alikes go to the network."""
    ambiguous = set(check.settings.ambiguous)
    kept: list[list[Mention]] = [[] for _ in sentences]
    doubtful: list[tuple[list[Mention], Mention, float]] = []
    uses = []
    for mentions, sentence in zip(kept, sentences, strict=True):
        for mention, homograph in sentence.candidates:
            concept, roles = vocabulary[mention.concept], _roles(mention, sentence.frames)
            if concept.commonplace:
                mentions += [mention] if roles else []
                continue
            mentions.append(mention)
            if homograph or concept.label in ambiguous:
                least = MIN_SCORE if roles.isdisjoint(SMELLED_ROLES) else MIN_SCORE_SMELLED
                doubtful.append((mentions, mention, least))
                uses.append(Use(sentence.words, (mention.start, mention.end), concept.label))
    for (mentions, mention, least), score in zip(doubtful, check.scores(uses), strict=True):
        if score < least:
            mentions.remove(mention)
    return kept


def _roles(mention: Mention, frames: list[Frame]) -> set[str]:
    return {
        role
        for frame in frames
        for role, spans in frame.roles.items()
        if any(map(mention.within, spans))
    }
