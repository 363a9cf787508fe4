"""A file of pairs with its pictures and models: what `musti predict` and `musti fit` work on."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from smellkg.analysis import Analyst
from smellkg.musti.analyses import Analyses
from smellkg.musti.examples import Example, examples
from smellkg.musti.pairs import read_pairs
from smellkg.musti.pictures import Boxes, Pictures
from smellkg.progress import progress
from smellkg.records import Problem
from smellkg.storage.files import content_digest


class Batch:
    """`boxes` is a COCO file to take in place of the pictures."""

    def __init__(
        self, pairs: Path, analyst: Analyst, images: Path | None = None, boxes: Path | None = None
    ) -> None:
        self.file, self._analyses = read_pairs(pairs), Analyses(analyst)
        wanted = [pair.image for pair in self.file.pairs]
        self._pictures = (
            Boxes(boxes, analyst.vocabulary, wanted) if boxes else Pictures(images, wanted)
        )

    def examples(self) -> Iterator[Example | Problem]:
        if isinstance(self._pictures, Boxes) and (unknown := self._pictures.unknown_classes):
            message = f"{self._pictures.path}: classes with no concept: {', '.join(unknown)}"
            yield Problem(message, failed=False)
        pairs = progress(self.file.pairs, "Finding pictures", "pair")
        yield from examples(pairs, self._pictures, self._analyses)

    def record(self) -> dict[str, object]:
        """The inputs, and the models that have been used so far."""
        boxes = self._pictures.path if isinstance(self._pictures, Boxes) else None
        return {
            "version": version("smellkg"),
            "pairs": file_record(self.file.path),
            "boxes": boxes and file_record(boxes),
            "vocabulary": self._analyses.analyst.vocabulary.version,
            "models": self._analyses.used,
        }


def file_record(path: Path) -> dict[str, str]:
    """Says exactly which file it was, without telling where it lies."""
    return {"name": path.name, "sha256": content_digest(path)}
