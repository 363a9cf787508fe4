import json
from pathlib import Path

import pytest

from detectors.errors import DetectorError
from detectors.pictures.annotations import read_boxes
from detectors.pictures.boxes import Box, Detection
from detectors.text.annotations import read_annotations
from tests.formats import write

LEMON = Detection("lemon slice", 1.0, Box(0.25, 0.25, 0.75, 0.75))


def coco(folder, copies=1, **changed):
    image = {"id": 1, "file_name": "sub\\a.jpg", "width": 40, "height": 20}
    box = {"image_id": "1", "category_id": 2, "bbox": [10, 5, "20", 10]} | changed
    classes = [{"id": "2", "name": " lemon\xa0slice"}]
    content = {"images": [image] * copies, "annotations": [box], "categories": classes}
    return write(folder / "coco.json", "\ufeff" + json.dumps(content))


def yolo(folder, labels="0 0.5 0.5 0.5 0.5", train="train/images"):
    for name in ("a.jpg", "._a.jpg"):
        write(folder / "train/images" / name, b"")
    write(folder / "train/labels/a.txt", f"\r\n{labels}")
    return write(folder / "data.yaml", f"train: {train}\nnames: [lemon slice, 7]")


def test_coco_from_windows_with_ids_as_numbers_or_text(tmp_path):
    [picture] = read_boxes(coco(tmp_path), Path("pictures"))
    assert (picture.path, picture.objects) == (Path("pictures/sub/a.jpg"), [LEMON])


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"category_id": 3}, "annotation number 1: its category, 3,"),
        ({"image_id": 3}, "annotation number 1: its picture, 3,"),
        ({"bbox": [1, 1, -5, 5]}, "annotation number 1: its bbox"),
        ({"bbox": ["nan", 1, 5, 5]}, "annotation number 1: its bbox"),
        ({"copies": 2}, "2 pictures have the id 1"),
    ],
)
def test_a_box_that_cannot_be_right_is_named(tmp_path, changed, cause):
    with pytest.raises(DetectorError, match=rf"coco\.json.*{cause}"):
        read_boxes(coco(tmp_path, **changed))


@pytest.mark.parametrize("train", ["train/images", "../train/images", "train\\images"])
def test_a_yolo_folder_is_found_as_exports_name_it(tmp_path, train):
    [picture] = read_boxes(yolo(tmp_path / "set", train=train))
    assert picture.objects == [LEMON]


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"train": "trian/images"}, r"data\.yaml: .* is not a folder with pictures"),
        ({"labels": "0 120 80 40 40"}, r"a\.txt, line 2: .* fractions"),
        ({"labels": "0 0.1 0.1 0.2 0.1 0.2 0.2"}, r"a\.txt, line 2: .* width and height"),
        ({"labels": "2 0.5 0.5 0.5 0.5"}, r"a\.txt, line 2: the class 2"),
    ],
)
def test_yolo_data_that_would_train_nonsense_is_named(tmp_path, changed, cause):
    with pytest.raises(DetectorError, match=cause):
        read_boxes(yolo(tmp_path, **changed))


def test_offsets_may_have_been_through_a_spreadsheet(tmp_path):
    line = '{"text": "A smell", "frames": [{"Smell_Word": [[2.0, "7"]]}]}'
    [sentence] = read_annotations(write(tmp_path / "a.jsonl", line))
    assert sentence.spans("Smell_Word") == {(2, 7)}
