"""An owner's table of concepts as SKOS triples."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import NamedNode, Triple

from sensing.tables import read_table
from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, SKG, SKOS, text
from smellkg.sources.descriptions import NO_VALUE, tidy
from smellkg.sources.labels import find_column, language_code, spellings
from smellkg.vocabulary.concepts import LANGUAGES, Vocabulary
from smellkg.vocabulary.files import load_vocabulary

MAX_ROWS = 100_000

_HEADERS = spellings(["label", "name", *LANGUAGES, *map(str.lower, LANGUAGES.values())])
_BROADER_HEADERS = ["broader", "broader concept", "broader term", "parent"]
_NAME_WORDS = re.compile(r"(?:(?:pref|alt)[ _]?)?labels?|names?|synonyms?")

Names = dict[str, list[str]]  # by language, the preferred one first


def table_triples(path: Path, vocabulary: Vocabulary, base_url: str) -> Iterator[Triple]:
    rows = read_table(path, expected=_HEADERS)
    if not rows:
        return
    if len(rows) > MAX_ROWS:
        raise SmellKGError(f"{path}: has more than the limit of {MAX_ROWS:,} concepts")
    columns, broader = _name_columns(rows[0]), find_column(rows[0], _BROADER_HEADERS)
    names = [_names(row, columns) for row in rows]
    if not all(names):
        raise SmellKGError(
            f"{path}: concept number {names.index({}) + 1} has no name "
            f"in a column called label, {', '.join(LANGUAGES)}"
        )
    nodes = [_node(labels, base_url) for labels in names]
    in_table = {
        label.casefold(): node
        for labels, node in zip(names, nodes, strict=True)
        for in_one_language in labels.values()
        for label in in_one_language
    }
    for row, labels, node in zip(rows, names, nodes, strict=True):
        yield Triple(node, RDF.type, SKOS.Concept)
        yield from _labelled(node, labels)
        if (depiction := _plain(row.get("depiction", ""))).casefold() not in NO_VALUE:
            yield Triple(node, SKG.depiction, text(depiction, "en"))
        for name in _several(row[broader]) if broader else []:
            if name.casefold() in in_table:
                yield Triple(node, SKOS.broader, in_table[name.casefold()])
            elif parent := vocabulary.find(name):
                yield Triple(node, SKOS.broader, NamedNode(parent.iri))
            else:
                raise SmellKGError(f"{path}: the broader concept {name!r} is not known")


def _name_columns(headers: Iterable[str]) -> dict[str, str]:
    """The language of each of `label`, `de`, `Deutsch`, `label_de` and `synonyms (German)`."""
    columns: dict[str, str] = {}  # with synonyms last: a language's first name is its preferred one
    for header in sorted(headers, key=_lists_synonyms):
        usual = "en"
        if _lists_synonyms(header) and columns and usual not in columns.values():
            usual = next(iter(columns.values()))
        rest = _NAME_WORDS.sub("", header).strip(" _-:@()[]")
        if (language := language_code(rest) if rest else usual) in LANGUAGES:
            columns[header] = language
    return columns


def _lists_synonyms(header: str) -> bool:
    return bool(re.search("synonym|alt.?label", header))


def _names(row: dict[str, str], columns: dict[str, str]) -> Names:
    found: Names = defaultdict(list)
    for column, language in columns.items():
        found[language] += _several(row[column])
    return {code: [*dict.fromkeys(found[code])] for code in LANGUAGES if found[code]}


def _node(labels: Names, base_url: str) -> NamedNode:
    shipped, first = load_vocabulary(), next(iter(labels.values()))[0]
    known = shipped.class_named(first) if "en" in labels else shipped.find(first)
    slug = quote("-".join(first.lower().split()), safe="")
    return NamedNode(known.iri if known else f"{base_url}concept/{slug}")


def _labelled(node: NamedNode, labels: Names) -> Iterator[Triple]:
    shipped = load_vocabulary()
    known = shipped[node.value].preferred if node.value in shipped else {}
    for language, in_one_language in labels.items():
        for position, label in enumerate(in_one_language):
            if label != known.get(language):
                predicate = SKOS.altLabel if position or language in known else SKOS.prefLabel
                yield Triple(node, predicate, text(label, language))


def _several(cell: str) -> list[str]:
    names = map(_plain, re.split(r"[|;\n]", cell))
    return [name for name in names if name.casefold() not in NO_VALUE and re.search(r"\w", name)]


def _plain(cell: str) -> str:
    return tidy(unicodedata.normalize("NFC", cell))
