"""Labelled values, from a table's row or a file's own metadata, turned into a Description."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import cache, lru_cache
from typing import Any

from smellkg.records import Description

# The labels that fill each field, best first, in the spelling of `plain_label`.
_LABELS = {
    "title": "title, titel, titre, titolo, naslov, object title, work title",
    "author": "author, artist, creator, authors, artist name, artist display name, maker, painter, "
    "photographer, writer, autor, verfasser, kunstler, auteur, artiste, autore, artista, "
    "kunstenaar, vervaardiger, avtor",
    "date": "date, year, object date, date created, publication date, publication year, dated, "
    "created, issued, datum, jahr, datierung, annee, data, anno, jaar, datering, leto",
    "place": "place, place of publication, publication place, city, ort, lieu, luogo, plaats, kraj",
    "language": "language, lang, language code, sprache, langue, lingua, taal, jezik",
    "source_url": "source url, url, link, permalink, object url, uri, source",
    "rights": "rights, licence, license, copyright, rechte, lizenz, droits, diritti, licenza, "
    "rechten, licentie, pravice",
    "catalogue_id": "catalogue id, catalog id, id, identifier, object id, object number, "
    "accession number, inventory number, inventarnummer, objectnummer",
}
LABELS = {name: labels.split(", ") for name, labels in _LABELS.items()}
_NO_VALUE = frozenset({"", "-", "?", "nan", "n/a", "#n/a", "null"})
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f]")
_MADE_UP_TITLE = re.compile(
    r"(?i)^\W*(untitled|unknown|(word )?do[ck]ument)[\W\d]*$|^microsoft word"
    r"|\.(docx?|odt|rtf|pdf|dvi|tex|indd|qxd|tiff?|txt)$"
)
_MADE_UP_AUTHOR = re.compile(
    r"(?i)^\W*(unknown|anonymous|admin(istrator)?|owner|author|python-docx|(.* )?user)\W*$"
)
_MAX_PROPERTY = 1000  # characters
_LANGUAGES = ("en", "de", "fr", "it", "nl", "sl")


def describe(values: Mapping[str, str]) -> Description:
    """Each field from the best of its labels that has a usable value. The rest become facets."""
    tidied = {label: tidy(value) for label, value in values.items()}
    facets = {label: value for label, value in tidied.items() if value.casefold() not in _NO_VALUE}
    plain = {plain_label(label): label for label in facets}
    found: dict[str, Any] = {}
    for name, synonyms in LABELS.items():
        for label in (plain[synonym] for synonym in synonyms if synonym in plain):
            if value := _usable(name, facets[label]):
                found[name] = value
                del facets[label]
                break
    return Description(**found, facets=facets)


def describe_fields(**values: str | None) -> Description:
    """A description from values whose fields are known. Unusable values are left out."""
    return replace(describe({name: value or "" for name, value in values.items()}), facets={})


def describe_properties(title: str | None, author: str | None) -> Description:
    """A PDF's or Word file's title and author, unless a program made them up."""
    title, author = (title or "")[:_MAX_PROPERTY], (author or "")[:_MAX_PROPERTY]
    return describe_fields(
        title=None if _MADE_UP_TITLE.search(title) else title,
        author=None if _MADE_UP_AUTHOR.search(author) else author,
    )


def without_id(description: Description) -> Description:
    """The description with its id as a facet, for an id that several items share."""
    if description.catalogue_id is None:
        return description
    facets = {"identifier": description.catalogue_id} | description.facets
    return replace(description, catalogue_id=None, facets=facets)


def filled(description: Description, fallback: Description) -> Description:
    """The description, with its gaps filled from the fallback."""
    values: dict[str, Any] = {
        field.name: getattr(description, field.name) or getattr(fallback, field.name)
        for field in fields(Description)
    }
    values["facets"] = fallback.facets | description.facets
    return Description(**values)


@lru_cache(maxsize=1024)  # every row of a table asks for the same labels
def plain_label(label: str) -> str:
    """`Source_URL`, `sourceUrl` and `dc:source-url` as `source url`."""
    label = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", label)).casefold()
    label = re.sub(r"[\u0300-\u036f]|^dc(terms)?[:._]|\(s\)", "", label)
    return " ".join(re.findall(r"[^\W_]+", label))


def find_column(columns: Iterable[str], synonyms: Iterable[str]) -> str | None:
    """The column that is called by the earliest of the synonyms."""
    plain = {plain_label(column): column for column in columns}
    return next((plain[synonym] for synonym in synonyms if synonym in plain), None)


def spellings(synonyms: Iterable[str]) -> set[str]:
    """The synonyms as a header may spell them."""
    return {synonym.replace(" ", space) for synonym in synonyms for space in " _-"}


def tidy(value: str) -> str:
    """On one line, with no control characters, and with 1625.0 as a spreadsheet shows it."""
    value = " ".join(_CONTROLS.sub(" ", value).split())
    return re.sub(r"^(\d+)\.0$", r"\1", value)


def is_web_address(text: str) -> bool:
    return re.match(r"https?://[^\s/]", text, re.IGNORECASE) is not None


def _usable(name: str, value: str) -> str | None:
    if name == "language":
        return _language_code(value[:_MAX_PROPERTY])
    return None if name == "source_url" and not is_web_address(value) else value


def _language_code(typed: str) -> str | None:
    """The ISO 639-1 code for `de`, `de-AT`, `ger`, `deu`, `German` or `Deutsch`."""
    name = re.sub(r"^([a-z]{2,3})[-_][\w-]+$|\s*\(.*\)$", r"\1", typed.casefold())
    return name if name in _LANGUAGES else _language_codes().get(plain_label(name))


@cache
def _language_codes() -> dict[str, str]:
    from babel.core import Locale, get_global

    aliases: dict[str, str] = dict(get_global("language_aliases"))
    codes = {alias: code for alias, code in aliases.items() if len(code) == 2}
    for language in _LANGUAGES:
        for code, name in Locale(language).languages.items():
            if len(code) == 2:
                codes |= {plain_label(name): code, code: code}
    return codes | {"slovene": "sl", "slovensko": "sl", "flemish": "nl"}
