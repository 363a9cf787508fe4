"""Pictures with their boxes, from a COCO file or a YOLO data.yaml."""

import codecs
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from detectors.errors import DetectorError
from detectors.pictures.boxes import Box, Detection
from detectors.pictures.opening import SUFFIXES

MAX_COCO_MEGABYTES = 2000
MAX_YOLO_MEGABYTES = 10  # of its data.yaml, and of one picture's labels


@dataclass(frozen=True)
class AnnotatedPicture:
    path: Path
    objects: list[Detection]
    split: str | None = None
    url: str | None = None


class _CocoImage(msgspec.Struct):
    id: int | str
    file_name: str
    width: int
    height: int
    split: str | None = None
    coco_url: str | None = None
    url: str | None = None


class _CocoAnnotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    score: float = 1.0


class _CocoCategory(msgspec.Struct):
    id: int | str
    name: str


class _Coco(msgspec.Struct):
    images: list[_CocoImage]
    annotations: list[_CocoAnnotation]
    categories: list[_CocoCategory]


class _Yolo(msgspec.Struct):
    train: str | list[str]
    names: dict[int, str | int] | list[str | int]
    path: str = "."


def read_boxes(path: Path, images: Path | None = None) -> list[AnnotatedPicture]:
    """A COCO file's pictures are in `images`, else in a folder of that name, else beside it."""
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            return list(_read_yolo(path))
        return _read_coco(path, images)
    except DetectorError:
        raise
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise DetectorError(f"{path}: not COCO or YOLO annotations: {error}") from error


def _read_coco(path: Path, images: Path | None) -> list[AnnotatedPicture]:
    coco = msgspec.json.decode(_content(path, MAX_COCO_MEGABYTES), type=_Coco, strict=False)
    beside = path.parent / "images"
    folder = images or (beside if beside.is_dir() else path.parent)
    # Tools differ in whether an id is 7 or "7", even within one file.
    names = {str(category.id): _class_name(category.name) for category in coco.categories}
    sizes = {str(image.id): (image.width, image.height) for image in coco.images}
    for id, count in Counter(str(image.id) for image in coco.images).most_common(1):
        if count > 1:  # as when two files were joined
            raise DetectorError(f"{path}: {count} pictures have the id {id}")
    objects = defaultdict(list)
    for number, each in enumerate(coco.annotations, 1):
        try:
            objects[str(each.image_id)].append(_coco_object(each, names, sizes))
        except ValueError as error:
            raise DetectorError(f"{path}, annotation number {number}: {error}") from error
    return [
        AnnotatedPicture(
            folder / _portable(i.file_name), objects[str(i.id)], i.split, i.url or i.coco_url
        )
        for i in coco.images
    ]


def _coco_object(
    given: _CocoAnnotation, names: dict[str, str], sizes: dict[str, tuple[int, int]]
) -> Detection:
    name, size = names.get(str(given.category_id)), sizes.get(str(given.image_id), (0, 0))
    if not name:
        raise ValueError(f"its category, {given.category_id}, is not listed with a name")
    if min(size) <= 0:
        raise ValueError(f"its picture, {given.image_id}, is not listed with a size")
    if not all(map(math.isfinite, [*given.bbox, given.score])) or min(given.bbox[2:]) < 0:
        raise ValueError("its bbox is not [x, y, width, height], or its score is no number")
    return Detection(name, given.score, Box.from_pixels(given.bbox, *size))


def _read_yolo(path: Path) -> Iterator[AnnotatedPicture]:
    data = msgspec.yaml.decode(_content(path, MAX_YOLO_MEGABYTES), type=_Yolo, strict=False)
    listed = data.names.items() if isinstance(data.names, dict) else enumerate(data.names)
    names = {index: _class_name(str(name)) for index, name in listed}
    root = path.parent / _portable(data.path)
    for typed in map(_portable, [data.train] if isinstance(data.train, str) else data.train):
        # Roboflow writes "../train/images" for a folder beside the file, and Ultralytics allows it.
        folder = root / (typed if (root / typed).exists() else typed.removeprefix("../"))
        pictures = [
            picture
            for picture in sorted(folder.rglob("*"))
            if picture.suffix.lower() in SUFFIXES and not picture.name.startswith(".")
        ]
        if not pictures:
            raise DetectorError(f"{path}: {root / typed} is not a folder with pictures")
        for picture in pictures:
            yield AnnotatedPicture(picture, list(_yolo_objects(picture, names)))


def _yolo_objects(picture: Path, names: dict[int, str]) -> Iterator[Detection]:
    """YOLO mirrors the innermost `images` folder in `labels`. No file means no objects."""
    head, images, tail = f"/{picture.as_posix()}".rpartition("/images/")
    labels = (Path(f"{head}/labels/{tail}"[1:]) if images else picture).with_suffix(".txt")
    lines = _content(labels, MAX_YOLO_MEGABYTES).splitlines() if labels.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield _yolo_object(line, names)
        except ValueError as error:
            raise DetectorError(f"{labels}, line {number}: {error}") from error


def _yolo_object(line: bytes, names: dict[int, str]) -> Detection:
    index, *numbers = map(float, line.split())
    if len(numbers) != 4 or not all(-0.01 <= each <= 1.01 for each in numbers):  # tools round
        raise ValueError("is not a class, then x, y, width and height as fractions of the picture")
    if index not in names:
        raise ValueError(f"the class {index:g} is not among the names")
    x, y, width, height = numbers
    box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return Detection(names[int(index)], 1.0, box)


def _content(path: Path, megabytes: int) -> bytes:
    if path.stat().st_size > megabytes * 10**6:
        raise DetectorError(f"{path}: is larger than the limit of {megabytes:,} MB; split it")
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def _class_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFC", typed).split())


def _portable(typed: str) -> str:
    return typed.replace("\\", "/")
