"""The cells of delimited text, whichever separator it was saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from sensing import limits
from sensing.errors import SensingError
from sensing.headers import filled, names_one
from sensing.numerals import MISSING, is_number

_SEPARATORS = "\t;,"  # a tie goes to the earlier, as cells often hold the later
_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 20
_SAMPLE_LENGTH = 2_000_000
_PADDED_OR_GROUPED = re.compile(r" \t|\t |\d \d{3}\b")

csv.field_size_limit(limits.MEGABYTES * 10**6)  # a cell may hold a whole book


def delimited_rows(text: str, path: Path, expected: Collection[str]) -> Iterator[list[str]]:
    """`expected` names columns of which the header should have one."""
    limits.check(path, max(map(text.count, "\r\n")), limits.LINES, "lines")
    if text.startswith("```"):  # copied from a Markdown page
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if declared := re.match(r'"?sep=([^"\r\n ])"?[\r\n]', text):  # Excel's own hint
        text, separator = text[declared.end() :], declared[1]
    elif _is_spaced_numbers(text[:_SAMPLE_LENGTH]):
        if len(text) > 2 * limits.CELLS:  # counted before they are kept
            limits.check(path, sum(map(len, _spaced(text))), limits.CELLS, "cells")
        yield from _spaced(text)
        return
    else:
        separator = _find_separator(text[:_SAMPLE_LENGTH], expected)
    limits.check(path, text.count(separator), limits.CELLS, "cells")
    if '"' not in text:
        yield from _unquoted(text, separator)
    elif not (stray := _row_with_stray_quote(text, separator)):
        yield from _split(text, separator)
    elif separator == "\t":  # such files and plain lists are often written with no quoting at all
        yield from _unquoted(text, separator)
    else:
        raise SensingError(f"{path}: row {stray} has a stray quote")


def _lines(text: str) -> Iterator[str]:
    """Unlike StringIO, this does not take four bytes for each character."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _spaced(text: str) -> Iterator[list[str]]:
    return (line.split(maxsplit=limits.COLUMNS) for line in _lines(text))


def _unquoted(text: str, separator: str) -> Iterator[list[str]]:
    return (line.split(separator, limits.COLUMNS) for line in _lines(text))


def _split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _row_with_stray_quote(text: str, separator: str) -> int | None:
    sound = 0
    try:
        for _ in _split(text, separator, strict=True):
            sound += 1
    except csv.Error:
        return sound + 1
    return None


def _is_spaced_numbers(text: str) -> bool:
    lines = list(islice(filter(str.strip, _lines(text)), _SAMPLE_ROWS))
    spaced = sum(
        " " in line.strip()
        and not ("\t" in line and _PADDED_OR_GROUPED.search(line))
        and all(c in MISSING or is_number(c) for c in line.lower().split()[:_SAMPLE_CELLS])
        for line in lines
    )
    return spaced > 0 and 2 * spaced >= len(lines)


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = (list(map(str.strip, row)) for row in _split(text, separator))
    return list(islice(filter(any, rows), _SAMPLE_ROWS))


def _find_separator(text: str, expected: Collection[str]) -> str:
    """The separator that uncovers an expected header, else that gives most rows one width."""
    samples = {separator: _sample(text, separator) for separator in _SEPARATORS}

    def fit(separator: str) -> tuple[bool, float]:
        rows = [row for row in samples[separator] if filled(row) > 1]
        agreeing = max(Counter(map(len, rows)).values(), default=0)
        return any(names_one(row, expected) for row in rows), agreeing / len(samples[separator])

    if not all(samples.values()):
        return ","
    best = max(_SEPARATORS, key=fit)
    has_header, agreement = fit(best)
    if has_header:
        return best
    # A table of one column is not split at the commas in its sentences.
    is_list = any(names_one(row, expected) for row in samples["\t"])
    return "\t" if is_list else best if agreement else ","
