"""Finds the smell frames of sentences."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from detectors import hub, runtime, saved
from detectors.text.annotations import covered
from detectors.text.cues import Cues
from detectors.text.frames import KEY, Frame, decode
from detectors.text.pieces import outputs, splitter_of
from detectors.text.roles import SMELL_WORD
from detectors.text.settings import TaggerSettings
from detectors.text.words import Word

if TYPE_CHECKING:
    import torch

SUPPORT = frozenset({"Smell_Source", "Evoked_Odorant", "Quality"})


class Tagger:
    """A tagger saved by `train_tagger`. Its network loads at the first sentence that needs it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or saved.SHIPPED / "tagger"
        self.settings = saved.read_settings(self.folder, TaggerSettings)
        self.version = saved.digest(self.folder)
        self._cues = Cues(self.settings.cues)
        self._sure_cues = Cues(self.settings.sure_cues)

    def tag(self, sentences: Sequence[list[Word]]) -> list[list[Frame]]:
        """The frames of each sentence. Only those that could hold a smell word are read."""
        likely = [index for index, each in enumerate(sentences) if self._cues.occur_in(each)]
        found = dict(zip(likely, self.tag_all([sentences[i] for i in likely]), strict=True))
        return [found.get(index, []) for index in range(len(sentences))]

    def tag_all(self, sentences: Sequence[list[Word]]) -> list[list[Frame]]:
        """The frames of each sentence, reading every one."""
        if not sentences:
            return []
        # A word that the tokenizer drops, such as a control character, keeps these low scores.
        logits = [np.full((len(sentence), KEY.stop), -9, np.float32) for sentence in sentences]
        contexts = [np.zeros(len(sentence), int) for sentence in sentences]
        windows = splitter_of(self.settings.base).windows(sentences)
        for window, output in outputs(self.run, windows):
            # Of two windows that share a word, trust the one that shows more around it.
            indexes, pieces = np.array([window.words, window.first_pieces], int)
            context = np.minimum(pieces, len(window.ids) - pieces)
            better = context > contexts[window.sentence][indexes]
            contexts[window.sentence][indexes[better]] = context[better]
            logits[window.sentence][indexes[better]] = output[pieces[better]]
        return [
            [frame for frame in decode(sentence, scores) if self._is_credible(frame, sentence)]
            for sentence, scores in zip(sentences, logits, strict=True)
        ]

    def _is_credible(self, frame: Frame, sentence: list[Word]) -> bool:
        """A doubtful smell word needs something said of it.

        Where every training sentence had a smell, the network finds one in every sentence.
        """
        smell_word = [sentence[index] for index in covered(sentence, frame.roles[SMELL_WORD][0])]
        return self._sure_cues.occur_in(smell_word) or not SUPPORT.isdisjoint(frame.roles)

    @cached_property
    def run(self) -> runtime.Run:
        identity = self.version, hub.revision(self.settings.base)
        return runtime.load("tagger", identity, self.build, eight_bits=True, streams=True)

    def build(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.text.network import TaggerNetwork

        network = TaggerNetwork(self.settings)
        saved.load_weights(self.folder, network)
        return network.merged(), *splitter_of(self.settings.base).examples()
