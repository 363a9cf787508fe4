"""Which language a text is in."""

import re
from functools import cache

from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from detectors.text.words import modernise, words
from smellkg.errors import SmellKGError
from smellkg.vocabulary import LANGUAGES

SAMPLE_CHARACTERS = 3000
FEW_WORDS = 4  # too few for the detector alone
MIN_WORDS_TO_REFUSE = 8
MIN_KNOWN_SHARE = 0.5


class UnsupportedLanguageError(SmellKGError):
    def __init__(self, language: str) -> None:
        super().__init__(
            f"its language, {language!r}, is not one of {', '.join(LANGUAGES)} "
            "(if that is wrong, give the language)"
        )
        self.language = language


def language_of(text: str, given: str | None = None) -> str:
    """The given language, or else the detected one. Raises if it is not one of the six."""
    if given:
        if given not in LANGUAGES:
            raise UnsupportedLanguageError(given)
        return given
    import py3langid

    # From the middle, since title pages and licences are often in another language.
    start = max(len(text) - SAMPLE_CHARACTERS, 0) // 2
    sample = modernise(text[start : start + SAMPLE_CHARACTERS])
    ranked: list[str] = [language for language, _ in py3langid.rank(sample)]
    ours = [language for language in ranked if language in LANGUAGES]
    forms = [word.form for word in words(sample) if word.form[1:].isalpha()]

    def known(language: str) -> int:
        return sum(bool(lemma(form, language)) for form in forms)

    if len(forms) <= FEW_WORDS and forms and known(ours[0]) < len(forms):
        ours.sort(key=known, reverse=True)
    # Old Dutch passes for Afrikaans, and Slovene for Croatian: a dictionary has the last word.
    enough = len(forms) >= MIN_WORDS_TO_REFUSE or not re.search("[A-Za-z]", sample)
    if ours[0] != ranked[0] and enough and known(ours[0]) < MIN_KNOWN_SHARE * len(forms):
        raise UnsupportedLanguageError(ranked[0])
    return ours[0]


def lemma(word: str, language: str) -> str | None:
    """The word's dictionary form, or None if the dictionary does not have the word."""
    return _dictionary().get_lemma(word.capitalize() if word.isupper() else word, language)


@cache
def _dictionary() -> DictionaryLookupStrategy:
    return DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)  # also the quickest to load
