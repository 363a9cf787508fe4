"""Pictures with their boxes, from a COCO file or a YOLO data.yaml."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from detectors.errors import DetectorError
from detectors.pictures.boxes import Box, Detection
from detectors.pictures.opening import SUFFIXES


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
    names: dict[int, str] | list[str]
    path: str = "."


def read_boxes(path: Path, images: Path | None = None) -> list[AnnotatedPicture]:
    """A COCO file's pictures are in `images`, else in a folder of that name, else beside it."""
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            return list(_read_yolo(path))
        return _read_coco(path, images)
    except (msgspec.DecodeError, ValueError) as error:
        raise DetectorError(f"{path}: not COCO or YOLO annotations: {error}") from error
    except (KeyError, ZeroDivisionError) as error:
        raise DetectorError(f"{path}: a box has no valid class or picture ({error})") from error


def _read_coco(path: Path, images: Path | None) -> list[AnnotatedPicture]:
    coco = msgspec.json.decode(path.read_text("utf-8-sig"), type=_Coco, strict=False)
    beside = path.parent / "images"
    folder = images or (beside if beside.is_dir() else path.parent)
    names = {category.id: category.name for category in coco.categories}
    sizes = {image.id: (image.width, image.height) for image in coco.images}
    objects = defaultdict(list)
    for each in coco.annotations:
        box = Box.from_pixels(each.bbox, *sizes[each.image_id])
        objects[each.image_id].append(Detection(names[each.category_id], each.score, box))
    return [
        AnnotatedPicture(folder / i.file_name, objects[i.id], i.split, i.url or i.coco_url)
        for i in coco.images
    ]


def _read_yolo(path: Path) -> Iterator[AnnotatedPicture]:
    data = msgspec.yaml.decode(path.read_bytes(), type=_Yolo)
    names = data.names if isinstance(data.names, dict) else dict(enumerate(data.names))
    for folder in [data.train] if isinstance(data.train, str) else data.train:
        for picture in sorted((path.parent / data.path / folder).rglob("*")):
            if picture.suffix.lower() in SUFFIXES:
                objects = []
                for line in filter(str.strip, _yolo_labels(picture).splitlines()):
                    index, x, y, width, height = map(float, line.split())
                    box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
                    objects.append(Detection(names[int(index)], 1.0, box))
                yield AnnotatedPicture(picture, objects)


def _yolo_labels(picture: Path) -> str:
    """YOLO mirrors the innermost `images` folder in `labels`. No file means no objects."""
    head, images, tail = f"/{picture.as_posix()}".rpartition("/images/")
    labels = (Path(f"{head}/labels/{tail}"[1:]) if images else picture).with_suffix(".txt")
    return labels.read_text("utf-8-sig") if labels.exists() else ""
