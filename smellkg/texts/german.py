"""What something smells of in German: "es riecht nach Rauch".

The tagger's training data gives these words every role and none, so grammar decides instead.
"""

import re
from dataclasses import replace

from detectors.text.annotations import covered
from detectors.text.frames import Frame
from detectors.text.roles import SMELL_WORD
from detectors.text.words import Word, fold
from smellkg.records import EVOKED, SOURCE

# A sentence is matched as one letter for each word. Words that are not listed here are N for a
# noun, i if they look inflected, o for any other, and a full stop for a number or a mark.
_LISTED = {
    "n": "nach",
    "c": "und oder",
    ",": ",",
    "p": "in im an am auf aus bei beim vor",
    ".": """bis hause haus mitternacht mittag sonnenuntergang ostern weihnachten zeit weile minute
        minuten stunde stunden tag tagen woche wochen monat monaten jahr jahren""",
}
_LETTERS = {word: letter for letter, listed in _LISTED.items() for word in listed.split()}
_THINGS = r"n(o?i{0,3}N(?:(?:,N|ci?N)(?![ioN]))*)"  # a noun with a verb after it starts a clause
_AFTER_A_NOUN = re.compile(_THINGS)  # "ein Duft nach Rosen", but not "der Duft zog nach Osten"
_AFTER_A_VERB = re.compile(r"[io]{0,3}(?:pi{0,2}N)?" + _THINGS)


def with_what_it_smells_of(frame: Frame, sentence: list[Word]) -> Frame:
    smell_word = covered(sentence, frame.roles[SMELL_WORD][0])
    before, after = sentence[: smell_word[0]], sentence[smell_word[-1] + 1 :]
    pattern = _AFTER_A_NOUN if _letter(sentence[smell_word[-1]]) == "N" else _AFTER_A_VERB
    found = pattern.match("".join(map(_letter, after)))
    if not found or _is_judged_by(before):
        return frame
    start, end = after[found.start(1)].start, after[found.end(1) - 1].end
    empty = {(word.start, word.end) for word in sentence if fold(word.form) == "es"}
    roles = {
        role: [(a, b) for a, b in spans if (a, b) not in empty and not (a < end and start < b)]
        for role, spans in frame.roles.items()
    }
    role = EVOKED if roles.get(SOURCE) else SOURCE  # "die Blume riecht nach Moschus" has no musk
    roles[role] = sorted([*roles.get(role, []), (start, end)])
    roles[SMELL_WORD] = frame.roles[SMELL_WORD]
    return replace(frame, roles={role: spans for role, spans in roles.items() if spans})


def _is_judged_by(before: list[Word]) -> bool:
    """As in "dem Geruch nach", where "nach" belongs to the words before it."""
    *_, preposition, article = "", "", *(fold(word.form) for word in before)
    return article == "dem" and preposition not in ("von", "mit", "in", "an", "aus", "bei", "vor")


def _letter(word: Word) -> str:
    form = word.form
    if form.lower() in _LETTERS:
        return _LETTERS[form.lower()]
    if not form.isalpha():
        return "."
    return "N" if form[0].isupper() else "i" if form.endswith(("em", "en", "er")) else "o"
