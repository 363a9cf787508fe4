"""Shao et al.'s method in eager fp32 torch: YOLOv5 and BERT run again for every pair.

A pair's discrete words and object names go through BERT as one batch. The last layer is
untrained, which takes as long. Arguments: PAIRS.json IMAGES
"""

import json
import re
import sys
from pathlib import Path

import torch
from PIL import Image
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from benchmarks.speed.peers.sampling import work_on
from detectors import hub, runtime
from detectors.pictures import yolo
from detectors.text.settings import MULTILINGUAL_BERT

CONFIDENCE = 0.25  # ultralytics' default
MOST_PAIRS = 100


@torch.inference_mode()
def main(pairs: str, images: str) -> None:
    yolo.ZOOMS = (1,)
    detector, folder = yolo.Yolo(), hub.locate(MULTILINGUAL_BERT)
    detector.run = runtime.in_torch(detector.build()[0])
    tokenizer, bert = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    layer = torch.nn.Linear(bert.config.hidden_size, 128)

    def matches(pair: dict) -> bool:
        found = detector.detect(Image.open(Path(images, pair["image"])).convert("RGB"))
        names = list({each.label for each in found if each.score >= CONFIDENCE})
        words = list(set(re.findall(r"[^\W\d]+", pair["text"])))
        pieces = tokenizer(names + words, padding=True, return_tensors="pt")
        vectors = normalize(layer(bert(**pieces).last_hidden_state[:, 0]))
        return bool((vectors[: len(names)] @ vectors[len(names) :].T > 0.5).any())

    every = json.loads(Path(pairs).read_bytes())["pairs"]
    work_on(every, MOST_PAIRS, lambda sample: list(map(matches, sample)))


if __name__ == "__main__":
    main(*sys.argv[1:])
