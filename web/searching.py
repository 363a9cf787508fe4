"""The search that a URL asks for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from flask import abort, request

from smellkg.records import Item
from smellkg.search.results import ORDERS, Order, Results
from smellkg.storage.indexing import FACETS
from web import current, models
from web.dropped import Dropped, as_file
from web.paging import Window

MODES = ("words", "meaning", "look")
OWN_FACET = "by."  # keeps a catalogue's columns apart from `q`, `limit` and the like
LONGEST_QUERY = 2000


@dataclass(frozen=True)
class Search:
    query: str
    mode: str
    filters: dict[str, str]
    order: Order
    with_related: bool
    like: Item | None  # a picture of the collection, to search with
    dropped: Dropped | None  # or one that the visitor brought

    @classmethod
    def requested(cls) -> Self:
        arguments = request.args
        query, mode = arguments.get("q", ""), arguments.get("mode") or MODES[0]
        order = next((o for o in ORDERS if o == (arguments.get("order") or ORDERS[0])), None)
        if not order:
            abort(400, f"“order” is one of {', '.join(ORDERS)}")
        if mode not in MODES:
            abort(400, f"“mode” is one of {', '.join(MODES)}")
        if len(query) + len(arguments.get("concept", "")) > LONGEST_QUERY:
            abort(400, f"a search can have at most {LONGEST_QUERY} characters")
        filters = {
            argument.removeprefix(OWN_FACET): value
            for argument, value in arguments.items()
            if value and (argument in FACETS or argument.startswith(OWN_FACET))
        }
        like = _picture(arguments["like"]) if arguments.get("like") else None
        token = arguments.get("picture")
        dropped = current.site().dropped.get(token) if token else None
        mode = "look" if like or dropped else mode
        return cls(query, mode, filters, order, bool(arguments.get("related")), like, dropped)

    @property
    def words(self) -> str:
        """The query as a person would type it."""
        vocabulary = current.vocabulary()
        return vocabulary[self.query].label if self.query in vocabulary else self.query.strip()

    def run(self, window: Window) -> Results:
        collection, which = current.collection(), (self.filters, *window, self.order)
        if self.mode == "words":
            return collection.search(self.query, *which, with_related=self.with_related)
        if not self.can_run:
            return Results(0, [], [], frozenset(), {})
        with models.turn():
            if self.mode == "meaning":
                return collection.passages_like(self.words, *which)
            if self.dropped:
                with as_file(self.dropped.jpeg) as path:
                    return collection.pictures_like(path, *which)
            return collection.pictures_like(
                preview_of(self.like) if self.like else self.words, *which
            )

    @property
    def can_run(self) -> bool:
        if self.mode == "meaning":
            return bool(self.words) and models.has_meanings(current.collection())
        return self.mode == "words" or bool(self.words or self.like or self.dropped)


def preview_of(item: Item) -> Path:
    path = current.collection().files.preview(item.file) if item.file else None
    return path if path and path.is_file() else abort(404, "this item has no picture")


def _picture(item_id: str) -> Item:
    return current.collection().database.item(item_id) or abort(404, "there is no such picture")
