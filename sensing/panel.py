"""The people of a study, and their liking."""

import re
from collections.abc import Sequence

from sensing.cells import spelling_key
from sensing.study import Row, Study

LIKE, DISLIKE, NEUTRAL = "like", "dislike", "neutral"

_SUBJECT = re.compile(
    r"(subj|subject|participant|patient|panell?ist|person|volunteer|assessor)"
    r"[\s_.-]*(id|no|nr|num|number|code|name)?\.?"
)
_IDENTITY = re.compile(r"identity|who|user|(first|last|full|sur)?[\s_.-]*name")
_LIKING = re.compile(
    r"(?<![a-z])(lik(e|es|ed|ing)|prefer\w*|pleasant(ness)?|hedonic|valence)(?![a-z])"
)
_VERDICTS = {
    **dict.fromkeys(("like", "likes", "liked", "liking", "pleasant", "preferred"), LIKE),
    **dict.fromkeys(("dislike", "dislikes", "disliked", "disliking", "unpleasant"), DISLIKE),
    **dict.fromkeys(("notlike", "notliked", "dontlike", "unliked", "unlike"), DISLIKE),
    **dict.fromkeys(("neutral", "indifferent"), NEUTRAL),
}
# These speak of liking only in a column that is named for it.
_ANSWERS = {
    **dict.fromkeys(("1", "yes", "y", "true", "good", "positive", "high", "happy"), LIKE),
    **dict.fromkeys(("0", "-1", "no", "n", "false", "bad", "negative", "low", "disgust"), DISLIKE),
}


def subject_column(columns: Sequence[str]) -> str | None:
    return next(filter(_SUBJECT.fullmatch, columns), None)


def subject_of(row: Row) -> str:
    """As the study spells it, or an empty string."""
    return row.columns.get(subject_column(list(row.columns)) or "", "")


def name_subject(study: Study, name: str) -> None:
    """Gives the rows that name no subject this one."""
    for row in study.rows:
        if not subject_of(row):
            row.columns[subject_column(list(row.columns)) or "subject"] = name


def is_identity(study: Study, label: str) -> bool:
    """Whether a label says who took part: by its name, or by matching the subjects one to one."""
    if _SUBJECT.fullmatch(label):
        return True
    if "eeg" not in study.instruments:
        return False
    pairs = {(spelling_key(subject_of(r)), spelling_key(r.columns[label])) for r in study.rows}
    subjects, labels = map(set, zip(*pairs, strict=True))
    return bool(_IDENTITY.fullmatch(label)) or 2 < len(pairs) == len(subjects) == len(labels)


def names_liking(column: str, panel: bool) -> bool:
    """A bare "rating" is a liking only if a `panel` gave it."""
    return bool(_LIKING.search(column)) or (panel and column == "rating")


def verdicts(column: str, classes: Sequence[str]) -> dict[str, str] | None:
    """Each class as like, dislike or neutral; or None if the classes are something else."""
    known = _VERDICTS | (_ANSWERS if _LIKING.search(column) else {})
    found = {c: known.get(re.sub(r"(?<=\w)[\s_'’-]", "", spelling_key(c)), "") for c in classes}
    meanings = set(found.values())
    return found if "" not in meanings and {LIKE, DISLIKE} <= meanings else None
