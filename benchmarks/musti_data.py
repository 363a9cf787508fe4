"""The development pairs, for the other two MUSTI scripts."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sensing.tables import read_table
from smellkg import Analyst
from smellkg.musti.batch import Batch
from smellkg.musti.examples import Example
from smellkg.musti.pairs import Pair, read_pairs
from smellkg.records import Problem


@dataclass(frozen=True)
class Data:
    folder: Path

    @classmethod
    def from_arguments(cls, description: str | None) -> "Data":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder with pairs/ and pictures/")
        return cls(parser.parse_args().data)

    @property
    def pairs(self) -> list[Pair]:
        return read_pairs(self.folder / "pairs/dev.json").pairs

    @property
    def tuning_pictures(self) -> set[str]:
        """The recogniser and the matcher are calibrated on every second picture."""
        return {row["file"] for row in self._labels[::2]}

    @property
    def tuning_texts(self) -> set[str]:
        """The linker was tuned on every second sentence."""
        lines = (self.folder / "pairs/mentions.jsonl").read_bytes().splitlines()
        return {json.loads(line)["text"] for line in lines[::2]}

    def examples(self, *, labelled_objects: bool = False) -> list[Example]:
        """With the pictures, or with what labels.csv says that they show."""
        with TemporaryDirectory() as scratch:
            boxes = self._write_boxes(Path(scratch, "boxes.json")) if labelled_objects else None
            images = self.folder / "pictures/paintings/labelled"
            found = list(Batch(self.folder / "pairs/dev.json", Analyst(), images, boxes).examples())
        if problems := [each.message for each in found if isinstance(each, Problem)]:
            raise SystemExit("\n".join(problems))
        return [each for each in found if isinstance(each, Example)]

    @property
    def _labels(self) -> list[dict[str, str]]:
        return read_table(self.folder / "pictures/paintings/labels.csv")

    def _write_boxes(self, path: Path) -> Path:
        shown = {row["file"]: list(filter(None, row["present"].split("|"))) for row in self._labels}
        coco = {
            "images": [{"id": file, "file_name": file, "width": 1, "height": 1} for file in shown],
            "categories": [{"id": name, "name": name} for name in set().union(*shown.values())],
            "annotations": [
                {"image_id": file, "category_id": name, "bbox": [0, 0, 1, 1]}
                for file, names in shown.items()
                for name in names
            ],
        }
        path.write_text(json.dumps(coco), "utf-8")
        return path
