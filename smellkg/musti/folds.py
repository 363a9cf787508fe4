"""Cross-validation in which no text and no picture is both fitted to and tested on."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from smellkg.errors import SmellKGError
from smellkg.musti.matcher import Answer, Example, Matcher
from smellkg.progress import progress

PARTS = 4

Rows = NDArray[np.intp]


def disjoint_folds(
    texts: Sequence[str], images: Sequence[str], parts: int = PARTS
) -> Iterator[tuple[Rows, Rows]]:
    """Rows to fit to and rows to test on. Every pair is tested once.

    Texts and pictures recur, so pairs seldom fall into separate groups. Each are dealt into parts
    instead: a fold tests one part of the texts with one of the pictures, and fits to the pairs
    that have neither.
    """
    random = np.random.default_rng(0)
    text_parts, image_parts = (dealt(each, parts, random) for each in (texts, images))
    for text, image in np.ndindex(parts, parts):
        tested = np.flatnonzero((text_parts == text) & (image_parts == image))
        if len(tested):
            yield np.flatnonzero((text_parts != text) & (image_parts != image)), tested


def dealt(values: Sequence[str], parts: int, random: np.random.Generator) -> Rows:
    """A part for each value, the same for equal ones."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return random.permutation(len(numbers))[[numbers[value] for value in values]] % parts


def cross_validate(
    method: Callable[[], Matcher], examples: Sequence[Example], answers: Sequence[Answer]
) -> dict[str, Answer]:
    """For each pair's id, the answer of a matcher fitted without its text and its picture."""
    folds = list(disjoint_folds([e.text for e in examples], [e.image for e in examples]))
    if any(len({answers[row].match for row in fitted}) < 2 for fitted, _ in folds):
        raise SmellKGError("too few texts and pictures to cross-validate: a fold lacks YES or NO")
    predicted: dict[str, Answer] = {}
    for fitted, tested in progress(folds, "Cross-validating", "fold"):
        matcher = method()
        matcher.fit([examples[row] for row in fitted], [answers[row] for row in fitted])
        predicted |= {examples[row].id: matcher.predict(examples[row]) for row in tested}
    return predicted
