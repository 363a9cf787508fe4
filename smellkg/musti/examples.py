"""A pair as a matcher sees it: without its labels, and analysed as far as the matcher asks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from smellkg import matching
from smellkg.errors import USER_ERRORS, SmellKGError, one_line
from smellkg.musti.analyses import Analyses
from smellkg.musti.pairs import Pair
from smellkg.musti.pictures import Boxes, Pictures
from smellkg.records import Passage, Problem, Sighting
from smellkg.sources import Source
from smellkg.texts.languages import language_of

Shown = Source | tuple[Sighting, ...]  # a picture, or the boxes given in its place


class Example:
    def __init__(self, pair: Pair, shown: Shown, analyses: Analyses) -> None:
        if pair.text is None:
            raise SmellKGError("has no text")
        self.id, self.image, self.title, self.text = pair.id, pair.image, pair.title, pair.text
        self.language = language_of(pair.text, pair.language)
        self.analyses, self.vocabulary = analyses, analyses.analyst.vocabulary
        self._shown = shown
        analyses.expect(self.text, self.language, shown if isinstance(shown, Source) else None)

    @property
    def picture(self) -> Source:
        """The picture's file is at `picture.path`."""
        if not isinstance(self._shown, Source):
            raise SmellKGError("this method looks at the pictures, so it cannot take --boxes")
        return self._shown

    @cached_property
    def passages(self) -> list[Passage]:
        return self.analyses.passages(self.text, self.language)

    @cached_property
    def sightings(self) -> tuple[Sighting, ...]:
        shown = self._shown
        return self.analyses.view(shown)[0] if isinstance(shown, Source) else shown

    @cached_property
    def similarity(self) -> matching.Similarity | None:
        """SigLIP's cosine between a passage and the picture. Boxes have none."""
        if not isinstance(self._shown, Source):
            return None
        vector = self.analyses.view(self._shown)[1]
        cosine = cache(lambda text: float(self.analyses.siglip_vector(text) @ vector))
        return lambda passage: cosine(passage.text)

    @cached_property
    def match(self) -> matching.Match:
        """What `smellkg match` says."""
        return matching.match(self.passages, self.sightings, self.vocabulary, self.similarity)


def examples(
    pairs: Iterable[Pair], pictures: Pictures | Boxes, analyses: Analyses
) -> Iterator[Example | Problem]:
    """One result for each pair. A picture is looked for once, however many pairs have it."""

    @cache
    def find(image: str) -> Shown | Problem:
        try:
            shown = pictures.find(image)
            if isinstance(shown, Source):
                analyses.check(shown)
        except USER_ERRORS as error:
            return Problem(one_line(error))
        return shown

    for pair in pairs:
        shown = find(pair.image) if pair.image else Problem("has no image")
        if isinstance(shown, Problem):
            yield replace(shown, message=f"pair {pair.id}: {shown.message}")
            continue
        try:
            example = Example(pair, shown, analyses)
        except SmellKGError as error:
            yield Problem(f"pair {pair.id}: {error}")
        else:
            yield example
