"""What a search gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from smellkg.records import Finding, Item
from smellkg.vocabulary import Concept

Order = Literal["best", "oldest", "newest"]
ORDERS: tuple[Order, ...] = ("best", "oldest", "newest")


class Page(NamedTuple):
    limit: int
    offset: int = 0
    order: Order = "best"


@dataclass(frozen=True)
class Hit:
    item: Item
    finding: Finding
    similarity: float | None = None  # in a search by look or by meaning


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    concepts: list[Concept]  # those that the query names
    matching: frozenset[str]  # their IRIs, and those of all narrower concepts
    facets: dict[str, dict[str, int]]  # the commonest values of each, with counts
