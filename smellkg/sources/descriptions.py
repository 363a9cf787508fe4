"""Labelled values, from a table's row or a file's own metadata, turned into a Description."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any

from smellkg.records import Description
from smellkg.sources.labels import language_code, plain_label

# The labels that fill each field, best first.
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
NO_VALUE = frozenset({"", "-", "?", "nan", "n/a", "#n/a", "null"})
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f]")
_MADE_UP_TITLE = re.compile(
    r"(?i)^\W*(untitled|unknown|(word )?do[ck]ument)[\W\d]*$|^microsoft word"
    r"|\.(docx?|odt|rtf|pdf|dvi|tex|indd|qxd|tiff?|txt)$"
)
_MADE_UP_AUTHOR = re.compile(
    r"(?i)^\W*(unknown|anonymous|admin(istrator)?|owner|author|python-docx|(.* )?user)\W*$"
)
_MAX_PROPERTY = 1000  # characters


def describe(values: Mapping[str, str]) -> Description:
    """Each field from the best of its labels that has a usable value. The rest become facets."""
    tidied = {label: tidy(value) for label, value in values.items()}
    facets = {label: value for label, value in tidied.items() if value.casefold() not in NO_VALUE}
    plain = {plain_label(label): label for label in facets}
    found: dict[str, Any] = {}
    for name, synonyms in _plain_labels().items():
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


def tidy(value: str) -> str:
    """On one line, with no control characters, and with 1625.0 as a spreadsheet shows it."""
    value = " ".join(_CONTROLS.sub(" ", value).split())
    return re.sub(r"^(\d+)\.0$", r"\1", value)


def is_web_address(text: str) -> bool:
    return re.match(r"https?://[^\s/]", text, re.IGNORECASE) is not None


@cache
def _plain_labels() -> dict[str, list[str]]:
    return {name: [*map(plain_label, labels)] for name, labels in LABELS.items()}


def _usable(name: str, value: str) -> str | None:
    if name == "language":
        # Catalogues write "NA" for none, which is also the code of Nauruan.
        return None if plain_label(value) == "na" else language_code(value)
    return None if name == "source_url" and not is_web_address(value) else value
