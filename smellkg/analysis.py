"""The models and a vocabulary, together: what `read`, `detect`, `match` and `add` all use."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from detectors.text.words import in_modern_type
from smellkg.matching import MIN_SIGHTING, Match, match
from smellkg.records import MIN_SCORE, Model, Passage, Picture
from smellkg.vocabulary import Vocabulary, load_vocabulary

if TYPE_CHECKING:
    from smellkg.pictures.viewer import Viewer
    from smellkg.sources import Source
    from smellkg.texts.reader import Reader

LINKER_VERSION = 3  # raise it when the same text would link differently


@dataclass(frozen=True)
class Models:
    """Models to use in place of the shipped ones."""

    tagger: Path | None = None
    detector: Path | None = None
    encoder: str | None = None  # a SigLIP model's hub name or folder


@dataclass(frozen=True)
class Comparison:
    match: Match
    passages: list[Passage]
    picture: Picture


class Analyst:
    """Each model loads when it is first needed."""

    def __init__(self, vocabulary: Vocabulary | None = None, models: Models | None = None) -> None:
        self.vocabulary = vocabulary or load_vocabulary()
        self.models = models or Models()

    def read(self, text: str, language: str | None = None) -> list[Passage]:
        """The text's sentences that have a smell or name a concept."""
        from smellkg.texts.languages import language_of
        from smellkg.texts.reader import Text

        return self.reader.read([Text(text, language_of(text, language))])[0]

    def detect(self, picture: "Path | str | Source", min_score: float = MIN_SCORE) -> Picture:
        from smellkg.sources import Source

        source = picture if isinstance(picture, Source) else Source.of(picture)
        return self.viewer.view(source, min_score).picture

    def match(
        self, text: str, picture: "Path | str | Source", language: str | None = None
    ) -> Match:
        return self.compare(text, picture, language).match

    def compare(
        self, text: str, picture: "Path | str | Source", language: str | None = None
    ) -> Comparison:
        """A match, with all that was found on either side."""
        from concurrent.futures import ThreadPoolExecutor

        from smellkg.sources import Source

        viewer, source = self.viewer, picture if isinstance(picture, Source) else Source.of(picture)
        with ThreadPoolExecutor(1) as beside:  # from cold, either side mostly waits for its models
            reading = beside.submit(self.read, text, language)
            viewed, passages = viewer.view(source, MIN_SIGHTING), reading.result()
        embed = cache(lambda words: viewer.encoder.embed_phrases([in_modern_type(words)])[0])
        found = match(
            passages,
            viewed.picture.sightings,
            self.vocabulary,
            lambda passage: float(embed(passage.text) @ viewed.embedding),
        )
        return Comparison(found, passages, viewer.worth_showing(viewed.picture))

    def models_for(self, kind: str) -> tuple[Model, Model]:
        """Exactly which models analyse a text, or else a picture."""
        return self.text_models if kind == "text" else self.picture_models

    @cached_property
    def reader(self) -> "Reader":
        from detectors.text.tagger import Tagger
        from smellkg.texts.reader import Reader

        return Reader(self.vocabulary, Tagger(self.models.tagger))

    @cached_property
    def viewer(self) -> "Viewer":
        from detectors.pictures.siglip import SIGLIP, Siglip
        from detectors.pictures.yolo import Yolo
        from smellkg.pictures.viewer import Viewer

        encoder = Siglip(self.models.encoder or SIGLIP)
        return Viewer(self.vocabulary, Yolo(self.models.detector), encoder)

    @cached_property
    def text_models(self) -> tuple[Model, Model]:
        versions = LINKER_VERSION, self.reader.sense_check.version, self.vocabulary.version
        linker = Model("linker", "-".join(map(str, versions)))
        return Model("tagger", self.reader.tagger.version), linker

    @cached_property
    def picture_models(self) -> tuple[Model, Model]:
        viewer = self.viewer
        return Model("detector", viewer.yolo.version), Model("recogniser", viewer.version)
