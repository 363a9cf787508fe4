"""Gathers the boxes that the shipped detector is trained on, as one COCO file.

People drew the boxes of the photographs. Those of the paintings and watercolours are
model-labelled: OWL-ViT proposes them, and SigLIP 2 or the museum's catalogue must agree.

Usage: python recipes/detector_boxes.py DATA TUXPAINT_STAMPS WORK_FOLDER
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from collages import collages
from PIL import Image
from scipy.special import softmax
from tqdm import tqdm
from transformers import OwlViTForObjectDetection, OwlViTProcessor

from detectors import hub
from detectors.pictures.annotations import AnnotatedPicture, read_boxes
from detectors.pictures.boxes import Box, Detection, nested, suppress
from detectors.pictures.opening import open_picture
from detectors.pictures.siglip import Siglip
from detectors.training import FAST_BFLOAT16

TEACHER = "google/owlvit-base-patch32"
CLASSES = [
    *("flower", "rose", "tulip", "apple", "pear", "peach", "plum", "grape", "lemon", "orange"),
    *("cherry", "strawberry", "melon", "watermelon", "banana", "pineapple", "bread", "cheese"),
    *("fish", "meat", "oyster", "lobster", "cabbage", "jug", "drinking glass", "bottle", "cup"),
    *("vase", "tobacco pipe", "candle", "fire", "smoke", "dog", "cat", "horse", "cow", "sheep"),
    *("goat", "bird"),
]
OTHER_THINGS = [
    *("person", "face", "hand", "child", "group of people", "hat", "cloth", "leaf", "tree"),
    *("rock", "cloud", "building", "table", "book", "plate", "basket", "ship", "shadow"),
]
PHRASES = {"grape": "bunch of grapes", "bread": "loaf of bread", "smoke": "plume of smoke"}
SYNONYMS = {"wine glass": "drinking glass", "cherries": "cherry", "peaches": "peach"}
SYNONYMS |= {"strawberries": "strawberry"}
MET_TAGS = {
    "Horses",
    "Dogs",
    "Still Life",
    "Flowers",
    "Cows",
    "Grapes",
    "Smoking",
    "Sheep",
    "Birds",
}

MIN_PROPOSAL = 0.03
MAX_PROPOSALS = 20
MIN_AGREEMENT = 0.15
COLLAGES = 130


def prompts(names: list[str]) -> list[str]:
    return [f"a {art} of a {PHRASES.get(n, n)}" for art in ("painting", "photo") for n in names]


class Teachers:
    """Proposes boxes and embeds their crops. Both are kept on disk, so a run can go on."""

    def __init__(self, work: Path) -> None:
        self.work = work
        self.dtype = torch.bfloat16 if FAST_BFLOAT16 else torch.float32
        folder = hub.locate(TEACHER)
        self.owl = OwlViTForObjectDetection.from_pretrained(folder, dtype=self.dtype)
        self.processor = OwlViTProcessor.from_pretrained(folder)
        text = self.processor(text=prompts(CLASSES), return_tensors="pt")
        queries = self.owl.owlvit.get_text_features(**text).pooler_output
        self.queries = torch.nn.functional.normalize(queries).view(2, len(CLASSES), -1).mean(0)
        self.siglip = Siglip()
        names = CLASSES + OTHER_THINGS
        self.names = self.siglip.embed_prompts(prompts(names)).reshape(2, len(names), -1).mean(0)

    def label(self, path: Path, known: str | None = None) -> AnnotatedPicture:
        """`known` is the one thing that the catalogue says the picture shows."""
        kept = self.work / f"{path.parent.name}-{path.stem}.npz"
        if not kept.exists():
            image = open_picture(path).image
            boxes, scores = self._propose(image)
            crops = [] if known else [Box(*box).widened(0.1) for box in boxes]
            vectors = self.siglip.embed_regions(image, crops) if crops else np.zeros((0, 768))
            np.savez(kept, boxes=boxes, scores=scores, vectors=vectors)
        found = np.load(kept)
        boxes, scores = found["boxes"], found["scores"]
        if known:
            fruit = scores[:, CLASSES.index("apple") : CLASSES.index("bread")].max(axis=1)
            agreement = np.outer(np.sqrt(fruit) / 2.6, [name == known for name in CLASSES])
        else:
            judged = softmax(100 * found["vectors"] @ self.names.T, axis=1)[:, : len(CLASSES)]
            agreement = np.sqrt(judged * (scores + scores.max(axis=1, keepdims=True)) / 2)
        return AnnotatedPicture(path, list(_best(boxes, agreement)))

    def _propose(self, image: Image.Image) -> tuple[np.ndarray, np.ndarray]:
        pixels = self.processor(images=image, return_tensors="pt").pixel_values.to(self.dtype)
        grid = self.owl.image_embedder(pixels)[0]
        cells = grid.flatten(1, 2)
        scores = self.owl.class_predictor(cells, self.queries[None])[0][0].float().sigmoid().numpy()
        centres, sizes = np.hsplit(self.owl.box_predictor(cells, grid)[0].float().numpy(), 2)
        boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        best = scores.max(axis=1)
        kept = [i for i in suppress(boxes, best, 0.5) if best[i] > MIN_PROPOSAL][:MAX_PROPOSALS]
        return boxes[kept], scores[kept]


def _best(boxes: np.ndarray, agreement: np.ndarray) -> Iterator[Detection]:
    """Without the parts of, and the groups around, a better box of the same class."""
    labels, scores = agreement.argmax(axis=1), agreement.max(axis=1)
    clashes = nested(boxes) & (labels[:, None] == labels)
    kept: list[int] = []
    for index in np.argsort(-scores):
        if scores[index] >= MIN_AGREEMENT and not clashes[index, kept].any():
            kept.append(index)
            yield Detection(
                CLASSES[labels[index]], float(scores[index]), Box(*boxes[index].tolist())
            )


def class_of(name: str) -> str | None:
    name = SYNONYMS.get(name, name).lower()
    return next((each for each in CLASSES if name in (each, f"{each}s")), None)


def photographs(pictures: Path) -> Iterator[AnnotatedPicture]:
    for folder in ("fruit_photos", "coco_photos"):
        for number, picture in enumerate(read_boxes(pictures / folder / "annotations.json")):
            if folder == "fruit_photos" and number % 10 == 0:
                continue  # held back, for choosing how boxes are named and scored
            named = [(class_of(found.label), found.box) for found in picture.objects]
            objects = [Detection(name, 1.0, box) for name, box in named if name]
            if objects and picture.split != "test":
                yield AnnotatedPicture(picture.path, objects)


def artworks(pictures: Path) -> Iterator[tuple[Path, str | None]]:
    for path in sorted((pictures / "paintings" / "unlabelled").glob("*.jpg")):
        yield path, None
    watercolours = pictures / "usda_watercolours"
    for folder in (pictures / "met_paintings", watercolours):
        with (folder / "labels.csv").open(encoding="utf-8") as file:
            for number, row in enumerate(csv.DictReader(file)):
                path = folder / "images" / row["file_name"]
                if MET_TAGS & set(row["labels"].split("|")):
                    yield path, None
                elif folder == watercolours and number % 2 == 0 and class_of(row["labels"]):
                    yield path, class_of(row["labels"])  # only half, since they are much alike


def as_coco(pictures: list[AnnotatedPicture]) -> dict[str, object]:
    images, annotations = [], []
    for number, picture in enumerate(pictures):
        width, height = Image.open(picture.path).size
        name = str(picture.path.resolve())
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        annotations += [
            {"image_id": number, "category_id": o.label, "bbox": o.box.in_pixels(width, height)}
            for o in picture.objects
        ]
    categories = [{"id": name, "name": name} for name in CLASSES]
    return {"images": images, "annotations": annotations, "categories": categories}


if __name__ == "__main__":
    data, stamps, work = Path(sys.argv[1], "pictures"), Path(sys.argv[2]), Path(sys.argv[3])
    work.mkdir(parents=True, exist_ok=True)
    with torch.inference_mode():
        teachers = Teachers(work)
        labelled = [teachers.label(*artwork) for artwork in tqdm(list(artworks(data)))]
    found = [picture for picture in labelled if picture.objects]
    empty = [p.path for p in labelled if not p.objects and p.path.parent.name == "unlabelled"]
    found += collages(empty[:COLLAGES], stamps, work)
    (work / "boxes.json").write_text(json.dumps(as_coco([*photographs(data), *found])))
