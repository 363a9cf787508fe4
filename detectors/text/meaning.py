"""Sentences as vectors that lie close when they mean the same, in whatever language."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from detectors import hub, runtime
from detectors.text.pieces import Window, outputs, padded

if TYPE_CHECKING:
    import torch

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_PIECES = 128  # what the model was trained on


class SentenceEncoder:
    def __init__(self, name: str = MINILM) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, width), each of unit length."""
        rows = outputs(self._run, self._windows(texts))
        means = {window.sentence: output[self._pooled].mean(axis=0) for window, output in rows}
        vectors: NDArray[np.float32] = np.stack([means[index] for index in range(len(texts))])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _windows(self, texts: Sequence[str]) -> list[Window]:
        encodings = self._tokenizer.encode_batch(texts)
        return [Window(index, each.ids, [], []) for index, each in enumerate(encodings)]

    @cached_property
    def _pooled(self) -> slice:
        """The pieces that stand for a text: all, unless the model was trained to use its first."""
        path = hub.locate(self.name) / "1_Pooling" / "config.json"
        pooling = json.loads(path.read_bytes()) if path.exists() else {}
        first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        return slice(1 if first else None)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(hub.file(self.name, "tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_PIECES)
        return tokenizer

    @cached_property
    def _run(self) -> runtime.Run:
        return runtime.load("sentence-encoder", hub.revision(self.name), self._build, streams=True)

    def _build(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.features.networks import BertNetwork

        windows = self._windows(["lemon", "Rosenduft", "une odeur de tabac froid et de cuir"])
        return BertNetwork(hub.locate(self.name)), padded(windows[:2]), padded(windows)
