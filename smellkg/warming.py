"""A model is downloaded, optimised and loaded at its first use. This is such a use."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from smellkg.analysis import Analyst

WORDS = "The scent of a rose and a pipe."
BLANK = Image.new("RGB", (64, 64))


def warm(analyst: Analyst) -> None:
    with TemporaryDirectory() as scratch:
        BLANK.save(picture := Path(scratch, "blank.png"))
        analyst.match(WORDS, picture)
    analyst.viewer.encoder.embed_phrases([WORDS])
