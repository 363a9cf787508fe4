"""Sentences as the subword pieces that a transformer reads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from detectors import hub, runtime
from detectors.text.words import Word, words

WINDOW_PIECES = 256
OVERLAP_PIECES = 48
BATCH_PIECES = 768

# Model-written. They show an export which channels run high, and the first three check it.
EXAMPLES = (
    "It stinks.",
    "The room smelled of lemon.",
    "Die Rose duftet süß im Garten.",
    "The whole inn reeked of ale, tobacco smoke and the damp wool of their coats.",
    "Aus der Gosse der Stadt stieg damals (1784) ein übler Gestank.",
    "Une odeur de cuir et d'encens flottait dans l'église ; personne ne disait mot.",
    "« Che puzza di pesce! » gridò la vecchia, e chiuse la finestra.",
    "De geur van verse koffie en kaneel hing in het huis aan de Herengracht.",
    "Ali je iz kuhinje dišalo po kruhu, ko je na dvorišču smrdel gnoj?",
)

Padded = tuple[NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True)
class Window:
    """A sentence, or a stretch of a long one. A word is represented by its first piece."""

    sentence: int
    ids: list[int]
    words: list[int]
    first_pieces: list[int]

    def pieces(self) -> Iterator[tuple[int, slice]]:
        """Each word, and where its pieces are."""
        ends = [*self.first_pieces[1:], len(self.ids) - 1]
        return zip(self.words, map(slice, self.first_pieces, ends), strict=True)


class Splitter:
    def __init__(self, model: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(hub.file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW_PIECES, stride=OVERLAP_PIECES)

    def windows(self, sentences: Sequence[list[Word]]) -> Iterator[Window]:
        forms = [[word.form for word in sentence] for sentence in sentences]
        for index, whole in enumerate(self._tokenizer.encode_batch(forms, is_pretokenized=True)):
            for encoding in (whole, *whole.overflowing):
                first: dict[int, int] = {}
                for piece, word in enumerate(encoding.word_ids):
                    if word is not None:
                        first.setdefault(word, piece)
                yield Window(index, encoding.ids, list(first), list(first.values()))

    def examples(self) -> tuple[Padded, Padded]:
        """Two batches of different shapes, to export a network with."""
        windows = list(self.windows([words(text) for text in EXAMPLES]))
        return padded(windows[3:]), padded(windows[:3])


@lru_cache(maxsize=2)
def splitter_of(model: str) -> Splitter:
    """One for all the networks on a base model, since it is slow to load."""
    return Splitter(model)


def outputs(
    run: runtime.Run, windows: Iterable[Window]
) -> Iterator[tuple[Window, NDArray[np.float32]]]:
    """Each window, in any order, with a network's output for each of its pieces."""
    batches = batched(list(windows))[::-1]  # the longest first, so that the cores finish together
    for batch, output in zip(batches, runtime.run_all(run, map(padded, batches)), strict=True):
        for window, rows in zip(batch, output, strict=True):
            yield window, rows[: len(window.ids)]


def batched(windows: Sequence[Window]) -> list[list[Window]]:
    """Windows of like length go together, so that little of a batch is padding."""
    batches: list[list[Window]] = []
    for window in sorted(windows, key=lambda window: len(window.ids)):
        if not batches or (len(batches[-1]) + 1) * len(window.ids) > BATCH_PIECES:
            batches.append([])
        batches[-1].append(window)
    return batches


def padded(batch: Sequence[Window]) -> Padded:
    """The pieces' ids and the attention mask, both (windows, longest)."""
    ids = np.zeros((len(batch), max(len(window.ids) for window in batch)), np.int64)
    mask = np.zeros_like(ids)
    for row, window in enumerate(batch):
        ids[row, : len(window.ids)] = window.ids
        mask[row, : len(window.ids)] = 1
    return ids, mask
