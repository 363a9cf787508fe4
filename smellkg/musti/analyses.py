"""What the models make of a text or a picture, worked out once for each content and version."""

from collections.abc import Sequence
from functools import cache, cached_property

import msgspec
import numpy as np

from detectors import hub
from detectors.features.bert import Bert
from detectors.features.resnet import RESNET, ResNet
from detectors.memory import packed, recall, recall_vectors
from detectors.pictures.opening import open_picture
from detectors.pictures.siglip import Vectors
from detectors.text.settings import MULTILINGUAL_BERT
from detectors.text.words import in_modern_type
from smellkg.analysis import Analyst
from smellkg.matching import MIN_SIGHTING
from smellkg.records import Model, Passage, Sighting
from smellkg.sources import Source
from smellkg.storage.files import content_digest


class Analyses:
    def __init__(self, analyst: Analyst) -> None:
        self.analyst = analyst
        self.used: dict[str, str] = {}  # the version of each model that has been asked
        self._bert, self._resnet = Bert(), ResNet()
        self._digest = cache(content_digest)

    def check(self, picture: Source) -> None:
        """Raises unless the picture can be opened."""

        def opens(_: list[str]) -> list[bytes]:
            open_picture(picture.path, picture.location)
            return [b""]

        recall("opens", [self._digest(picture.path)], opens)

    def passages(self, text: str, language: str) -> list[Passage]:
        def read(_: list[str]) -> list[bytes]:
            return [msgspec.msgpack.encode(self.analyst.read(text, language))]

        [kept] = recall((self._using(*self.analyst.text_models), language), [text], read)
        return msgspec.msgpack.decode(kept, type=list[Passage])

    def view(self, picture: Source) -> tuple[tuple[Sighting, ...], Vectors]:
        """What the picture shows, and its SigLIP vector."""

        def view(_: list[str]) -> list[bytes]:
            viewed = self.analyst.viewer.view(picture, MIN_SIGHTING)
            return [msgspec.msgpack.encode((viewed.picture.sightings, packed(viewed.embedding)))]

        models = self._using(*self.analyst.picture_models), self._siglip, MIN_SIGHTING
        [kept] = recall(models, [self._digest(picture.path)], view)
        sightings, vector = msgspec.msgpack.decode(kept, type=tuple[tuple[Sighting, ...], bytes])
        return sightings, np.frombuffer(vector, np.float32)

    def siglip_vector(self, text: str) -> Vectors:
        embed = self.analyst.viewer.encoder.embed_phrases
        return recall_vectors(("phrase", self._siglip), [in_modern_type(text)], embed).ravel()

    def bert_vectors(self, texts: Sequence[str]) -> Vectors:
        return recall_vectors(self._using(self._bert_model), texts, self._bert.embed)

    def resnet_vector(self, picture: Source) -> Vectors:
        def embed(_: list[str]) -> Vectors:
            return self._resnet.embed([open_picture(picture.path, picture.location).image])

        return recall_vectors(
            self._using(self._resnet_model), [self._digest(picture.path)], embed
        ).ravel()

    def _using(self, *models: Model) -> tuple[Model, ...]:
        self.used |= {model.name: model.version for model in models}
        return models

    @cached_property
    def _siglip(self) -> object:
        return hub.revision(self.analyst.viewer.encoder.model)

    @cached_property
    def _bert_model(self) -> Model:
        return Model(
            MULTILINGUAL_BERT, hub.locate(MULTILINGUAL_BERT).name
        )  # a hub model's folder is named for its commit

    @cached_property
    def _resnet_model(self) -> Model:
        return Model(RESNET, hub.locate(RESNET).name)
