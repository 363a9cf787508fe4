"""MUSTI's JSON files: pairs of a text and a picture, with or without their labels."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from detectors.text.words import in_modern_type
from sensing.tables import read_text
from smellkg.errors import SmellKGError
from smellkg.sources.descriptions import describe_fields
from smellkg.sources.source import naming, printable
from smellkg.storage.files import written_whole

FORMAT = 1
MAX_MEGABYTES = 200
MAX_PAIRS = 200_000
MAX_LANGUAGES = 100  # each is scored by itself
RUN = "smellkg"  # the key of all that we add to a file, so that its pairs stay as MUSTI has them
VERDICTS = {"YES": True, "NO": False}


@dataclass(frozen=True)
class Answer:
    """Subtask 1's verdict and subtask 2's words: a label, or a matcher's prediction."""

    match: bool
    words: tuple[str, ...] = ()
    probability: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class Pair:
    id: str
    image: str  # a URL or a file's name
    language: str | None
    title: str | None
    text: str | None
    answer: Answer | None


@dataclass(frozen=True)
class PairsFile:
    path: Path
    pairs: list[Pair]
    document: dict[str, Any]  # untouched

    def answers(self) -> dict[str, Answer]:
        """Every pair's labels, by id. It is an error for one to have none."""
        if blank := [pair.id for pair in self.pairs if pair.answer is None]:
            raise SmellKGError(f"{self.path}: subtask1_label is not YES or NO in {listed(blank)}")
        return {pair.id: pair.answer for pair in self.pairs if pair.answer}


class _Detail(msgspec.Struct):
    probability: float | None = None
    reason: str = ""


class _Run(msgspec.Struct):
    answers: dict[str, _Detail] = {}


def read_pairs(path: Path) -> PairsFile:
    with naming(path):
        document = _document(path)
        return PairsFile(path, _pairs(document), document)


def write_answers(
    file: PairsFile, answers: Mapping[str, Answer], run: Mapping[str, object], path: Path
) -> None:
    """The file with these labels in place of any that it had. A pair with no answer gets null."""
    rows = []
    for pair, row in zip(file.pairs, file.document["pairs"], strict=True):
        answer = answers.get(pair.id)
        verdict = answer and ("YES" if answer.match else "NO")
        words = answer.words if answer else ()
        rows.append(row | {"subtask1_label": verdict, "subtask2_labels": words})
    details = {id: {"probability": a.probability, "reason": a.reason} for id, a in answers.items()}
    document = file.document | {"pairs": rows, RUN: {"format": FORMAT, **run, "answers": details}}
    with written_whole(path) as output:
        text = json.dumps(document, ensure_ascii=False, indent=1) + "\n"
        output.write(text.encode(errors="backslashreplace"))


def comparable(words: Collection[str]) -> set[str]:
    """Subtask 2 labels without their stray spaces, letter case and old type."""
    return {in_modern_type(each).casefold() for each in words} - {""}


def listed(ids: Collection[str]) -> str:
    first = ", ".join(list(ids)[:5])
    if len(ids) == 1:
        return f"pair {first}"
    return f"{len(ids)} pairs: {first}{'...' if len(ids) > 5 else ''}"


def _document(path: Path) -> Any:
    text = read_text(path, MAX_MEGABYTES)
    try:
        return json.loads(text)  # unlike stricter parsers, it takes pandas' NaN
    except (ValueError, RecursionError) as error:
        raise SmellKGError(f"not JSON: {error}") from error


def _pairs(document: Any) -> list[Pair]:
    rows = document.get("pairs") if isinstance(document, dict) else None
    if not isinstance(rows, list) or not rows:
        raise SmellKGError('has no pairs; MUSTI\'s format is {"pairs": [{"id": ...}]}')
    if len(rows) > MAX_PAIRS:
        raise SmellKGError(f"has more than the limit of {MAX_PAIRS:,} pairs; split it")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or not isinstance(row.get("id"), str | int):
            raise SmellKGError(f"pair number {number} has no id")
    try:
        details = msgspec.convert(document.get(RUN, {}), _Run).answers
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SmellKGError(f"its record of the run is damaged: {error}") from error
    pairs = [_pair(row, details) for row in rows]
    if repeated := [id for id, count in Counter(p.id for p in pairs).items() if count > 1]:
        raise SmellKGError(f"an id is used twice, by {listed(repeated)}")
    if len({pair.language for pair in pairs}) > MAX_LANGUAGES:
        raise SmellKGError(f"its pairs name more than the limit of {MAX_LANGUAGES} languages")
    return pairs


def _pair(row: dict[str, Any], details: dict[str, _Detail]) -> Pair:
    def field(name: str) -> str | None:
        value = row.get(name)
        return printable(value) if isinstance(value, str) else None

    id, answer = printable(str(row["id"]).strip()), None
    verdict = VERDICTS.get((field("subtask1_label") or "").strip().upper())
    if verdict is not None:
        detail = details.get(id, _Detail())
        words = _words(row.get("subtask2_labels"))
        answer = Answer(verdict, words, detail.probability, detail.reason)
    typed = (field("language") or "").strip()
    language = describe_fields(language=typed).language or typed or None
    title = None if field("title") == "nan" else field("title")
    return Pair(id, (field("image") or "").strip(), language, title, field("text"), answer)


def _words(labels: object) -> tuple[str, ...]:
    if isinstance(labels, str):  # typed, or a list that has been through a CSV file
        labels = [word.strip(" []'\"") for word in re.split("[,;]", labels)]
    words = labels if isinstance(labels, list) else []
    return tuple(printable(each) for each in words if isinstance(each, str) and each)
