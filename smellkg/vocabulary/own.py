"""Turns an owner's table or SKOS file of concepts into triples that join the vocabulary."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, SKG, SKOS
from smellkg.imports.statements import read_triples
from smellkg.sources.rdf import syntax_by_name
from smellkg.sources.source import TABLE_SUFFIXES, Source, naming
from smellkg.storage.files import content_digest
from smellkg.vocabulary.concepts import Vocabulary
from smellkg.vocabulary.files import load_vocabulary
from smellkg.vocabulary.own_table import table_triples

MAX_MEGABYTES = 100
MAX_TRIPLES = 1_000_000
MAX_ANCESTORS = 100  # of one concept


def merged(earlier: list[Triple], new: list[Triple]) -> list[Triple]:
    """A concept that is given again is replaced, so that a mistake can be corrected."""
    replaced = {triple.subject for triple in new if triple.object == SKOS.Concept}
    return list(dict.fromkeys([*(t for t in earlier if t.subject not in replaced), *new]))


def read_own_concepts(path: Path, vocabulary: Vocabulary, base_url: str) -> list[Triple]:
    """New concepts of a table get IRIs under `base_url`; known ones gain its names."""
    triples = list(islice(_read(path, vocabulary, base_url), MAX_TRIPLES + 1))
    typed = {t.subject for t in triples if t.predicate == RDF.type and t.object == SKOS.Concept}
    with naming(path):
        if len(triples) > MAX_TRIPLES:
            raise SmellKGError(f"has more than the limit of {MAX_TRIPLES:,} names and links")
        if not typed:
            raise SmellKGError("has no concepts")
        _check_hierarchy(triples, vocabulary)
    # So that pictures are searched for a new concept with no more said.
    depicted = {t.subject for t in triples if t.predicate == SKG.depiction}
    shipped = {NamedNode(concept.iri) for concept in load_vocabulary()}
    wanting = typed - depicted - shipped
    for triple in list(triples):
        if triple.predicate == SKOS.prefLabel and triple.subject in wanting:
            triples.append(Triple(triple.subject, SKG.depiction, triple.object))
            wanting.remove(triple.subject)
    return triples


def _read(path: Path, vocabulary: Vocabulary, base_url: str) -> Iterator[Triple]:
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise SmellKGError(f"{path}: is larger than the limit of {MAX_MEGABYTES} MB")
    if path.suffix.lower() in {*TABLE_SUFFIXES, ".txt"}:
        return table_triples(path, vocabulary, base_url)
    if syntax_by_name(path) is None:
        raise SmellKGError(f"{path}: concepts come as a table, or as SKOS in Turtle or RDF/XML")
    return read_triples(Source("rdf", path, str(path), path.name), content_digest(path), base_url)


def _check_hierarchy(triples: list[Triple], vocabulary: Vocabulary) -> None:
    """Every search and page lists ancestors, so a long chain would stall the whole collection."""
    parents = defaultdict(set, {concept.iri: set(concept.broader) for concept in vocabulary})
    for triple in filter(lambda each: each.predicate == SKOS.broader, triples):
        if isinstance(triple.subject, NamedNode) and isinstance(triple.object, NamedNode):
            parents[triple.subject.value].add(triple.object.value)
    for iri in list(parents):
        ancestors, nearest = set[str](), parents[iri]
        while nearest:
            ancestors |= nearest
            if len(ancestors) > MAX_ANCESTORS:
                raise SmellKGError(f"{iri} has more than {MAX_ANCESTORS} broader concepts")
            nearest = {parent for each in nearest for parent in parents[each]} - ancestors
