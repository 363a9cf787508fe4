"""How well concepts and boxes are found, on pictures that nothing was trained or tuned on.

Usage: python -m benchmarks.picture_accuracy DATA [paintings] [fruit] [art]
"""

import contextlib
import io
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from tqdm import tqdm

from benchmarks.paintings import held_out, scores
from detectors import hub
from detectors.pictures.annotations import AnnotatedPicture, read_boxes
from detectors.pictures.boxes import Box, Detection
from detectors.pictures.opening import open_picture
from smellkg import Analyst

DETR = "facebook/detr-resnet-50"

analyst = Analyst()
vocabulary = analyst.vocabulary
Detect = Callable[[Path], list[Detection]]


def ours(path: Path) -> list[Detection]:
    picture = analyst.detect(path, min_score=0)
    size = picture.width, picture.height
    return [
        Detection(each.concept, each.score, each.box and Box.from_pixels(each.box, *size))
        for each in picture.sightings
    ]


def yolo_alone(path: Path) -> list[Detection]:
    return analyst.viewer.yolo.detect(open_picture(path).image)


def load_detr() -> tuple[Detect, list[str]]:
    from transformers import pipeline

    detector = pipeline("object-detection", str(hub.locate(DETR)))

    def detect(path: Path) -> list[Detection]:
        image = open_picture(path).image
        return [
            Detection(
                each["label"],
                each["score"],
                Box(*np.divide([*each["box"].values()], image.size * 2)),
            )
            for each in detector(image, threshold=0.01)
        ]

    return detect, list(detector.model.config.id2label.values())


def concept(name: str) -> str | None:
    found = vocabulary.find(name) if name in vocabulary else vocabulary.class_named(name)
    return found and found.iri


def ap50(pictures: list[AnnotatedPicture], detect: Detect, classes: set[str]) -> float:
    """COCO's measure. A box of a narrower kind counts for its class: a rose is a flower."""
    numbers = {iri: number for number, iri in enumerate(sorted(classes))}

    def as_coco(image: int, detections: list[Detection]) -> list[dict]:
        return [
            {"image_id": image, "category_id": numbers[kind], "score": each.score, "iscrowd": 0}
            | {"bbox": (box := list(each.box.in_pixels(4000, 4000))), "area": box[2] * box[3]}
            for each in detections
            if each.box and (iri := concept(each.label))
            for kind in classes & {iri, *vocabulary.ancestors(iri)}
        ]

    gold = [box for image, p in enumerate(pictures) for box in as_coco(image, p.objects)]
    found = [
        box for image, p in enumerate(tqdm(pictures)) for box in as_coco(image, detect(p.path))
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = {
            "info": {},
            "images": [{"id": image} for image in range(len(pictures))],
            "categories": [{"id": number} for number in numbers.values()],
            "annotations": [box | {"id": number} for number, box in enumerate(gold, start=1)],
        }
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats[1]


def classes_of(pictures: list[AnnotatedPicture]) -> set[str]:
    return {concept(each.label) for picture in pictures for each in picture.objects} - {None}


def paintings(data: Path) -> None:
    found = ([(e.label, e.score) for e in ours(path)] for path in tqdm(held_out(data)))
    print("paintings: mAP {:.3f}, micro-F1 {:.3f}".format(*scores(data, found)))


def fruit(data: Path) -> None:
    every = read_boxes(data / "pictures/fruit_photos/annotations.json")
    pictures = [each for each in every if each.split == "test"]
    for detect in (ours, yolo_alone):
        print(f"fruit: AP50 {ap50(pictures, detect, classes_of(pictures)):.3f} ({detect.__name__})")


def art(data: Path) -> None:
    pictures = read_boxes(data / "pictures/art_unveiled/annotations.json")
    detr, known = load_detr()
    both = set(map(concept, known)) & set(map(concept, analyst.viewer.yolo.settings.classes))
    classes = classes_of(pictures) & both
    print("art, on", ", ".join(sorted(vocabulary[iri].label for iri in classes)))
    print(f"AP50 {ap50(pictures, ours, classes):.3f}; DETR {ap50(pictures, detr, classes):.3f}")


if __name__ == "__main__":
    for measure in (paintings, fruit, art):
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            measure(Path(sys.argv[1]))
