"""Finds the vocabulary's concepts in pictures."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image
from threadpoolctl import threadpool_limits

from detectors.pictures.boxes import Detection
from detectors.pictures.likeness import Sought
from detectors.pictures.opening import OpenPicture, open_picture
from detectors.pictures.recogniser import VERSION, Recogniser
from detectors.pictures.siglip import Siglip, Vectors
from detectors.pictures.yolo import Yolo
from smellkg.errors import USER_ERRORS, one_line
from smellkg.records import MIN_SCORE, Picture, Problem, Sighting
from smellkg.sources import Source
from smellkg.vocabulary import Vocabulary

AT_ONCE = 2


@dataclass(frozen=True)
class Viewed:
    source: Source
    image: Image.Image
    picture: Picture
    embedding: Vectors


class Viewer:
    def __init__(self, vocabulary: Vocabulary, yolo: Yolo, encoder: Siglip) -> None:
        self.vocabulary, self.yolo, self.encoder = vocabulary, yolo, encoder
        self.version = f"{VERSION}-{encoder.name}-{vocabulary.version}"
        self._loaded = False

    def view(self, source: Source, min_score: float = MIN_SCORE) -> Viewed:
        with _cores_for_networks():
            return self._view(source, _open(source), min_score)

    def view_files(
        self, sources: Iterable[Source], min_score: float = MIN_SCORE
    ) -> Iterator[Viewed | Problem]:
        """One result for each file, in order.

        While the networks work on one picture, the next is decoded and the last one's boxes are
        named. Only one is decoded at a time, since a scan may take gigabytes.
        """
        with (
            _cores_for_networks(),
            ThreadPoolExecutor(1) as decoder,
            ThreadPoolExecutor(AT_ONCE) as viewers,
        ):
            waiting: deque[Future[Viewed | Problem]] = deque()
            for source in sources:
                opening = decoder.submit(_open, source)
                waiting.append(viewers.submit(self._view_once_open, source, opening, min_score))
                # The first picture goes alone, and loads the models.
                if len(waiting) > AT_ONCE or not self._loaded:
                    yield waiting.popleft().result()
            yield from (each.result() for each in waiting)

    def propose(self, image: Image.Image) -> list[Detection]:
        """The detector's boxes, under the concepts of their classes."""
        found = [each for each in self.yolo.detect(image) if each.label in self._classes]
        return [replace(each, label=self._classes[each.label]) for each in found]

    def worth_showing(self, picture: Picture, min_score: float = MIN_SCORE) -> Picture:
        """Of sightings that come best first: an unlocated "fruit" adds nothing to a surer apple."""
        kept = [each for each in picture.sightings if each.score >= min_score]
        # Who asks for doubtful candidates too wants each concept's own score, beside its boxes.
        implied = {each.concept for each in kept if each.box and min_score >= MIN_SCORE}
        shown = []
        for each in kept:
            if each.box or each.concept not in implied:
                shown.append(each)
                implied.update(self.vocabulary.ancestors(each.concept))
        return replace(picture, sightings=tuple(shown))

    def _view_once_open(
        self, source: Source, opening: Future[OpenPicture], min_score: float
    ) -> Viewed | Problem:
        try:
            opened = opening.result()
        except USER_ERRORS as error:
            return Problem(one_line(error))
        return self._view(source, opened, min_score)

    def _view(self, source: Source, opened: OpenPicture, min_score: float) -> Viewed:
        recognition = self.recogniser.recognise(opened.image, self.propose(opened.image))
        self._loaded = True
        size = opened.width, opened.height
        sightings = tuple(
            Sighting(each.label, round(each.score, 4), each.box and each.box.in_pixels(*size))
            for each in sorted(recognition.detections, key=lambda each: -each.score)
            if each.score >= min_score
        )
        picture = self.worth_showing(Picture(*size, sightings), min_score)
        return Viewed(source, opened.image, picture, recognition.embedding)

    @cached_property
    def recogniser(self) -> Recogniser:
        vocabulary, detected = self.vocabulary, set(self._classes.values())
        usual = detected.union(*map(vocabulary.ancestors, detected))
        sought = [
            Sought(
                concept.iri,
                concept.depiction or concept.label,
                broader=set(vocabulary.ancestors(concept.iri)),
                usual=concept.iri in usual or "Gesture" in concept.kinds,
                boxed=not {"Place", "Gesture"} & set(concept.kinds),
            )
            for concept in vocabulary
            if concept.depiction or concept.iri in detected
        ]
        return Recogniser(self.encoder, sought)

    @cached_property
    def _classes(self) -> dict[str, str]:
        """The concept of each of the detector's classes that has one."""
        found = {name: self.vocabulary.class_named(name) for name in self.yolo.settings.classes}
        return {name: concept.iri for name, concept in found.items() if concept}


def _cores_for_networks() -> AbstractContextManager[object]:
    """NumPy gets one thread: after each small product, its idle ones would keep the cores busy."""
    limits: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limits


def _open(source: Source) -> OpenPicture:
    return open_picture(source.path, source.location)
