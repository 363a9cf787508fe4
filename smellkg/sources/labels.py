"""The many spellings of one column's header, or of one language's name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from smellkg.vocabulary import LANGUAGES

_LONGEST_LANGUAGE = 100  # characters


@lru_cache(maxsize=1024)  # every row of a table asks for the same labels
def plain_label(label: str) -> str:
    """`Source_URL`, `sourceUrl` and `dc:source-url` as `sourceurl`."""
    label = unicodedata.normalize("NFKD", label).casefold()
    return re.sub(r"^dc(terms)?[:._]|\(s\)|[\W_]", "", label)


def find_column(columns: Iterable[str], synonyms: Iterable[str]) -> str | None:
    """The column that is called by the earliest of the synonyms."""
    plain = {plain_label(column): column for column in columns}
    return next((plain[each] for each in map(plain_label, synonyms) if each in plain), None)


def spellings(synonyms: Iterable[str]) -> set[str]:
    """The synonyms as a header may spell them."""
    return {synonym.replace(" ", space) for synonym in synonyms for space in ("", " ", "_", "-")}


def language_code(typed: str) -> str | None:
    """The ISO 639-1 code for `de`, `de-AT`, `ger`, `deu`, `German` or `Deutsch`."""
    typed = typed[:_LONGEST_LANGUAGE].casefold()
    name = re.sub(r"^([a-z]{2,3})[-_][\w-]+$|\s*\(.*\)$", r"\1", typed)
    return name if name in LANGUAGES else _language_codes().get(plain_label(name))


@cache
def _language_codes() -> dict[str, str]:
    from babel.core import Locale, get_global

    aliases: dict[str, str] = dict(get_global("language_aliases"))
    codes = {alias: code for alias, code in aliases.items() if len(code) == 2}
    for language in LANGUAGES:
        for code, name in Locale(language).languages.items():
            if len(code) == 2:
                codes |= {plain_label(name): code, code: code}
    return codes | {"slovene": "sl", "slovensko": "sl", "flemish": "nl"}
