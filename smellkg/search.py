"""Finds passages, pictures and observations by concept and by words."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from detectors.text.words import searchable
from smellkg.database import Database
from smellkg.errors import SmellKGError
from smellkg.records import Finding, Item
from smellkg.related import Link
from smellkg.vocabulary import Concept, Vocabulary

MAX_WORDS = 32
MAX_FILTERS = 16
MAX_OFFSET = 10**9
FACET_VALUES = 12

_BY_CONCEPT = """SELECT finding, weight * share.value AS weight
    FROM json_each(?) share CROSS JOIN evidence ON concept = share.key"""
_BY_WORDS = "SELECT rowid AS finding, 0 AS weight FROM words WHERE words MATCH ?"


@dataclass(frozen=True)
class Hit:
    item: Item
    finding: Finding
    similarity: float | None = None  # in a search by look


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    concepts: list[Concept]  # those that the query names
    matching: frozenset[str]  # their IRIs, and those of all narrower concepts
    facets: dict[str, dict[str, int]]  # the commonest values of each, with counts


def search(
    database: Database,
    vocabulary: Vocabulary,
    related: Callable[[str], list[Link]],
    query: str,
    filters: Mapping[str, str],
    limit: int,
    offset: int,
) -> Results:
    """Every term must match, as a concept or as words. An empty query matches everything."""
    terms = _terms(query, vocabulary)
    if len(filters) > MAX_FILTERS:
        raise SmellKGError(f"a search can have at most {MAX_FILTERS} filters")
    selects: list[str] = []
    values: list[object] = []
    matching: set[str] = set()
    for words, concepts in terms:
        shares = {link.other: link.weight / 2 for c in concepts for link in related(c.iri)}
        shares |= {concept.iri: 1 for concept in concepts}
        iris = {i: n for iri, n in shares.items() for i in (iri, *vocabulary.descendants(iri))}
        matching.update(iris)
        selects.append(
            f"SELECT finding, max(weight) AS weight FROM ({_BY_CONCEPT} UNION ALL {_BY_WORDS}) "
            "GROUP BY finding"
        )
        values += [json.dumps(iris), f'"{words}"']
    if not terms:
        selects.append(f"SELECT id AS finding, 0 AS weight FROM findings WHERE {not query.strip()}")
    has_facet = (
        "EXISTS (SELECT 1 FROM facets f WHERE f.finding = m.finding AND name = ? COLLATE NOCASE "
        "AND value = ? COLLATE NOCASE)"
    )
    found = f"""WITH found AS (
        SELECT finding, sum(weight) AS weight FROM ({" UNION ALL ".join(selects)}) m
        WHERE {" AND ".join(["TRUE", *[has_facet] * len(filters)])}
        GROUP BY finding HAVING count(*) = {len(selects)})"""
    values += [part for pair in filters.items() for part in pair]

    with database.transaction():
        # Kinds and languages take turns, so that the first page shows the range of the evidence.
        ids = database.column(
            f"""{found} SELECT id FROM found JOIN findings ON id = finding
            ORDER BY row_number() OVER (PARTITION BY kind, language ORDER BY weight DESC, id),
                weight DESC, id
            LIMIT ? OFFSET ?""",
            *(*values, min(limit, MAX_OFFSET), min(offset, MAX_OFFSET)),
        )
        hits = [Hit(*database.finding(finding_id)) for finding_id in ids]
        counts = database.execute(
            f"""{found} SELECT name, value, count(*) FROM found JOIN facets USING (finding)
            GROUP BY name, value ORDER BY name, count(*) DESC, value""",
            *values,
        )
    facets: dict[str, dict[str, int]] = defaultdict(dict)
    for name, value, count in counts:
        if len(facets[name]) < FACET_VALUES:
            facets[name][value] = count
    named = [concept for _, concepts in terms for concept in concepts]
    total = sum(facets.get("kind", {}).values())
    return Results(total, hits, named, frozenset(matching), dict(facets))


def _terms(query: str, vocabulary: Vocabulary) -> list[tuple[str, list[Concept]]]:
    """The query's words, with the longest runs that name a concept kept together."""
    if query in vocabulary:
        return [("", [vocabulary[query]])]
    words = searchable(query)
    if len(words) > MAX_WORDS:
        raise SmellKGError(f"a search can have at most {MAX_WORDS} words")
    terms = []
    while words:
        runs = (" ".join(words[:end]) for end in range(len(words), 0, -1))
        run = next((run for run in runs if vocabulary.named(run)), words[0])
        terms.append((run, vocabulary.named(run)))
        words = words[len(run.split()) :]
    return terms


def evidence_counts(database: Database) -> dict[str, dict[str, int]]:
    """For each concept, how many findings of each kind do more than mention it."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for concept, kind, count in database.execute(
        """SELECT concept, kind, count(*) FROM evidence JOIN findings ON id = finding
        WHERE weight >= 1 GROUP BY concept, kind"""
    ):
        counts[concept][kind] = count
    return dict(counts)
