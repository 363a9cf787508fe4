"""The running text of an HTML or XML tree, with a blank line between its blocks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lxml import etree

Element = etree._Element

_GAPS = ["", " ", "\n", "\n\n"]  # where several meet, the widest stands
_SPACES = re.compile(r"[ \t\r\n]+")


@dataclass(frozen=True)
class Layout:
    """What a format's elements mean for its text. They go by their local names."""

    blocks: frozenset[str]
    skipped: frozenset[str]
    line_breaks: frozenset[str]
    page_breaks: frozenset[str] = frozenset()
    characters: Mapping[str, str] = field(default_factory=dict)  # elements that stand for one
    text_in: str | None = None  # the one element that holds text, if the others are scaffolding


def running_text(roots: Iterable[Element], layout: Layout) -> tuple[str, tuple[int, ...]]:
    """The text, and the offsets at which its pages start."""
    writer = _Writer()
    for root in roots:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            name = local_name(element)
            if name in layout.blocks or element is root:
                writer.separate("\n\n")
            if name == "pre":
                writer.keeps_lines = event == "start"
            if event == "end":
                if element is not root and layout.text_in is None:
                    writer.write(element.tail)
            elif name in layout.skipped or element.get("hidden") is not None:
                walk.skip_subtree()
            else:
                _open(element, name, layout, writer)
    return writer.finish()


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _open(element: Element, name: str, layout: Layout, writer: "_Writer") -> None:
    if name in layout.page_breaks:
        writer.turn_page()
    if name in layout.line_breaks or name in layout.page_breaks:
        if element.get("break") == "no":  # TEI's mark for a break inside a word
            writer.join()
        else:
            writer.separate("\n")
    writer.write(layout.characters.get(name))
    if layout.text_in in (None, name):
        writer.write(element.text)


class _Writer:
    """Holds gaps and page turns back until the next word, so that no offset has to move."""

    def __init__(self) -> None:
        self.keeps_lines = False
        self._pieces: list[str] = []
        self._length = 0
        self._pages: list[int] = []
        self._turns = 0
        self._gap = ""
        self._is_joining = False

    def separate(self, gap: str) -> None:
        if gap == "\n\n" or not self._is_joining:
            self._gap = max(self._gap, gap, key=_GAPS.index)

    def join(self) -> None:
        self._is_joining = True
        if self._gap != "\n\n":
            self._gap = ""

    def turn_page(self) -> None:
        self._turns += 1

    def write(self, text: str | None) -> None:
        spaced = (text or "") if self.keeps_lines else _SPACES.sub(" ", text or "")
        if spaced.startswith(" "):
            self.separate(" ")
        if words := spaced.strip(" "):
            self._append(self._gap if self._length else "")
            self._start_pages()
            self._append(words)
            self._gap, self._is_joining = " " if spaced.endswith(" ") else "", False

    def finish(self) -> tuple[str, tuple[int, ...]]:
        self._start_pages()
        unmarked_first_page = [0] if self._pages and self._pages[0] > 0 else []
        return "".join(self._pieces), (*unmarked_first_page, *self._pages)

    def _append(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)

    def _start_pages(self) -> None:
        self._pages += [self._length] * self._turns
        self._turns = 0
