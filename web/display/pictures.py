"""What to draw over a picture, and what to say under it."""

from collections.abc import Collection
from typing import NamedTuple

from smellkg.records import Picture, Review, Sighting


class Outline(NamedTuple):
    """A sighting's box in per cent of the picture, so that it fits at any size."""

    sighting: Sighting
    x: float
    y: float
    width: float
    height: float
    labelled: bool


class Seen(NamedTuple):
    concept: str
    score: float  # of its surest sighting that nobody has reviewed, if there is one
    review: Review | None  # only when all have been reviewed
    boxes: int
    reviewed: int


def outlines(picture: Picture, sought: Collection[str] | None) -> list[Outline]:
    """The surest first. Where labels would collide, as in a bowl of fruit, only it has one."""
    drawn: list[Outline] = []
    for sighting in _sightings(picture, sought):
        if sighting.box and picture.width and picture.height:
            sides = (picture.width, picture.height) * 2
            x, y, width, height = (
                round(100 * pixels / side, 2)
                for pixels, side in zip(sighting.box, sides, strict=True)
            )
            crowded = any(o.labelled and abs(o.x - x) < 30 and abs(o.y - y) < 9 for o in drawn)
            drawn.append(Outline(sighting, x, y, width, height, labelled=not crowded))
    return drawn


def seen_in(picture: Picture, sought: Collection[str] | None) -> list[Seen]:
    """Each concept once, the surest first."""
    by_concept: dict[str, list[Sighting]] = {}
    for sighting in _sightings(picture, sought):
        by_concept.setdefault(sighting.concept, []).append(sighting)
    return [_seen(found) for found in by_concept.values()]


def _seen(found: list[Sighting]) -> Seen:
    shown = next((each for each in found if not each.review), found[0])
    boxes, reviewed = sum(bool(s.box) for s in found), sum(bool(s.review) for s in found)
    return Seen(shown.concept, shown.score, shown.review, boxes, reviewed)


def _sightings(picture: Picture, sought: Collection[str] | None) -> list[Sighting]:
    wanted = [each for each in picture.sightings if sought is None or each.concept in sought]
    return sorted(wanted, key=lambda each: -each.score)
