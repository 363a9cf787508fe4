"""A passage cut into runs that a page can nest, although its spans overlap."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from detectors.text.frames import SMELL_WORD
from detectors.text.words import fold, words
from smellkg.records import Passage, Smell, Span

EXCERPT_CHARACTERS = 360
Standing = Literal["smelled", "denied", "mentioned"]

_ROLE_NAMES = {
    SMELL_WORD: "smell",
    "Smell_Source": "source",
    "Quality": "quality",
    "Odour_Carrier": "carrier",
    "Evoked_Odorant": "evokes",
    "Location": "place",
}
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_BREAK = re.compile(r"\S\s+")  # inside a word, this can only be a hyphen at a line's end


class Run(NamedTuple):
    text: str
    role: str | None  # the narrowest that covers it
    marked: bool  # it is what the visitor is looking for


@dataclass(frozen=True)
class Quotation:
    runs: list[Run]
    cut_before: bool
    cut_after: bool
    frames: list[tuple[Smell, dict[str, list[str]]]]  # each smell, with the words of its roles
    concepts: dict[str, Standing]  # the sought ones that it names


def quote(
    passage: Passage,
    sought: Collection[str] | None = None,
    typed: Collection[str] = (),
    *,
    whole: bool = False,
) -> Quotation:
    """Marks the `sought` concepts (None is all of them) and the `typed` words, which are folded."""
    text, tokens = passage.text, words(passage.text)
    mentions = [m for m in passage.mentions if sought is None or m.concept in sought]
    marks = [(m.start, m.end) for m in mentions]
    marks += [(word.start, word.end) for word in tokens if fold(word.form) in typed]
    hidden = {
        place
        for word in tokens
        for found in _BREAK.finditer(text, word.start, word.end)
        for place in range(*found.span())
    }

    def shown(start: int, end: int) -> str:
        return _BLANKS.sub(" ", "".join(text[n] for n in range(start, end) if n not in hidden))

    roles = [role for smell in passage.smells for role in _roles(smell)]
    smelled, affirmed = passage.smelled(), passage.affirmed()
    centre = [(m.start, m.end) for m in mentions if m in smelled] or marks or [s for _, s in roles]
    first, last = (0, len(text)) if whole else _excerpt(text, centre[0][0] if centre else 0)
    runs = [
        Run(shown(start, end), role, marked)
        for (start, end), role, marked in _pieces((first, last), roles, marks)
    ]

    frames = []
    for smell in passage.smells:
        fillers: dict[str, list[str]] = {}
        for role, span in _roles(smell):
            fillers.setdefault(role, []).append(shown(*span).strip(" ,;"))
        frames.append((smell, fillers))
    # A concept that is named twice stands as its most telling mention does.
    standings: dict[str, Standing] = {m.concept: "mentioned" for m in mentions}
    standings |= {m.concept: "denied" for m in mentions if m not in affirmed}
    standings |= {m.concept: "smelled" for m in mentions if m in smelled}
    return Quotation(runs, first > 0, last < len(text), frames, standings)


def _roles(smell: Smell) -> Iterator[tuple[str, Span]]:
    for role in dict.fromkeys([*_ROLE_NAMES, *smell.roles]):
        for span in smell.roles.get(role, []):
            yield _ROLE_NAMES.get(role, role.lower()), span


def _pieces(
    within: Span, roles: list[tuple[str, Span]], marks: list[Span]
) -> Iterator[tuple[Span, str | None, bool]]:
    narrowest_first = sorted(roles, key=lambda role: role[1][1] - role[1][0])

    def style(piece: Span) -> tuple[str | None, bool]:
        role = next((name for name, (a, b) in narrowest_first if a <= piece[0] < b), None)
        return role, any(a <= piece[0] < b for a, b in marks)

    edges = {edge for span in (*marks, *(span for _, span in roles)) for edge in span}
    cuts = sorted({*within, *(edge for edge in edges if within[0] < edge < within[1])})
    for (role, marked), group in groupby(pairwise(cuts), style):
        alike = list(group)
        yield (alike[0][0], alike[-1][1]), role, marked


def _excerpt(text: str, centre: int) -> Span:
    """Whole words around `centre`. A few words over the length are not worth an ellipsis."""
    if len(text) <= 1.25 * EXCERPT_CHARACTERS:
        return 0, len(text)
    start = max(0, min(centre - EXCERPT_CHARACTERS // 2, len(text) - EXCERPT_CHARACTERS))
    end = text.find(" ", start + EXCERPT_CHARACTERS)
    return text.rfind(" ", 0, start) + 1, len(text) if end < 0 else end
