"""Turns an owner's table or SKOS file of concepts into triples that join the vocabulary."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import NamedNode, Triple

from sensing.tables import read_table
from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, SKG, SKOS, text
from smellkg.vocabulary.concepts import LANGUAGES, Vocabulary
from smellkg.vocabulary.files import load_vocabulary, read_skos

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_COLUMNS = {"label": "en", "name": "en"} | {
    name: code for code, english in LANGUAGES.items() for name in (code, english.lower())
}


def merged(earlier: list[Triple], new: list[Triple]) -> list[Triple]:
    """A concept that is given again is replaced, so that a mistake can be corrected."""
    replaced = {triple.subject for triple in new if triple.object == SKOS.Concept}
    return list(dict.fromkeys([*(t for t in earlier if t.subject not in replaced), *new]))


def read_own_concepts(path: Path, vocabulary: Vocabulary, base_url: str) -> list[Triple]:
    """New concepts of a table get IRIs under `base_url`; known ones gain its names."""
    if path.suffix.lower() in TABLES:
        triples = list(_from_table(path, vocabulary, base_url))
    else:
        triples = [quad.triple for quad in read_skos(path)]
    typed = {t.subject for t in triples if t.predicate == RDF.type and t.object == SKOS.Concept}
    if not typed:
        raise SmellKGError(f"{path}: has no concepts")
    # So that pictures are searched for a new concept with no more said.
    depicted = {t.subject for t in triples if t.predicate == SKG.depiction}
    shipped = {NamedNode(concept.iri) for concept in load_vocabulary()}
    wanting = typed - depicted - shipped
    for triple in list(triples):
        if triple.predicate == SKOS.prefLabel and triple.subject in wanting:
            if isinstance(triple.subject, NamedNode):
                triples.append(Triple(triple.subject, SKG.depiction, triple.object))
            wanting.remove(triple.subject)
    return triples


def _from_table(path: Path, vocabulary: Vocabulary, base_url: str) -> Iterator[Triple]:
    rows = read_table(path, expected=_COLUMNS)
    names = [_names(row) for row in rows]
    if not all(names):
        raise SmellKGError(
            f"{path}: every row needs a name in a column called label, {', '.join(LANGUAGES)}"
        )
    shipped, nodes = load_vocabulary(), []
    for labels in names:
        first = next(iter(labels.values()))[0]
        known = shipped.class_named(first) if "en" in labels else shipped.find(first)
        slug = quote("-".join(first.lower().split()), safe="")
        nodes.append(NamedNode(known.iri if known else f"{base_url}concept/{slug}"))
    in_table = {
        label.casefold(): node
        for labels, node in zip(names, nodes, strict=True)
        for spellings in labels.values()
        for label in spellings
    }
    for row, labels, node in zip(rows, names, nodes, strict=True):
        yield Triple(node, RDF.type, SKOS.Concept)
        known_labels = shipped[node.value].preferred if node.value in shipped else {}
        for language, spellings in labels.items():
            for position, label in enumerate(spellings):
                if label != known_labels.get(language):
                    synonym = position or language in known_labels
                    predicate = SKOS.altLabel if synonym else SKOS.prefLabel
                    yield Triple(node, predicate, text(label, language))
        if row.get("depiction"):
            yield Triple(node, SKG.depiction, text(row["depiction"], "en"))
        for name in _several(row.get("broader", "")):
            if name.casefold() in in_table:
                yield Triple(node, SKOS.broader, in_table[name.casefold()])
            elif parent := vocabulary.find(name):
                yield Triple(node, SKOS.broader, NamedNode(parent.iri))
            else:
                raise SmellKGError(f"{path}: the broader concept {name!r} is not known")


def _names(row: dict[str, str]) -> dict[str, list[str]]:
    found = {code: _several(row[column]) for column, code in _COLUMNS.items() if row.get(column)}
    return {code: labels for code, labels in found.items() if labels}


def _several(cell: str) -> list[str]:
    return [each.strip() for each in re.split(r"[|;]", cell) if each.strip()]
