"""What a study asks to be predicted: which column, and whether classes or an amount."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from unicodedata import normalize

import numpy as np

from sensing.cells import column_name, mostly_numbers, names_sample, spelling_key
from sensing.errors import SensingError
from sensing.numerals import is_number, parse_numbers
from sensing.panel import names_liking, subject_column
from sensing.recordings import Array
from sensing.study import ANNOTATION, Row, Study

DAY_COLUMNS = ("day", "date", "session", "batch")
MAX_CLASSES = 500

_USUAL_LABELS = ("label", "class", "substance", "target")
_NEVER_LABELS = {
    *("onset_s", "duration_s", "subject", "stimulus", "white", "dark", "region"),
    *("cube", "calibration", "table", "rate", "trial", ANNOTATION, *DAY_COLUMNS),
}
_UNLABELLED = ("", "na", "n/a", "#n/a", "nan", "?")
_SPECTRAL_AXIS = re.compile(r"(wave[ _]?(number|length)s?|raman shift|lambda|nm|cm-1)(\b|_)")


def one_spelling(cells: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """Each cell in its `known` spelling, or else its commonest."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell in cells:
        spellings[_label_key(cell)][" ".join(cell.split())] += 1
    usual = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    usual |= {_label_key(name): name for name in known}
    return [usual[_label_key(cell)] for cell in cells]


def _label_key(cell: str) -> str:
    """Also equal for `like.` and `like`, and for `CO₂` and `CO2`."""
    return spelling_key(normalize("NFKC", cell).rstrip(". ") or cell)


def find_column(study: Study, name: str) -> str:
    if column_name(name) not in study.columns:
        columns = ", ".join(study.columns[:20]) or "none"
        raise SensingError(f"{study.path}: has no column {name!r}; its columns are: {columns}")
    return column_name(name)


@dataclass(frozen=True)
class Target:
    column: str
    classes: tuple[str, ...] | None  # None for an amount

    @classmethod
    def of(cls, study: Study, column: str | None, task: str | None) -> Self:
        """`task` is "classes", "amount", or None to tell from the values."""
        column = find_column(study, column) if column else _default_column(study)
        cells = [row.columns[column] for row in study.rows if cls(column, None).labels(row)]
        classes = tuple(sorted(set(one_spelling(cells))))
        if len(classes) < 2:
            cause = f"; passed over: {study.problems[0]}" if study.problems else ""
            raise SensingError(f"{study.path}: {column!r} needs at least two values{cause}")
        rated = names_liking(column, bool(subject_column(study.columns)))
        if task == "amount" or (task is None and _are_amounts(column, classes, len(cells), rated)):
            _amounts(cells, f"{study.path}: the column {column!r}")
            return cls(column, None)
        # One long EEG of each person is enough to learn from, though not to score.
        if len(classes) > min(MAX_CLASSES, len(cells) - ("eeg" not in study.instruments)):
            raise SensingError(
                f"{study.path}: {column!r} has {len(classes)} classes in {len(cells)} recordings; "
                f"a score needs several recordings of a class, and at most {MAX_CLASSES} classes"
            )
        return cls(column, classes)

    @property
    def name(self) -> str:
        """Above spectra in columns, the labels' row often starts with the name of the axis."""
        return "label" if self.classes and _SPECTRAL_AXIS.match(self.column) else self.column

    def labels(self, row: Row) -> bool:
        return spelling_key(row.columns.get(self.column, "")) not in _UNLABELLED

    def values(self, rows: Sequence[Row]) -> Array:
        cells = [row.columns[self.column] for row in rows]
        if self.classes is None:
            return _amounts(cells, f"the column {self.column!r}")
        return np.array(one_spelling(cells, self.classes))


def _amounts(cells: Sequence[str], name: str) -> Array:
    return np.array(parse_numbers([cell.removesuffix("%") for cell in cells], name))


def _default_column(study: Study) -> str:
    if usual := next((name for name in _USUAL_LABELS if name in study.columns), None):
        return usual
    others = [c for c in study.columns if c not in _NEVER_LABELS and not names_sample(c)]
    others = [c for c in others if not subject_column([c])]
    if len(likings := [c for c in others if names_liking(c, panel=False)]) == 1:
        return likings[0]
    if ANNOTATION in study.columns and set(others) <= {"concept", "task"}:
        return ANNOTATION
    values = {c: {row.columns.get(c, "") for row in study.rows} - {""} for c in others}
    numeric = [c for c in others if len(values[c]) > 1 and mostly_numbers(sorted(values[c]))]
    words = [c for c in values.keys() - numeric if 1 < len(values[c]) <= len(study.rows) / 2]
    if len(candidates := [c for c in words if c != "concept"] or words or numeric) == 1:
        return candidates[0]
    if not others:
        raise SensingError(
            f"{study.path}: has no labels; give each label a subfolder, or add a label column"
        )
    raise SensingError(f"{study.path}: choose the label with --label: {', '.join(others[:20])}")


def _are_amounts(column: str, values: Sequence[str], rows: int, rated: bool) -> bool:
    """Numbers are amounts, unless there are just two, or they count like codes and rate nothing."""
    numeric = [value for value in values if is_number(value.removesuffix("%").strip())]
    # A stray word among many numbers is a mistake to report, and no reason to see classes.
    stray = len(values) - len(numeric)
    if stray > max(1, len(values) / 10) or len(numeric) < 3 or column == "class":
        return False
    if rated or not all(map(str.isdecimal, numeric)):
        return True
    codes = sorted(map(float, numeric))
    return not (codes[-1] - codes[0] < 1.5 * len(codes) and 2 * len(codes) <= rows)
