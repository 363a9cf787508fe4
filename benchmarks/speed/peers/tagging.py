"""Tags every sentence of some books with multilingual BERT, and does nothing more.

The head is untrained, which takes as long. Arguments: stock|careful BOOK...
"""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from benchmarks.speed.peers.sampling import work_on
from detectors import hub
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import sentences
from detectors.training import FAST_BFLOAT16

BATCH = 32


def stock(folder: Path):
    return pipeline("token-classification", str(folder))


def careful(folder: Path):
    """bfloat16 unless this CPU is slower in it, and batches of sentences of like length."""
    dtype = torch.bfloat16 if FAST_BFLOAT16 else torch.float32
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForTokenClassification.from_pretrained(folder, dtype=dtype)

    @torch.inference_mode()
    def tag(texts: list[str]) -> list[torch.Tensor]:
        ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        batches = ({"input_ids": ids[n : n + BATCH]} for n in range(0, len(ids), BATCH))
        padded = (tokenizer.pad(batch, return_tensors="pt") for batch in batches)
        return [model(**batch).logits.argmax(-1) for batch in padded]

    return tag


if __name__ == "__main__":
    style, *books = sys.argv[1:]
    load, most = {"stock": (stock, 400), "careful": (careful, 1600)}[style]
    texts = [Path(book).read_text("utf-8") for book in books]
    every = [text[start:end] for text in texts for start, end in sentences(text)]
    work_on(every, most, load(hub.locate(MULTILINGUAL_BERT)), size=len)
