"""Fits what the recogniser ships: the mean painting, and the calibration of its scores.

Only the even rows of labels.csv are used; the odd rows are for measuring.

Usage: python recipes/calibrate_recogniser.py DATA
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from detectors.pictures.likeness import MEAN_PAINTING
from detectors.pictures.opening import open_picture
from detectors.pictures.patches import VIEWS
from detectors.pictures.recogniser import Calibration
from detectors.pictures.siglip import Siglip
from smellkg import Analyst


def save_mean_painting(pictures: Path) -> None:
    paths = sorted(pictures.glob("paintings/unlabelled/*.jpg"))[::5]
    paths += sorted(pictures.glob("met_paintings/images/*.jpg"))[::8]
    encoder = Siglip()
    vectors = [encoder.embed_regions(open_picture(p).image, VIEWS) for p in tqdm(paths)]
    np.save(MEAN_PAINTING, np.mean(vectors, axis=(0, 1)))


def calibrate(paintings: Path) -> Calibration:
    with (paintings / "labels.csv").open() as file:
        every = list(csv.DictReader(file))
    names = {name for row in every for name in row["present"].split("|") if name}
    viewer = Analyst().viewer
    features, present = [], []
    for row in tqdm(every[::2]):
        image = open_picture(paintings / "labelled" / row["file"]).image
        judgement = viewer.recogniser.judge(image, viewer.propose(image))
        for name in sorted(names - set(row["unsure"].split("|"))):
            column = viewer.recogniser.labels.index(viewer.vocabulary.find(name).iri)
            features.append([judgement.evidence[column]])
            present.append(name in row["present"].split("|"))
    fitted = LogisticRegression(C=10).fit(features, present)
    return Calibration(*np.round([*fitted.coef_[0], *fitted.intercept_], 2).tolist())


if __name__ == "__main__":
    if not MEAN_PAINTING.exists():
        save_mean_painting(Path(sys.argv[1], "pictures"))
    print(calibrate(Path(sys.argv[1], "pictures", "paintings")))
