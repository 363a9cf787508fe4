"""The labelled paintings that nothing was calibrated on, and how a recogniser scores on them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smellkg.records import MIN_SCORE
from smellkg.vocabulary import load_vocabulary


class Scores(NamedTuple):
    mean_average_precision: float
    micro_f1: float


def held_out(data: Path) -> list[Path]:
    return [data / "pictures/paintings/labelled" / row["file"] for row in _labels(data)[1::2]]


def scores(data: Path, found: Iterable[Iterable[tuple[str, float]]]) -> Scores:
    """`found` has the concepts and scores of each held-out painting."""
    from sklearn.metrics import average_precision_score, f1_score

    vocabulary, every = load_vocabulary(), _labels(data)
    names = sorted({name for row in every for name in row["present"].split("|") if name})
    iris, rows = [vocabulary.class_named(name).iri for name in names], every[1::2]
    said = np.zeros((len(rows), len(names)))
    for best, sightings in zip(said, found, strict=True):
        for concept, score in sightings:
            shown = np.isin(iris, [concept, *vocabulary.ancestors(concept)])
            best[shown] = np.maximum(best[shown], score)
    present = np.array([[name in row["present"].split("|") for name in names] for row in rows])
    sure = np.array([[name not in row["unsure"].split("|") for name in names] for row in rows])
    precisions = [
        average_precision_score(gold[kept], column[kept])
        for gold, column, kept in zip(present.T, said.T, sure.T, strict=True)
        if gold.any()
    ]
    return Scores(np.mean(precisions), f1_score(present[sure], said[sure] >= MIN_SCORE))


def _labels(data: Path) -> list[dict[str, str]]:
    with (data / "pictures/paintings/labels.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
