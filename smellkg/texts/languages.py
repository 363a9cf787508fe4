"""Which language a text is in."""

from functools import cache

from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from detectors.text.words import modernise, words
from smellkg.errors import SmellKGError
from smellkg.vocabulary import LANGUAGES

SAMPLE_CHARACTERS = 3000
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
    best = next(language for language in ranked if language in LANGUAGES)
    if best != ranked[0]:
        # Old Dutch passes for Afrikaans, and Slovene for Croatian: a dictionary has the last word.
        known = [bool(lemma(w.form, best)) for w in words(sample) if w.form[1:].isalpha()]
        if len(known) >= MIN_WORDS_TO_REFUSE and sum(known) < MIN_KNOWN_SHARE * len(known):
            raise UnsupportedLanguageError(ranked[0])
    return best


def lemma(word: str, language: str) -> str | None:
    """The word's dictionary form, or None if the dictionary does not have the word."""
    return _dictionary().get_lemma(word.capitalize() if word.isupper() else word, language)


@cache
def _dictionary() -> DictionaryLookupStrategy:
    return DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)  # also the quickest to load
