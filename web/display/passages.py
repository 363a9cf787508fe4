"""A passage cut into runs that a page can nest, although its spans overlap."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from detectors.text.roles import SMELL_WORD
from detectors.text.words import fold, words
from smellkg.records import Mention, Passage, Smell, Span

EXCERPT_CHARACTERS = 360
CONTEXT_CHARACTERS = 160
SMELLED, DENIED, MENTIONED = STANDINGS = "Smelled", "Said not to be smelled", "Only mentioned"

_ROLE_NAMES = {
    SMELL_WORD: "smell",
    "Smell_Source": "source",
    "Quality": "quality",
    "Odour_Carrier": "carrier",
    "Evoked_Odorant": "evokes",
    "Location": "place",
}
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# A hyphen at a line's end, between two letters.
_BREAK = re.compile(
    r"[-\u00ad\u2010¬⸗=](?<=[\w\u0300-\u036f].)[ \t]*(?:\r\n|[\r\n]|\f+)[ \t]*(?=\w)"
)


class Run(NamedTuple):
    text: str
    role: str | None  # the narrowest that covers it
    marked: bool  # it is what the visitor is looking for


@dataclass(frozen=True)
class Quotation:
    runs: list[Run]
    cut_before: bool
    cut_after: bool
    standings: dict[str, list[str]]  # the sought concepts that it names, under how they stand
    tones: list[Smell]  # one that is pleasant, one foul and one denied, if it has them
    is_reviewed: bool


def quote(
    passage: Passage,
    sought: Collection[str] | None = None,
    typed: Collection[str] = (),
    *,
    whole: bool = False,
) -> Quotation:
    """Marks the `sought` concepts (None is all of them) and the `typed` words, which are folded."""
    text, smelled = passage.text, passage.smelled()
    mentions = [m for m in passage.mentions if sought is None or m.concept in sought]
    marks = [(m.start, m.end) for m in mentions]
    if len(typed) > bool(mentions):  # one typed word is accounted for by its concept's mention
        marks += [(word.start, word.end) for word in words(text) if fold(word.form) in typed]
    roles = [role for smell in passage.smells for role in _roles(smell)]
    centre = [(m.start, m.end) for m in mentions if m in smelled] or marks or [s for _, s in roles]
    first, last = (0, len(text)) if whole else _excerpt(text, centre[0][0] if centre else 0)
    shown = _joiner(text)
    tones = {s.negated or s.hedonic: s for s in passage.smells if s.negated or s.hedonic}
    return Quotation(
        [Run(shown(*span), *style) for span, style in _pieces((first, last), roles, marks)],
        cut_before=first > 0,
        cut_after=last < len(text),
        standings=_standings(passage, mentions, smelled),
        tones=list(tones.values()),
        is_reviewed=any(mention.review for mention in mentions),
    )


def fillers(passage: Passage, smell: Smell) -> dict[str, list[str]]:
    """The words of each of a smell's roles."""
    found: dict[str, list[str]] = {}
    for role, (start, end) in _roles(smell):
        found.setdefault(role, []).append(plain(passage.text[start:end]).strip(" ,;"))
    return found


def plain(text: str) -> str:
    """On one line, with the words that a line's end broke made whole."""
    return _joiner(text)(0, len(text))


def contexts(
    passages: Sequence[Passage], stretch: Callable[[int, int], str]
) -> list[tuple[str, str]]:
    """The words before and after each passage. `stretch` reads its document; none is read twice."""
    if not passages:
        return []
    spans = [(each.start, each.start + len(each.text)) for each in passages]
    origin = max(spans[0][0] - CONTEXT_CHARACTERS, 0)
    text = stretch(origin, spans[-1][1] + CONTEXT_CHARACTERS)
    edges = [0, *(edge - origin for span in spans for edge in span), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    after, before = [], []
    for number, gap in enumerate(gaps):
        is_between = 0 < number < len(passages)
        if len(gap) < CONTEXT_CHARACTERS * (1 + is_between):
            after.append(plain(gap))
            before.append("" if is_between else plain(gap))
        else:
            after.append(plain(gap[:CONTEXT_CHARACTERS]).rpartition(" ")[0] + " …")
            before.append("… " + plain(gap[-CONTEXT_CHARACTERS:]).partition(" ")[2])
    return list(zip(before[:-1], after[1:], strict=True))


def _standings(
    passage: Passage, mentions: list[Mention], smelled: set[Mention]
) -> dict[str, list[str]]:
    """A concept that is named twice stands as its most telling mention does."""
    stands = {m.concept: MENTIONED for m in mentions}
    if any(smell.negated for smell in passage.smells):
        affirmed = passage.affirmed()
        stands |= {m.concept: DENIED for m in mentions if m not in affirmed}
    stands |= {m.concept: SMELLED for m in mentions if m in smelled}
    present = [name for name in STANDINGS if name in stands.values()]
    return {name: [concept for concept in stands if stands[concept] == name] for name in present}


def _joiner(text: str) -> Callable[[int, int], str]:
    """Gives any stretch of the text without the hyphens and line ends inside its words."""
    breaks = [found.span() for found in _BREAK.finditer(text)]

    def shown(start: int, end: int) -> str:
        kept = ""
        for first, last in breaks:
            if first < end and start < last:
                kept, start = kept + text[start:first], last
        kept += text[start:end]
        return kept if kept.isprintable() and "  " not in kept else _BLANKS.sub(" ", kept)

    return shown


def _roles(smell: Smell) -> Iterator[tuple[str, Span]]:
    for role in _ROLE_NAMES | smell.roles:
        for span in smell.roles.get(role, ()):
            yield _ROLE_NAMES.get(role) or role.lower(), span


def _pieces(
    within: Span, roles: list[tuple[str, Span]], marks: list[Span]
) -> Iterator[tuple[Span, tuple[str | None, bool]]]:
    """Each with its role, and whether it is marked. Narrower roles are painted over wider ones."""
    first, last = within
    role_at: list[str | None] = [None] * last
    marked_at = [False] * last
    for name, (start, end) in sorted(roles, key=lambda role: role[1][1] - role[1][0])[::-1]:
        role_at[start:end] = [name] * (end - start)
    for start, end in marks:
        marked_at[start:end] = [True] * (end - start)
    edges = {edge for span in (*marks, *(span for _, span in roles)) for edge in span}
    cuts = [
        edge
        for edge in sorted(edges)
        if first < edge < last
        and (role_at[edge] != role_at[edge - 1] or marked_at[edge] != marked_at[edge - 1])
    ]
    for start, end in pairwise([first, *cuts, last] if last else []):
        yield (start, end), (role_at[start], marked_at[start])


def _excerpt(text: str, centre: int) -> Span:
    """Whole words around `centre`. A few words over the length are not worth an ellipsis."""
    if len(text) <= 1.25 * EXCERPT_CHARACTERS:
        return 0, len(text)
    start = max(0, min(centre - EXCERPT_CHARACTERS // 2, len(text) - EXCERPT_CHARACTERS))
    end = text.find(" ", start + EXCERPT_CHARACTERS)
    return text.rfind(" ", 0, start) + 1, len(text) if end < 0 else end
