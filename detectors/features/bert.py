"""Words and sentences as vectors, by multilingual BERT as it was pretrained."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from detectors import hub, runtime
from detectors.text.pieces import Splitter, Window, outputs, padded
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import Word, words

if TYPE_CHECKING:
    import torch


class Bert:
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, 768): the last layer's mean over each text's pieces, however many they are."""
        pieces: list[list[NDArray[np.float32]]] = [[] for _ in texts]
        for window, output in outputs(self._run, self._windows(texts)):
            pieces[window.sentence].append(output[1:-1])
        return np.stack([np.concatenate(each).mean(axis=0) for each in pieces])

    def _windows(self, texts: Sequence[str]) -> list[Window]:
        # The full stop stands in for a text of nothing that the tokenizer keeps.
        windows = list(self._splitter.windows([words(text) for text in texts]))
        [blank] = self._splitter.windows([[Word(0, 1, ".")]])
        return [w if w.words else Window(w.sentence, blank.ids, [], []) for w in windows]

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(MULTILINGUAL_BERT)

    @cached_property
    def _run(self) -> runtime.Run:
        revision = hub.revision(MULTILINGUAL_BERT)
        return runtime.load("word-encoder", revision, self._build, streams=True)

    def _build(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.features.networks import BertNetwork

        windows = self._windows(["lemon", "Rosenduft", "une odeur de tabac froid"])
        return BertNetwork(hub.locate(MULTILINGUAL_BERT)), padded(windows[:2]), padded(windows)
