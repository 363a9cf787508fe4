"""Dates as catalogues give them, turned into years for the timeline."""

import re
import unicodedata
from collections.abc import Iterator

Years = tuple[int, int]

_LAST_YEAR = 2100  # a larger number is an inventory number
_MAX_LENGTH = 300
_ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}

# Stems of the ordinals from 11 to 20, in en, de, fr, it, nl and sl, without their accents.
_ORDINALS = {
    11: "eleventh|elfte|onzieme|undicesim|elfde|enajst",
    12: "twelfth|zwolfte|douzieme|dodicesim|twaalfde|dvanajst",
    13: "thirteenth|dreizehnte|treizieme|tredicesim|dertiende|trinajst",
    14: "fourteenth|vierzehnte|quatorzieme|quattordicesim|veertiende|stirinajst",
    15: "fifteenth|funfzehnte|quinzieme|quindicesim|vijftiende|petnajst",
    16: "sixteenth|sechzehnte|seizieme|sedicesim|zestiende|sestnajst",
    17: "seventeenth|siebzehnte|dix.septieme|diciassettesim|zeventiende|sedemnajst",
    18: "eighteenth|achtzehnte|dix.huitieme|diciottesim|achttiende|osemnajst",
    19: "nineteenth|neunzehnte|dix.neuvieme|diciannovesim|negentiende|devetnajst",
    20: "twentieth|zwanzigste|vingtieme|ventesim|twintigste|dvajset",
}
_ITALIAN_HUNDREDS = ["due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove"]

_CENTURY = (
    r"(?:centur(?:y|ies)|cent|jahrhunderts?|jhd?t?s?|siecles?|secol[oi]|secc?|eeuw|stol\w*)\b"
)
_ORDINAL = r"(?:\d\d?|[ivx]{1,5})(?:st|nd|rd|th|eme|er|e|de|ste|o|°|\.)?"
_OR = r" ?(?:[-/]|to|or|and|bis|oder|und|ou|et|e|o|tot|of|en|do|ali|in) ?(?:[a-z]+ )?"
_ORDINALS_JOINED = rf"\b{_ORDINAL}(?:{_OR}{_ORDINAL})?"
_CENTURIES = re.compile(
    rf"{_ORDINALS_JOINED}[ -]?(?:{_CENTURY}|(?<!\. )(?:c|(?<!\d)s)\b(?!\.? ?\d)|(?<=\. )st\b)"
    rf"|\b(?:secol[oi]|secc?\.?|saec\.?|s\.) ?{_ORDINALS_JOINED}\b"
    r"|\bc\d\d(?:th)?$|^[ivx]{2,5}(?:e|eme)$"
)
_BEFORE_CHRIST = re.compile(
    r"(?<![a-z])(?:b\.? ?c\b(?:\.? ?e\b)?|bce\b|v\. ?chr|av(?:ant|\.) ?j|a\. ?c\b|pr\. ?(?:n|kr))"
)
_AFTER_CHRIST = re.compile(r"(?<![a-z])(?:a\.? ?d|c\.? ?e|n\. ?chr|apr?\. ?j|d\. ?c)\b")
_YEAR = re.compile(
    r"""(?<!\d)(?:
      (?P<hundreds>[12]\d)(?:xx|uu|--|\?\?|\.\.|__|00'?s\b)
    | (?P<tens>[12]\d\d)(?:[xu_](?![a-z])|[-?](?![\d\ ])|0(?:'?s|er|-?ih)\b)
    | (?:annees|anni|jaren)\ (?P<decade>[12]\d\d)0\b
    | (?P<year>\d{3,4})(?:[-/.]\d\d?[-/.]\d\d?|\ ?[-/]\ ?(?P<end>\d\d?)(?!\.?\ ?\d)(?P<s>s\b)?)?
    )(?!\d)""",
    re.VERBOSE,
)


def years(typed: str) -> Years | None:
    """The first and last year that a date may mean, or None if it names no year.

    The 18th century is 1700 to 1799, and years before Christ are negative. Words such as "circa",
    "late" and "after" change nothing. A remark in brackets counts only if nothing else does.
    """
    text = _plain(typed[:_MAX_LENGTH])
    for part in (re.sub(r"\(.*?\)", " ", text), text):
        if found := [year for span in _spans(part) for year in span]:
            return min(found), max(found)
    return None


def _plain(typed: str) -> str:
    """Lower case with no accents, times of day or editor's brackets, and numbers as digits."""
    text = unicodedata.normalize("NFKD", typed.casefold())
    text = re.sub(r"[\u0300-\u036f\[\]]", "", text).replace("’", "'")
    text = " ".join(re.sub("[\u2010-\u2015\u2212]", "-", text).split())
    text = re.sub(r"[t ]\d\d?:\d\d[\d:.+-]*", " ", text)
    text = re.sub(r"^([12]\d{3})[01]\d[0-3]\d\b", r"\1", text)
    for number, stems in _ORDINALS.items():
        text = re.sub(rf"\b(?:{stems})\w*", f"{number}th", text)
    for hundreds, word in enumerate(_ITALIAN_HUNDREDS, 12):
        text = re.sub(rf"\b{word}cento\b|'{hundreds - 10}00\b", f"{hundreds}xx", text)
    return re.sub(
        r"\bm[. ]*[dc][dclxvi. ]*\b", lambda numeral: f"{_from_roman(numeral[0])} ", text
    ).strip()


def _spans(text: str) -> Iterator[Years]:
    if era := _BEFORE_CHRIST.search(text):
        for first, last in _common_era_spans(text[: era.start()], short_years=True):
            yield -last, -first
        text = text[era.end() :]
    yield from _common_era_spans(text, short_years=bool(_AFTER_CHRIST.search(text)))


def _common_era_spans(text: str, short_years: bool) -> Iterator[Years]:
    for phrase in _CENTURIES.findall(text):
        for numeral in re.findall(r"\d+|\b[ivx]+(?=(?:e|eme|er|o)?\b)", phrase):
            century = int(numeral) if numeral.isdigit() else _from_roman(numeral)
            if 0 < century <= _LAST_YEAR // 100:
                yield century * 100 - 100, century * 100 - 1
    text = _CENTURIES.sub(" ", text)
    if short_years and not re.search(r"\d{4}", text):
        yield from ((int(year), int(year)) for year in re.findall(r"\d+", text))
        return
    for match in _YEAR.finditer(text):
        first, last = _span(match)
        if 0 < first <= _LAST_YEAR or short_years:
            yield first, last


def _span(match: re.Match[str]) -> Years:
    if hundreds := match["hundreds"]:
        return int(hundreds + "00"), int(hundreds + "99")
    if tens := match["tens"] or match["decade"]:
        return int(tens + "0"), int(tens + "9")
    first, end = int(match["year"]), match["end"]
    if not end:
        return first, first
    last = int(match["year"][: -len(end)] + end) + (9 if match["s"] else 0)
    if last >= first:
        return first, last
    is_month = 1 <= int(end) <= 12  # 1889-06
    return first, first if is_month else last + 10 ** len(end)


def _from_roman(numeral: str) -> int:
    digits = [_ROMAN_DIGITS[letter] for letter in numeral if letter in _ROMAN_DIGITS]
    following = [*digits[1:], 0]
    return sum(-a if a < b else a for a, b in zip(digits, following, strict=True))
