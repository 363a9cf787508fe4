"""Sentences with their frames, as people annotated them: one JSON object a line."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from detectors.errors import DetectorError
from detectors.text.roles import ROLES
from detectors.text.words import Span, Word

MAX_MEGABYTES = 200


@dataclass(frozen=True)
class Annotated:
    text: str
    frames: list[dict[str, list[Span]]]
    lang: str | None = None

    def __post_init__(self) -> None:
        for frame in self.frames:
            for role, spans in frame.items():
                if role not in ROLES:
                    raise ValueError(f"{role} is not one of the roles {', '.join(ROLES)}")
                if not all(0 <= start < end <= len(self.text) for start, end in spans):
                    raise ValueError(f"a span of {role} lies outside the text")

    def spans(self, role: str) -> set[Span]:
        return {span for frame in self.frames for span in frame.get(role, [])}


def read_annotations(path: Path) -> list[Annotated]:
    """A bad line refuses the file, since training without it would give another model unasked."""
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise DetectorError(f"{path}: is larger than the limit of {MAX_MEGABYTES} MB; split it")
    annotated = []
    decoder = msgspec.json.Decoder(Annotated, strict=False)  # an offset may be 4.0 or "4"
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            if line.strip():
                annotated.append(decoder.decode(line.decode("utf-8-sig")))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise DetectorError(f"{path}, line {number}: {error}") from error
    if not any(sentence.frames for sentence in annotated):
        raise DetectorError(f"{path}: no sentence has a frame")
    return annotated


def covered(sentence: list[Word], span: Span) -> list[int]:
    """The indexes of the words that a span touches."""
    return [i for i, word in enumerate(sentence) if word.start < span[1] and span[0] < word.end]
