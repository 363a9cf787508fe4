"""Whether a smell is denied, and whether it is called pleasant or foul."""

from typing import Literal

from detectors.text.annotations import covered
from detectors.text.frames import Frame
from detectors.text.roles import SMELL_WORD
from detectors.text.words import Word
from smellkg.records import EVOKED, SOURCE, Smell
from smellkg.texts.lexicon import is_listed

REACH = 5  # words between a negator and what it denies


def interpret(frame: Frame, sentence: list[Word], language: str) -> Smell:
    def indexes(role: str) -> list[int]:
        return [index for span in frame.roles.get(role, []) for index in covered(sentence, span)]

    def listed(index: int, name: str) -> bool:
        return 0 <= index < len(sentence) and is_listed(sentence[index], name, language)

    qualities, smell_words = indexes("Quality"), indexes(SMELL_WORD)
    if len(smell_words) > 2 and sentence[smell_words[1]].form in "'’":
        del smell_words[:2]  # the article of "l'odeur"
    described = {*qualities, *indexes(SOURCE), *indexes(EVOKED)}

    def negator_of(index: int) -> int | None:
        for before in range(index - 1, max(index - 1 - REACH, -1), -1):
            if listed(before, "negators"):
                return before
            # "Could not bear the smell" denies the bearing.
            passable = before in described or sentence[before].form in "'’"
            if not (passable or listed(before, "between")):
                break
        if index in smell_words and not listed(index, "verbs"):
            return None  # "wegen des Geruchs nicht gebraucht"
        for after in range(index + 1, min(index + REACH, len(sentence))):
            if not sentence[after].form.isalpha():
                break
            if listed(after, "trailing"):  # "riecht nicht", or "roch dort nicht nach Rauch"
                bound = after == index + 1 or described & {after, after + 1, after + 2}
                return after if bound else None
        return None

    negator = next((at for at in map(negator_of, smell_words) if at is not None), None)
    # "No unpleasant smell" and "does not smell good" deny the quality, not the smell.
    of_quality = negator is not None and any(
        negator <= index <= max(negator, smell_words[-1]) + 1
        for index in qualities
        if index not in smell_words and not listed(index, "negators")
    )
    negated = (negator is not None and not of_quality) or any(
        listed(index, "odourless") for index in smell_words
    )

    def verdict(indexes: list[int]) -> Literal["pleasant", "foul"] | None:
        affirmed = [index for index in indexes if negator_of(index) is None]
        pleasant, foul = (any(listed(i, name) for i in affirmed) for name in ("pleasant", "foul"))
        return None if pleasant == foul else "pleasant" if pleasant else "foul"

    # A quality outweighs the smell word: "a sickening perfume" is foul.
    doubted = negated or of_quality
    hedonic = None if doubted else verdict(qualities) or verdict(smell_words)
    return Smell(frame.roles, round(frame.score, 3), negated, hedonic)
