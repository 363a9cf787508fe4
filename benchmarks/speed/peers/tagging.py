"""Tags every sentence of some books with multilingual BERT, and does nothing more.

The head is untrained, which takes as long. Usage: tagging.py stock|careful SHARE BOOK...
It tags a seeded SHARE of the sentences, and prints how many seconds all of them would add.
"""

import random
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from detectors import hub
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import sentences

BATCH = 32


def stock(folder: Path):
    return pipeline("token-classification", str(folder))


def careful(folder: Path):
    """bfloat16, and batches of sentences of like length."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForTokenClassification.from_pretrained(folder, dtype=torch.bfloat16)

    @torch.inference_mode()
    def tag(texts: list[str]) -> list[torch.Tensor]:
        ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        batches = ({"input_ids": ids[n : n + BATCH]} for n in range(0, len(ids), BATCH))
        padded = (tokenizer.pad(batch, return_tensors="pt") for batch in batches)
        return [model(**batch).logits.argmax(-1) for batch in padded]

    return tag


if __name__ == "__main__":
    style, share, *books = sys.argv[1:]
    tag = {"stock": stock, "careful": careful}[style](hub.locate(MULTILINGUAL_BERT))
    texts = [Path(book).read_text("utf-8") for book in books]
    every = [text[start:end] for text in texts for start, end in sentences(text)]
    sample = random.Random(0).sample(every, round(float(share) * len(every)))
    started = time.perf_counter()
    tag(sample)
    print((time.perf_counter() - started) * (len(every) / len(sample) - 1))
