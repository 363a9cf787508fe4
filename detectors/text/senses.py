"""Whether a word means what it seems to: "a rose", but not "the sun rose" or "Rose Smith".

A frozen encoder gives the word a vector in its context, and each meaning has a linear head on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from detectors import hub, runtime, saved
from detectors.text.annotations import covered
from detectors.text.pieces import outputs, splitter_of
from detectors.text.words import Span, Word

if TYPE_CHECKING:
    import torch

CONTEXT = 7  # words and marks on either side
LAYERS = range(5, 9)  # the middle of the encoder tells senses apart best


@dataclass(frozen=True)
class SenseSettings:
    base: str
    ambiguous: list[str]  # the meanings with a head of their own; one more head is for any other


class Use(NamedTuple):
    """Words of a sentence, and what they seem to mean, in English."""

    sentence: list[Word]
    span: Span
    meaning: str

    def in_context(self, reach: int) -> tuple[list[Word], range]:
        """The words with their neighbours, and where they stand among those."""
        indexes = covered(self.sentence, self.span)
        start, end = max(indexes[0] - reach, 0), indexes[-1] + 1
        return self.sentence[start : end + reach], range(indexes[0] - start, end - start)


class WordEncoder:
    def __init__(self, base: str) -> None:
        self.base = base

    def embed(self, uses: Sequence[Use]) -> NDArray[np.float32]:
        """(uses, size): the mean over the pieces of each one's words."""
        contexts, places = zip(*(use.in_context(CONTEXT) for use in uses), strict=True)
        vectors: list[list[NDArray[np.float32]]] = [[] for _ in uses]
        for window, hidden in outputs(self._run, splitter_of(self.base).windows(contexts)):
            asked = (at for word, at in window.pieces() if word in places[window.sentence])
            vectors[window.sentence] += [hidden[at].copy() for at in asked]
        return np.stack([np.concatenate(each).mean(axis=0) for each in vectors])

    @cached_property
    def _run(self) -> runtime.Run:
        identity = hub.revision(self.base), LAYERS
        return runtime.load("sense check", identity, self._build, eight_bits=True, streams=True)

    def _build(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.text.network import MeanOfLayers

        return MeanOfLayers(self.base, LAYERS), *splitter_of(self.base).examples()


@dataclass(frozen=True)
class Heads:
    centre: NDArray[np.float32]
    spread: NDArray[np.float32]
    weights: NDArray[np.float32]  # (ambiguous meanings + 1, size + 1)

    def scores(
        self, vectors: NDArray[np.float32], meanings: Sequence[str], ambiguous: Sequence[str]
    ) -> NDArray[np.float32]:
        rows = {meaning: row for row, meaning in enumerate(ambiguous)}
        weights = self.weights[[rows.get(meaning, -1) for meaning in meanings]]
        return np.asarray((features(vectors, self.centre, self.spread) * weights).sum(axis=1))


def features(
    vectors: NDArray[np.float32], centre: NDArray[np.float32], spread: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Standardised and of length 1, and then a constant for the intercept."""
    standard = (vectors - centre) / spread
    standard /= np.linalg.norm(standard, axis=1, keepdims=True)
    return np.column_stack([standard, np.ones(len(vectors), np.float32)])


class SenseCheck:
    """A model saved by `save_senses`. Its encoder loads at the first use that needs it."""

    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or saved.SHIPPED / "senses"
        self.settings = saved.read_settings(folder, SenseSettings)
        self.version = saved.digest(folder)
        self._encoder = WordEncoder(self.settings.base)
        arrays = load_file(folder / saved.WEIGHTS)
        self._heads = Heads(**{name: array.astype(np.float32) for name, array in arrays.items()})

    def scores(self, uses: Sequence[Use]) -> list[float]:
        """About 1 where the words have their meaning literally, and about 0 for a look-alike."""
        if not uses:
            return []
        vectors, meanings = self._encoder.embed(uses), [use.meaning for use in uses]
        return list(map(float, self._heads.scores(vectors, meanings, self.settings.ambiguous)))
