"""A picture with its boxes drawn on."""

from PIL import Image, ImageDraw, ImageFont

from smellkg.records import Picture
from smellkg.vocabulary import Vocabulary

COLOUR = "#ffd84d"


def draw(image: Image.Image, picture: Picture, vocabulary: Vocabulary) -> Image.Image:
    """What was seen but not located is listed in the top left corner."""
    drawn, scale = image.copy(), image.width / picture.width
    pen, size = ImageDraw.Draw(drawn), max(max(image.size) // 50, 11)
    font, listed = ImageFont.load_default(size), 0
    for sighting in picture.sightings:
        if sighting.box:
            x, y, width, height = (value * scale for value in sighting.box)
            pen.rectangle((x, y, x + width, y + height), outline=COLOUR, width=size // 6)
        else:
            x, y, listed = 0, listed * size * 1.3, listed + 1
        caption = f"{vocabulary[sighting.concept].label} {sighting.score:.0%}"
        pen.text((x + 4, y + 2), caption, COLOUR, font, stroke_width=2, stroke_fill="black")
    return drawn
