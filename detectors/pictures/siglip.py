"""Pictures and phrases as vectors in one space, by SigLIP 2."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer
from tqdm import tqdm

from detectors import hub, runtime
from detectors.memory import recall_vectors
from detectors.pictures.boxes import Box
from detectors.pictures.opening import open_picture

if TYPE_CHECKING:
    import torch

SIGLIP = "google/siglip2-base-patch16-224"
PHRASE_PIECES = 64  # the model was trained on phrases padded to this length
PHRASE_BATCH = 16
# Photographs that come with scikit-image: one to check 8 bits on, and the others to prepare them.
SAMPLES = ("chelsea.png", "astronaut.png", "coffee.png", "rocket.jpg", "camera.png")

Vectors = NDArray[np.float32]


class Siglip:
    def __init__(self, model: str = SIGLIP) -> None:
        self.model = model
        name = Path(model).resolve().name  # fit to publish, unlike a folder's full path
        self.name = f"{name}-{hub.digest(model)}" if Path(model).is_dir() else name
        self.is_default = name == Path(SIGLIP).name  # which shipped weights were fitted to

    def embed_regions(self, image: Image.Image, regions: Sequence[Box]) -> Vectors:
        return self.embed_with_patches(image, regions)[0]

    def embed_with_patches(
        self, image: Image.Image, regions: Sequence[Box]
    ) -> tuple[Vectors, Vectors]:
        """A vector for each region, and one for each patch: (regions, rows, columns, channels)."""
        vectors = self.run_pictures(np.stack([self._crop(image, region) for region in regions]))
        side = math.isqrt(vectors.shape[1] - 1)
        return vectors[:, 0].copy(), vectors[:, 1:].reshape(len(regions), side, side, -1)

    def embed_phrases(self, phrases: Sequence[str]) -> Vectors:
        ids = self._pieces(phrases)
        starts = range(0, len(ids), PHRASE_BATCH)
        bar = tqdm(
            starts, desc="Learning what concepts look like", delay=2, leave=False, disable=None
        )
        return np.concatenate([self._run_phrases(ids[i : i + PHRASE_BATCH]) for i in bar])

    def embed_prompts(self, prompts: Sequence[str]) -> Vectors:
        """As `embed_phrases`, but kept on disk: for phrases that every run needs."""
        return recall_vectors(("prompt", hub.revision(self.model)), prompts, self.embed_phrases)

    @cached_property
    def run_pictures(self) -> runtime.Run:
        revision = hub.revision(self.model)
        return runtime.load("picture-encoder", revision, self.build_pictures, eight_bits=True)

    @cached_property
    def _run_phrases(self) -> runtime.Run:
        return runtime.load("phrase-encoder", hub.revision(self.model), self._build_phrases)

    @cached_property
    def _side(self) -> int:
        settings = json.loads(hub.file(self.model, "preprocessor_config.json").read_bytes())
        return int(settings["size"]["height"])

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(hub.file(self.model, "tokenizer.json")))
        tokenizer.enable_padding(length=PHRASE_PIECES, pad_id=tokenizer.token_to_id("<pad>"))
        tokenizer.enable_truncation(PHRASE_PIECES)
        return tokenizer

    def _crop(self, image: Image.Image, region: Box) -> NDArray[np.uint8]:
        x, y, width, height = region.in_pixels(*image.size)
        edges = (x, y, x + width, y + height)
        return np.asarray(image.resize((self._side,) * 2, Image.Resampling.BILINEAR, edges))

    def _pieces(self, phrases: Sequence[str]) -> NDArray[np.int64]:
        encodings = self._tokenizer.encode_batch([phrase.lower() for phrase in phrases])
        return np.array([encoding.ids for encoding in encodings], np.int64)

    def build_pictures(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.pictures.siglip_network import PictureTower

        images = [open_picture(Path(str(files("skimage") / "data" / n))).image for n in SAMPLES]
        crops = np.stack([self._crop(i, Box(0, 0, end, end)) for i in images for end in (0.4, 1)])
        return PictureTower(hub.locate(self.model)), (crops[2:],), (crops[:2],)

    def _build_phrases(self) -> tuple["torch.nn.Module", runtime.Inputs, runtime.Inputs]:
        from detectors.pictures.siglip_network import PhraseTower

        ids = self._pieces(["a lemon", "smoke from a chimney", "a vase of roses"])
        return PhraseTower(hub.locate(self.model)), (ids[:2],), (ids,)
