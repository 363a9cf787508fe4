"""Words and sentences, with offsets into the untouched text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

MAX_SENTENCE_CHARACTERS = 1200

_MARK = "\u0300-\u036f\u1dc0-\u1dff"
_LETTERS = rf"[^\W_](?:[^\W_]|[{_MARK}\u00ad\u200c\u200d])*"
_LINE_END_HYPHEN = r"[-\u00ad\u2010¬⸗=][ \t]*(?:\r\n|[\r\n]|\f+)[ \t]*"
_TOKEN = re.compile(rf"{_LETTERS}(?:{_LINE_END_HYPHEN}{_LETTERS})*|\S")
_INVISIBLE = re.compile(rf"{_LINE_END_HYPHEN}|[\u00ad\u200c\u200d]")
_OLD_TYPE = str.maketrans(
    {"\u0364": "\u0308", "ꝛ": "r"}  # uͤ is ü
    | {old: unicodedata.normalize("NFKC", old) for old in "ſﬀﬁﬂﬃﬄﬅﬆĳĲ"}
)
_UNACCENTED = str.maketrans({"œ": "oe", "æ": "ae"} | dict.fromkeys(map(chr, range(0x300, 0x370))))

# A full stop after one or two letters, or after a short title such as "Mrs", ends no sentence.
_SENTENCE_END = re.compile(
    r"""(?:(?<!\b\w)(?<!\b[A-Z]\w)(?<!\bMrs)(?<!\bMme)\.|[!?…])["'’”»«)]*(?=\s+[^\w\s]*(\w))"""
    r"|\n[ \t\r]*\n"
)


class Word(NamedTuple):
    """A word or a punctuation mark. `form` is in modern type, and whole if a line broke it."""

    start: int
    end: int
    form: str


def words(text: str) -> list[Word]:
    return [Word(*token.span(), _modern_word(token[0])) for token in _TOKEN.finditer(text)]


def modernise(text: str) -> str:
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_OLD_TYPE))


_modern_word = lru_cache(maxsize=200_000)(modernise)


@lru_cache(maxsize=200_000)
def fold(form: str) -> str:
    """A modern form without case or accents, for comparing."""
    return unicodedata.normalize("NFD", form.casefold()).translate(_UNACCENTED)


def in_modern_type(quotation: str) -> str:
    """On one line, for showing. Unlike `modernise`, it leaves 1½ and 10² as they are."""
    modern = _INVISIBLE.sub("", quotation).translate(_OLD_TYPE)
    return " ".join(unicodedata.normalize("NFC", modern).split())


def searchable(text: str) -> list[str]:
    """The text's words in modern type, without case or accents."""
    folded = fold.__wrapped__(modernise(text))  # only words are worth caching
    return re.findall(r"[^\W_]+", folded)


def sentences(text: str) -> Iterator[Span]:
    """Spans that hold every word once. A very long sentence is cut between clauses."""
    start = 0
    for boundary in _SENTENCE_END.finditer(text):
        if not (boundary[1] or "").islower():
            yield from _pieces(text, start, boundary.end())
            start = boundary.end()
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        cut = end if end - start <= MAX_SENTENCE_CHARACTERS else _clause_end(text, start)
        piece = text[start:cut]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut


def _clause_end(text: str, start: int) -> int:
    limit = start + MAX_SENTENCE_CHARACTERS
    for separator in (". ", "; ", ": ", ", ", " "):
        if (found := text.rfind(separator, (start + limit) // 2, limit)) >= 0:
            return found + 1
    return limit
