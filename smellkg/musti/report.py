"""A run's errors as one HTML file, each with its picture, its text and the matcher's reason."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from detectors.pictures.opening import open_picture, reduced
from detectors.text.words import in_modern_type
from smellkg.errors import USER_ERRORS, one_line
from smellkg.musti.pairs import Answer, Pair, comparable
from smellkg.musti.pictures import Pictures
from smellkg.musti.scoring import Answers, Scores, table
from smellkg.storage.files import written_whole

MAX_ERRORS = 200  # of each kind
THUMBNAIL = 400

MISSED, FALSE, WORDS = KINDS = "Missed matches", "False matches", "Right verdict, other words"


@dataclass(frozen=True)
class _Error:
    pair: Pair
    gold: Answer
    answer: Answer

    @property
    def kind(self) -> str | None:
        if self.gold.match != self.answer.match:
            return MISSED if self.gold.match else FALSE
        return WORDS if comparable(self.gold.words) != comparable(self.answer.words) else None

    @property
    def sureness(self) -> float:
        return 0 if self.answer.probability is None else abs(self.answer.probability - 0.5)

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """The text in pieces, each marked as "expected", "given", both or neither."""
        text = in_modern_type(self.pair.text or "")
        marks = {"expected": comparable(self.gold.words), "given": comparable(self.answer.words)}
        words = {in_modern_type(each) for each in (*self.gold.words, *self.answer.words)} - {""}
        either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        pieces = re.split(rf"(?i)\b({either})\b", text) if words else [text]
        return [
            (piece, " ".join(mark for mark in marks if piece.casefold() in marks[mark]))
            for piece in pieces
        ]


def write_report(
    name: str,
    gold: Sequence[Pair],
    answers: Answers,
    scores: Scores,
    images: Path | None,
    path: Path,
) -> None:
    pictures = Pictures(images, [pair.image for pair in gold])

    @cache
    def thumbnail(image: str) -> dict[str, str]:
        try:
            source = pictures.find(image)
            opened = open_picture(source.path, source.location).image
        except USER_ERRORS as error:
            return {"problem": one_line(error)}
        reduced(opened, THUMBNAIL).save(jpeg := io.BytesIO(), "JPEG")
        return {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"}

    errors = [_Error(pair, pair.answer, answers[pair.id]) for pair in gold if pair.answer]
    errors.sort(key=lambda error: -error.sureness)
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        Path(__file__).with_suffix(".html").read_text("utf-8")
    )
    page = template.render(
        name=name,
        table=table(scores),
        errors={kind: [error for error in errors if error.kind == kind] for kind in KINDS},
        limit=MAX_ERRORS,
        thumbnail=thumbnail,
    )
    with written_whole(path) as file:
        file.write(page.encode(errors="replace"))
