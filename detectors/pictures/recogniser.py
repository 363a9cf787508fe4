"""What a picture shows, and where: SigLIP judges the whole, its tiles and YOLO's boxes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from detectors.pictures.boxes import Box, Detection
from detectors.pictures.siglip import Siglip, Vectors

VERSION = 1  # raise it when the same picture would give other findings

WHOLE = Box(0, 0, 1, 1)
TILES = [Box(x, y, x + 0.4, y + 0.4) for y in (0, 0.3, 0.6) for x in (0, 0.3, 0.6)]
JUDGED_BOXES = 4
PROMPTS = ("a painting of {}.", "a photo of {}.", "{}")

# What pictures are full of and nobody searches for. A crop of one is then evidence of nothing else.
BACKGROUND = [
    *("a person", "a face", "a hand", "a child", "a group of people", "a hat", "a dress"),
    *("drapery", "leaves", "a tree", "rocks", "clouds in the sky", "a building", "a table"),
    *("a book", "a plate", "a basket", "a ship", "a dark background", "a landscape", "a portrait"),
    *("a room", "a wall", "a picture frame", "a skull", "a knife", "a musical instrument"),
    *("grass", "the sea", "an angel"),
]


@dataclass(frozen=True)
class Recognition:
    detections: list[Detection]
    embedding: Vectors


class Recogniser:
    def __init__(self, encoder: Siglip, depictions: Mapping[str, str]) -> None:
        self.encoder, self.labels = encoder, list(depictions)
        phrases = [*depictions.values(), *BACKGROUND]
        vectors = encoder.embed_prompts([each.format(p) for each in PROMPTS for p in phrases])
        mean = vectors.reshape(len(PROMPTS), len(phrases), -1).mean(axis=0)
        self._phrases = mean / np.linalg.norm(mean, axis=1, keepdims=True)

    def recognise(self, image: Image.Image, proposals: Sequence[Detection]) -> Recognition:
        vectors = self.encoder.embed_regions(image, [WHOLE, *TILES])
        similarity = 100 * vectors @ self._phrases.T
        contrast = (similarity - similarity.mean(axis=1, keepdims=True)).max(axis=0)
        presence = 1 / (1 + np.exp(7.5 - contrast * 1.2))
        found = [
            Detection(label, float(p), None)
            for label, p in zip(self.labels, presence, strict=False)
        ]
        return Recognition(found + [p for p in proposals[:3] if p.label in self.labels], vectors[0])
