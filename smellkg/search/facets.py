"""How many of the chosen findings each further filter would leave."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from smellkg.search.index import Column, Index
from smellkg.search.selection import CONFIDENCE, EVIDENCE, Selection
from smellkg.storage.indexing import FACETS, TONES

MOST_VALUES = 12
_BITS = np.unpackbits(np.arange(256, dtype="u1")[:, None], axis=1, bitorder="little").astype(int)


def facets(selection: Selection) -> dict[str, dict[str, int]]:
    index, positions = selection.index, selection.positions
    found = index.facet_counts(positions, MOST_VALUES) | _of_concepts(selection)
    tones = selection.tones[positions]
    found["tone"] = {tone: int(np.count_nonzero(tones & bit)) for tone, bit in TONES.items()}
    for name, values in (("evidence", EVIDENCE), ("confidence", CONFIDENCE)):
        counts = np.bincount(selection.levels(name, positions), minlength=len(values) + 1)
        found[name] = dict(reversed(list(zip(values, counts[1:].tolist(), strict=True))))
    shown = {
        name: {v: n for v, n in found.get(name, {}).items() if n} for name in (*FACETS, *found)
    }
    return {name: counts for name, counts in shown.items() if counts}


def _of_concepts(selection: Selection) -> dict[str, dict[str, int]]:
    """A concept's count includes its narrower ones, as its filter does."""
    index, vocabulary = selection.index, selection.vocabulary
    rows = np.flatnonzero(
        selection.chosen[index.evidence_findings] & (index.evidence_strengths > 0)
    )
    direct = np.bincount(index.evidence_concepts[rows], minlength=len(index.iris))
    present = [index.iris[n] for n in np.argsort(-direct, kind="stable") if direct[n]]
    present = [iri for iri in present if iri in vocabulary]
    asked = {concept.iri for concept in selection.concepts}
    others = [iri for iri in present if iri not in asked][:MOST_VALUES]
    groups = {("concept", iri): [iri, *vocabulary.descendants(iri)] for iri in others}
    for iri in present:
        if (family := vocabulary[iri].family) and len(groups) < 64:
            groups.setdefault(("family", family), []).append(iri)

    counted: dict[str, dict[str, int]] = defaultdict(dict)
    counts = zip(groups, _findings_with(index, rows, groups.values()), strict=False)
    for (name, value), count in sorted(counts, key=lambda each: -each[1]):
        counted[name][value] = count
    return counted


def _findings_with(index: Index, rows: Column, groups: Collection[list[str]]) -> list[int]:
    """For up to 64 groups of concepts at once: how many findings have any of each."""
    masks: dict[str, int] = defaultdict(int)
    for bit, group in enumerate(groups):
        for iri in group:
            masks[iri] |= 1 << bit
    starts = np.flatnonzero(np.diff(index.evidence_findings[rows], prepend=-1))
    of_rows = index.by_concept(masks, np.uint64)[index.evidence_concepts[rows]]
    octets = np.bitwise_or.reduceat(of_rows, starts).astype("<u8").view("u1").reshape(-1, 8)
    used = octets.T[: (len(groups) + 7) // 8]
    return [int(count) for octet in used for count in np.bincount(octet, minlength=256) @ _BITS]
