"""Finds the vocabulary's concepts in pictures."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image

from detectors.pictures.boxes import Detection
from detectors.pictures.opening import OpenPicture, open_picture
from detectors.pictures.recogniser import VERSION, Recogniser, Sought
from detectors.pictures.siglip import Siglip, Vectors
from detectors.pictures.yolo import Yolo
from smellkg.errors import USER_ERRORS, one_line
from smellkg.records import MIN_SCORE, Picture, Problem, Sighting
from smellkg.sources import Source
from smellkg.vocabulary import Vocabulary

OPENED_AHEAD = 2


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

    def view(self, source: Source, min_score: float = MIN_SCORE) -> Viewed:
        return self._view(source, _open(source), min_score)

    def view_files(
        self, sources: Iterable[Source], min_score: float = MIN_SCORE
    ) -> Iterator[Viewed | Problem]:
        """One result for each file, in order. The next files are decoded in the meantime."""
        for source, opening in _opened_ahead(sources):
            try:
                opened = opening.result()
            except USER_ERRORS as error:
                yield Problem(one_line(error))
            else:
                yield self._view(source, opened, min_score)

    def propose(self, image: Image.Image) -> list[Detection]:
        """The detector's boxes, under the concepts of their classes."""
        found = [each for each in self.yolo.detect(image) if each.label in self._classes]
        return [replace(each, label=self._classes[each.label]) for each in found]

    def _view(self, source: Source, opened: OpenPicture, min_score: float) -> Viewed:
        recognition = self.recogniser.recognise(opened.image, self.propose(opened.image))
        size = opened.width, opened.height
        sightings = tuple(
            Sighting(each.label, round(each.score, 4), each.box and each.box.in_pixels(*size))
            for each in self._worth_showing(recognition.detections, min_score)
        )
        return Viewed(source, opened.image, Picture(*size, sightings), recognition.embedding)

    def _worth_showing(self, detections: list[Detection], min_score: float) -> list[Detection]:
        """Best first. An unlocated "fruit" says nothing new beside a surer apple."""
        kept = [each for each in detections if each.score >= min_score]
        # Who asks for doubtful candidates too wants each concept's own score, beside its boxes.
        implied = {each.label for each in kept if each.box and min_score >= MIN_SCORE}
        shown = []
        for each in sorted(kept, key=lambda each: -each.score):
            if each.box or each.label not in implied:
                shown.append(each)
                implied.update(self.vocabulary.ancestors(each.label))
        return shown

    @cached_property
    def recogniser(self) -> Recogniser:
        vocabulary, detected = self.vocabulary, set(self._classes.values())
        usual = detected.union(*map(vocabulary.ancestors, detected))
        sought = [
            Sought(
                concept.iri,
                concept.depiction or concept.label,
                kin={*vocabulary.ancestors(concept.iri), *vocabulary.descendants(concept.iri)},
                usual=concept.iri in usual,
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


def _open(source: Source) -> OpenPicture:
    return open_picture(source.path, source.location)


def _opened_ahead(sources: Iterable[Source]) -> Iterator[tuple[Source, Future[OpenPicture]]]:
    with ThreadPoolExecutor(1) as pool:
        waiting: deque[tuple[Source, Future[OpenPicture]]] = deque()
        for source in sources:
            waiting.append((source, pool.submit(_open, source)))
            if len(waiting) >= OPENED_AHEAD:
                yield waiting.popleft()
        yield from waiting
