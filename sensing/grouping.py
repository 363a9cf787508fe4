"""Which rows must be held out together for a score to be honest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sensing.cells import column_name, names_sample, spelling_key
from sensing.errors import SensingError
from sensing.labels import DAY_COLUMNS, find_column
from sensing.learning.base import are_amounts
from sensing.numerals import is_number
from sensing.panel import is_identity, subject_column
from sensing.recordings import Array
from sensing.study import Row, Study

RECORDING = "recording"


@dataclass(frozen=True)
class Grouping:
    name: str
    groups: Array

    @property
    def count(self) -> int:
        return len(np.unique(self.groups))

    @property
    def is_time(self) -> bool:
        return any(word in self.name for word in DAY_COLUMNS)

    def lone_classes(self, y: Array) -> list[str]:
        """The classes that occur in only one group, and so can never be tested."""
        if are_amounts(y):
            return []
        return [str(c) for c in np.unique(y) if len(np.unique(self.groups[y == c])) == 1]


def choose_grouping(study: Study, y: Array, label: str, asked: str | None) -> Grouping:
    """The column asked for; else subjects, repeated samples, files or recordings."""
    rows = study.rows
    if asked and (column_name(asked) != RECORDING or RECORDING in study.columns):
        column = find_column(study, asked)
        if blank := next((row for row in rows if not row.columns.get(column)), None):
            raise SensingError(f"{blank.name}: has no {column}, so it cannot be held out by it")
        return by_column(rows, column)
    recordings = by_column(rows, None)
    if asked:
        return recordings
    if (subject := subject_column(study.columns)) and not is_identity(study, label):
        return by_column(rows, subject)
    samples = [
        _join_copies(rows, by_column(rows, column))
        for column in study.columns
        if column != label and (names_sample(column) or _names_repeats(rows, column))
    ]
    files = Grouping("file", np.array([str(row.recordings[0].path) for row in rows]))
    # An id that restarts in each class numbers the repeats, and names no sample.
    candidates = [one for one in samples if _has_one_label_each(one, y)]
    if files.count > 1 and not files.lone_classes(y):
        candidates.append(files)
    return min([recordings, *candidates], key=lambda one: one.count if one.count > 1 else np.inf)


def by_column(rows: Sequence[Row], column: str | None) -> Grouping:
    """A row with nothing in the column, or every row if there is none, goes by its recording."""
    cells = [spelling_key(row.columns.get(column or "", "")) or row.source for row in rows]
    return Grouping(column or RECORDING, np.array(cells))


def find_days(rows: Sequence[Row], label: str) -> Grouping | None:
    """The days of recording, if the study or its files give them all."""
    for column in DAY_COLUMNS:
        if column != label and all(row.columns.get(column) for row in rows):
            return by_column(rows, column)
    times = [row.recordings[0].time for row in rows]
    if label in DAY_COLUMNS or not all(times):
        return None
    return Grouping("day", np.array([str(time)[:10] for time in times]))


def _names_repeats(rows: Sequence[Row], column: str) -> bool:
    """Whether a table's column gives each name to a few rows, as a brand does to its repeats."""
    names = Counter(row.columns.get(column, "") for row in rows if row.recordings[0].row)
    return len(names) >= max(10, len(rows) / 10) and not any(map(is_number, names))


def _join_copies(rows: Sequence[Row], samples: Grouping) -> Grouping:
    """Samples that hold the very same readings are one sample, entered twice."""
    groups = samples.groups.copy()
    first_seen: dict[str, int] = {}
    for n, row in enumerate(rows):
        if groups[original := first_seen.setdefault(row.digest, n)] != groups[n]:
            groups[groups == groups[n]] = groups[original]
    return Grouping(samples.name, groups)


def _has_one_label_each(grouping: Grouping, y: Array) -> bool:
    return len(set(zip(grouping.groups, y, strict=True))) <= 1.1 * grouping.count
