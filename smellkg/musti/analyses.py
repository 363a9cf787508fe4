"""What the models make of a text or a picture, worked out once for each content and version."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Generic, TypeVar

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
from smellkg.errors import SmellKGError
from smellkg.matching import MIN_SIGHTING
from smellkg.records import Model, Passage, Problem, Sighting
from smellkg.sources import Source
from smellkg.storage.files import content_digest
from smellkg.texts.reader import Text

TEXTS_AT_ONCE = 256
PICTURES_AT_ONCE = 16

Key = TypeVar("Key")
Result = TypeVar("Result")
View = tuple[tuple[Sighting, ...], Vectors]


class _Ahead(Generic[Key, Result]):
    """Results that are worked out in batches, since the networks are faster so."""

    def __init__(self, work: Callable[[list[Key]], list[Result]], at_once: int) -> None:
        self._work, self._at_once = work, at_once
        self._expected: dict[Key, None] = {}
        self._done: dict[Key, Result] = {}

    def expect(self, key: Key) -> None:
        if key not in self._done:
            self._expected[key] = None

    def __getitem__(self, key: Key) -> Result:
        if key not in self._done:
            self._expected.pop(key, None)
            batch = [key, *islice(self._expected, self._at_once - 1)]
            self._done |= zip(batch, self._work(batch), strict=True)
            for each in batch[1:]:
                del self._expected[each]
        return self._done[key]


class Analyses:
    def __init__(self, analyst: Analyst) -> None:
        self.analyst = analyst
        self.used: dict[str, str] = {}  # the version of each model that has been asked
        self._bert, self._resnet = Bert(), ResNet()
        self._digest = cache(content_digest)
        self._sources: dict[str, Source] = {}
        self._passages = _Ahead(self._read_all, TEXTS_AT_ONCE)
        self._views = _Ahead(self._view_all, PICTURES_AT_ONCE)

    def check(self, picture: Source) -> None:
        """Raises unless the picture can be opened."""

        def opens(_: list[str]) -> list[bytes]:
            open_picture(picture.path, picture.location)
            return [b""]

        recall("opens", [self._digest(picture.path)], opens)

    def expect(self, text: str, language: str, picture: Source | None) -> None:
        """Once one text or picture is asked for, the next of these are analysed along with it."""
        self._passages.expect((text, language))
        if picture:
            self._views.expect(self._known(picture))

    def passages(self, text: str, language: str) -> list[Passage]:
        return self._passages[text, language]

    def view(self, picture: Source) -> View:
        """What the picture shows, and its SigLIP vector."""
        return self._views[self._known(picture)]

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

    def _read_all(self, texts: list[tuple[str, str]]) -> list[list[Passage]]:
        def read(new: list[tuple[str, str]]) -> list[bytes]:
            passages = self.analyst.reader.read([Text(*each) for each in new])
            return list(map(msgspec.msgpack.encode, passages))

        kept = recall(self._using(*self.analyst.text_models), texts, read)
        return [msgspec.msgpack.decode(each, type=list[Passage]) for each in kept]

    def _known(self, picture: Source) -> str:
        self._sources[digest := self._digest(picture.path)] = picture
        return digest

    def _view_all(self, digests: list[str]) -> list[View]:
        def view(new: list[str]) -> Iterator[bytes]:
            sources = [self._sources[digest] for digest in new]
            for viewed in self.analyst.viewer.view_files(sources, MIN_SIGHTING):
                if isinstance(viewed, Problem):  # it has changed since it was checked
                    raise SmellKGError(viewed.message)
                yield msgspec.msgpack.encode((viewed.picture.sightings, packed(viewed.embedding)))

        models = self._using(*self.analyst.picture_models), self._siglip, MIN_SIGHTING
        decoder = msgspec.msgpack.Decoder(tuple[tuple[Sighting, ...], bytes])
        kept = map(decoder.decode, recall(models, digests, view))
        return [(sightings, np.frombuffer(vector, np.float32)) for sightings, vector in kept]

    def _using(self, *models: Model) -> tuple[Model, ...]:
        self.used |= {model.name: model.version for model in models}
        return models

    @cached_property
    def _siglip(self) -> object:
        return hub.revision(self.analyst.viewer.encoder.model)

    @cached_property
    def _bert_model(self) -> Model:
        commit = hub.locate(MULTILINGUAL_BERT).name
        return Model(MULTILINGUAL_BERT, commit)

    @cached_property
    def _resnet_model(self) -> Model:
        return Model(RESNET, hub.locate(RESNET).name)
