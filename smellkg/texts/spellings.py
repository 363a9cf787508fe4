"""The vocabulary's words that a word in a text may be a form of."""

import re
from collections.abc import Collection

from detectors.text.words import fold
from smellkg.texts.languages import lemma
from smellkg.vocabulary.concepts import stems

COMPOUNDING = ("de", "nl")
JOINTS = ("", "s", "n", "en", "e", "es", "er")
# Word endings that are spelt like a word of their own: "dierlijk" holds no "lijk".
SUFFIXES = ("lijk", "lyk", "lijke", "lyke", "lijken", "lyken", "sam", "same", "schaft", "end")
MIN_PART = 3
MAX_COMPOUND = 40

# Letters that printers once used for one another, each reduced to one of them.
_OLD_SPELLINGS = {
    "en": {"ck": "k", "y": "i", "j": "i", "v": "u", "ph": "f", "ou": "o", "e$": ""},
    "de": {"ck": "k", "tz": "z", "th": "t", "y": "i", "j": "i", "v": "u", "w": "u", "c(?!h)": "k"},
    "fr": {"y": "i", "j": "i", "v": "u", "z$": "s", "s(?=[tpm])": "", "ph": "f"},
    "it": {"j": "i", "v": "u", "^h": "", "ti(?=[ao])": "zi"},
    "nl": {"ck": "k", "ij|y": "i", "ae": "aa", "gh": "g", "dt": "d", "z": "s", "c(?!h)": "k"},
    "sl": {"zh": "c", "sh": "s", "z": "c", "er(?=[^aeiou])": "r"},
}


class Spellings:
    """Knows one language's label words, in lower case."""

    def __init__(self, label_words: Collection[str], language: str) -> None:
        self._words, self._language = label_words, language
        self._by_outline = {self._outline(word): word for word in sorted(label_words)}

    def lemmas(self, form: str) -> list[str]:
        """The word itself, its lemma, or for a word in no dictionary a label spelt like it."""
        plain = form.lower()
        known = lemma(form, self._language)
        candidates = [plain]
        # Most English nouns are verbs too, but "swallowed" and "fishing" name no animal.
        if known and not (self._language == "en" and plain.endswith(("ed", "ing"))):
            candidates.append(known.lower())
        # The dictionary has one lemma for a form, and for many a plural it gives the verb.
        if not known or (self._language in ("en", "fr") and known.lower() != plain):
            candidates += stems(plain, self._language)
        found = [each for each in dict.fromkeys(candidates) if each in self._words]
        if found or known or len(plain) < 4:
            return found
        outlines = map(self._outline, [plain, *stems(plain, self._language)])
        return [self._by_outline[each] for each in outlines if each in self._by_outline][:1]

    def split(self, form: str, broken: bool) -> tuple[str | None, str | None]:
        """The label words that a compound begins and ends with: Rosenöl is (rose, öl).

        A word that was `broken` at a line's end may be two in any language: "tobacco-smoke".
        """
        compound = self._language in COMPOUNDING or (broken and not lemma(form, self._language))
        if not compound or not 2 * MIN_PART <= len(form) <= MAX_COMPOUND:
            return None, None
        form = lemma(form, self._language) or form  # "gesproken" does not end in "roken"
        if form.lower().endswith(SUFFIXES):
            return None, None
        best: tuple[str | None, str | None] = None, None
        for cut in range(MIN_PART, len(form) - 1):
            firsts = [form[:cut].lower().removesuffix(joint) for joint in JOINTS]
            last = form[cut:].capitalize()
            modifier = next((w for each in firsts for w in self._exactly(each)), None)
            head = next(iter(self._exactly(last)), None)
            if modifier and head:
                return modifier, head
            if head and not best[1] and self._are_words(firsts, len(head)):
                best = None, head
            elif modifier and not any(best) and self._are_words([last], len(modifier)):
                best = modifier, None
        return best

    def _exactly(self, part: str) -> list[str]:
        candidates = [part.lower(), (lemma(part.capitalize(), self._language) or "").lower()]
        return [each for each in candidates if each in self._words and _can_be_part(each)]

    def _are_words(self, rests: list[str], label_length: int) -> bool:
        """A short label is often part of a word by chance, so the rest must be a longer word."""
        shortest = 4 if label_length > 3 else 5
        return any(len(rest) >= shortest and lemma(rest, self._language) for rest in rests)

    def _outline(self, word: str) -> str:
        outline = fold(word)
        for old, new in _OLD_SPELLINGS[self._language].items():
            outline = re.sub(old, new, outline)
        return re.sub(r"([^aeiou])\1", r"\1", outline)


def _can_be_part(word: str) -> bool:
    return len(word) >= MIN_PART or word == "öl"  # but not "Ei", which ends many a word
