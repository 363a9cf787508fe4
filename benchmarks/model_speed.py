"""`smellkg read` and `smellkg detect` beside the same networks in stock transformers.

Ours is timed as a whole command, start-up included. The peers are timed once loaded, on a seeded
sample of the same input, since they take many minutes over all of it.

Usage: python benchmarks/model_speed.py DATA
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoImageProcessor, SiglipModel, pipeline

from detectors import hub
from detectors.pictures.siglip import SIGLIP
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import sentences

SAMPLED_SENTENCES = 600
SAMPLED_PICTURES = 10


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: object) -> float:
    line = [Path(sys.executable).with_name("smellkg"), *map(str, arguments), "--json"]
    return seconds(lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL))


def compare(name: str, small: Path, folder: Path, peer: float) -> None:
    command(name, small)  # fills the caches
    ours = command(name, folder)
    print(f"{name}: one file {command(name, small):.1f} s; all {ours:.0f} s", end="; ")
    print(f"the peer {peer:.0f} s, which is {peer / ours:.1f} times as long")


def stock_tagging(books: list[Path]) -> float:
    texts = [book.read_text("utf-8") for book in books]
    every = [text[start:end] for text in texts for start, end in sentences(text)]
    sample = random.Random(0).sample(every, SAMPLED_SENTENCES)
    tagger = pipeline("token-classification", str(hub.locate(MULTILINGUAL_BERT)))
    tagger(sample[:5])
    return seconds(lambda: tagger(sample)) * len(every) / len(sample)


@torch.inference_mode()
def stock_crops(pictures: list[Path]) -> float:
    """The whole picture, and its tiles on grids of 2 and 3: 14 crops."""
    folder = hub.locate(SIGLIP)
    model, process = SiglipModel.from_pretrained(folder), AutoImageProcessor.from_pretrained(folder)

    def embed(path: Path) -> None:
        image = Image.open(path).convert("RGB")
        width, height = image.size
        crops = [
            image.crop((x * width / n, y * height / n, (x + 1) * width / n, (y + 1) * height / n))
            for n in (1, 2, 3)
            for x in range(n)
            for y in range(n)
        ]
        model.get_image_features(**process(images=crops, return_tensors="pt"))

    embed(pictures[0])
    sample = random.Random(0).sample(pictures, SAMPLED_PICTURES)
    return seconds(lambda: list(map(embed, sample))) * len(pictures) / len(sample)


if __name__ == "__main__":
    books = sorted(Path(sys.argv[1], "texts/books").glob("*.txt"))
    compare("read", books[0], books[0].parent, stock_tagging(books))
    pictures = sorted(Path(sys.argv[1], "pictures/paintings/labelled").glob("*.jpg"))
    compare("detect", pictures[0], pictures[0].parent, stock_crops(pictures))
