"""LIBSVM's lines, `class 1:value 2:value`. UCI's drift set has `class;concentration`."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sensing import limits
from sensing.cells import readable
from sensing.errors import SensingError
from sensing.recordings import Recording

_START = re.compile(r"\S+ +\d+:[-+.\de]+ +\d+:")


def is_libsvm(line: str) -> bool:
    return bool(_START.match(line[:200]))


def parse_libsvm(lines: Sequence[str], path: Path) -> list[Recording]:
    limits.check(path, len(lines), limits.RECORDINGS, "recordings")
    limits.check(path, sum(line.count(":") for line in lines), limits.CELLS, "cells")
    labels, rows = [], []
    for number, line in enumerate(lines, 1):
        limits.check(path, line.count(":"), limits.SENSORS, "features")
        label, *pairs = line.replace(":", " ").split() or [""]
        try:
            if len(pairs) != 2 * line.count(":"):
                raise ValueError(line)
            rows.append((np.array(pairs[::2], int), np.array(pairs[1::2], float)))
        except (ValueError, OverflowError) as error:
            raise SensingError(f"{path}: row {number} is not written as number:value") from error
        labels.append(dict(zip(("class", "concentration"), label.split(";"), strict=False)))
    features = np.unique(np.concatenate([places for places, _ in rows]))
    limits.check(path, len(features), limits.SENSORS, "features")
    limits.check_shape(path, len(rows), len(features))
    table = np.zeros((len(rows), len(features), 1))
    for row, (places, values) in zip(table, rows, strict=True):
        row[np.searchsorted(features, places), 0] = values
    names = tuple(f"feature {feature}" for feature in features)
    return [
        Recording(path, values, names, row=number, columns=columns)
        for number, (values, columns) in enumerate(zip(readable(table), labels, strict=True), 1)
    ]
