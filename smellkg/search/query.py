"""Puts the chosen findings in order, and gives a page of them."""

import numpy as np

from smellkg.search.facets import facets
from smellkg.search.index import Column
from smellkg.search.results import Hit, Page, Results
from smellkg.search.selection import Selection
from smellkg.storage.indexing import LEAST_ATTESTED, UNDATED


def results(selection: Selection, page: Page, similarities: Column | None = None) -> Results:
    """`similarities`, one for each chosen finding, take the place of their ranks."""
    found, matching = hits(selection, page, similarities), frozenset(selection.matching)
    total = len(selection.positions)
    return Results(total, found, selection.concepts, matching, _remembered_facets(selection))


def hits(selection: Selection, page: Page, similarities: Column | None = None) -> list[Hit]:
    index, positions = selection.index, selection.positions
    count = min(page.offset + page.limit, len(positions))
    if page.order != "best":
        years = index.years[positions].astype(int)
        ranks = years if page.order == "newest" else -years
        order = _best(np.where(years == UNDATED, -UNDATED, ranks), count)
    elif similarities is None:
        order = _in_turns(selection, count)
    else:
        order = np.argsort(-similarities, kind="stable")[:count]
    return [
        Hit(
            *selection.database.finding(int(index.ids[positions[each]])),
            None if similarities is None else round(float(similarities[each]), 4),
        )
        for each in order[min(page.offset, count) :]
    ]


def _remembered_facets(selection: Selection) -> dict[str, dict[str, int]]:
    """Counting everything is the slowest search, and the one that each visitor starts with."""
    index = selection.index
    if selection.matching or len(selection.positions) < len(index):
        return facets(selection)
    key = "facets", selection.vocabulary.version
    if key not in index.memory:
        index.memory[key] = facets(selection)
    return dict(index.memory[key])


def _in_turns(selection: Selection, count: int) -> Column:
    """Kinds and languages take turns, to show the range of the evidence. Mentions come last."""
    index, positions = selection.index, selection.positions
    kinds, (languages, names) = index.values("kind")[0], index.values("language")
    groups = (kinds * len(names) + languages).astype("u2")[index.profiles[positions]]
    attested = selection.strengths[positions] >= LEAST_ATTESTED
    ranks = selection.ranks + (attested.astype(int) << 24)
    members = [np.flatnonzero(groups == group) for group in np.flatnonzero(np.bincount(groups))]
    leaders = [each[_best(ranks[each], count)] for each in members] or [np.zeros(0, int)]
    found, turns = np.concatenate(leaders), np.concatenate([np.arange(len(e)) for e in leaders])
    return found[np.lexsort((found, -ranks[found], turns, ~attested[found]))[:count]]


def _best(ranks: Column, count: int) -> Column:
    """The indexes of the highest ranks, highest first. Of equals, the earlier wins."""
    keys = (-ranks.astype(np.int64) << 32) + np.arange(len(ranks))
    if count < len(keys):
        keys = np.partition(keys, count)[:count]
    best: Column = np.sort(keys) & 0xFFFFFFFF
    return best
