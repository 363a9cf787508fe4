"""Corrections as the files that `train tagger` and `train detector` take."""

import json
import shutil
from pathlib import Path, PurePath
from typing import NamedTuple

from smellkg.errors import SmellKGError
from smellkg.json_output import Json, passages_json
from smellkg.records import Item, Passage, Picture
from smellkg.storage.database import Database
from smellkg.storage.files import Files
from smellkg.vocabulary import Vocabulary


class Written(NamedTuple):
    passages: int
    pictures: int


def write_training_data(
    database: Database, files: Files, vocabulary: Vocabulary, folder: Path
) -> Written:
    """Each corrected passage and picture, whole: with the parts that nobody has reviewed too."""
    if folder.exists() and any(folder.iterdir()):
        raise SmellKGError(f"{folder} is not empty; give the training data a folder of its own")
    with database.transaction():
        ids = database.column("SELECT id FROM findings WHERE uncorrected IS NOT NULL")
        found = [database.finding(each) for each in ids]
    passages = [(item, each) for item, each in found if isinstance(each, Passage)]
    pictures = [(item, each) for item, each in found if isinstance(each, Picture)]

    (folder / "images").mkdir(parents=True)
    lines = [
        {"doc": item.id, "lang": passage.language, "text": passage.text}
        | passages_json([passage], vocabulary, origin=passage.start)
        for item, passage in passages
    ]
    (folder / "frames.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    (folder / "boxes.json").write_text(json.dumps(_coco(pictures, vocabulary)))
    for item, _ in pictures:
        shutil.copyfile(files.original(item.file or ""), folder / "images" / _file_name(item))
    return Written(len(passages), len(pictures))


def _coco(pictures: list[tuple[Item, Picture]], vocabulary: Vocabulary) -> Json:
    boxes = [
        (number, sighting)
        for number, (_, picture) in enumerate(pictures, start=1)
        for sighting in picture.sightings
        if sighting.box
    ]
    classes = {iri: n for n, iri in enumerate(sorted({s.concept for _, s in boxes}), start=1)}
    return {
        "images": [
            {"id": n, "file_name": _file_name(item), "width": each.width, "height": each.height}
            for n, (item, each) in enumerate(pictures, start=1)
        ],
        "categories": [{"id": n, "name": vocabulary[iri].label} for iri, n in classes.items()],
        "annotations": [
            {"id": n, "image_id": image, "category_id": classes[each.concept]}
            | {"bbox": each.box, "score": each.score, "review": each.review}
            for n, (image, each) in enumerate(boxes, start=1)
        ],
    }


def _file_name(item: Item) -> str:
    return item.id + PurePath(item.name).suffix.lower()
