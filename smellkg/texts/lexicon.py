"""The word lists of lexicon.toml."""

import fnmatch
import re
import tomllib
from functools import cache
from pathlib import Path

from detectors.text.words import Word, fold


def is_listed(word: Word, name: str, language: str) -> bool:
    return bool(_pattern(name, language).match(fold(word.form)))


@cache
def _pattern(name: str, language: str) -> re.Pattern[str]:
    entries = _lists()[language][name].split()
    return re.compile("|".join(map(fnmatch.translate, entries)) or "(?!)")


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
