"""Pastes cut-out photographs onto paintings, since few of the free paintings are still lifes."""

import random
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from detectors.pictures.annotations import AnnotatedPicture
from detectors.pictures.boxes import Box, Detection, areas, intersections
from detectors.pictures.opening import open_picture

# Files of Tux Paint's stamps.
CUT_OUTS = {
    "apple": ["food/fruit/apple_*"],
    "lemon": ["food/fruit/lemon"],
    "orange": ["food/fruit/orange*"],
    "pear": ["food/fruit/pear"],
    "peach": ["food/fruit/apricot", "food/fruit/Apricot_whole"],
    "grape": ["food/fruit/grapes"],
    "cherry": ["food/fruit/Cherry_Stella"],
    "strawberry": ["food/fruit/?trawberry*"],
    "flower": ["plants/flowers/flower*", "plants/flowers/marigold", "plants/flowers/anemone_red"],
    "rose": ["plants/flowers/rose"],
    "cabbage": ["food/vegetables/*lettuce"],
    "meat": ["seasonal/christmas/Roast_turkey"],
    "fish": [f"animals/fish/{name}" for name in ("coraltrout", "dolphinfish", "bluegroper")],
    "lobster": ["animals/fish/lobster"],
    "jug": ["household/dishes/pitcher_small"],
    "cup": ["household/dishes/mug"],
    "drinking glass": ["household/dishes/glass"],
    "candle": ["seasonal/candle", "seasonal/hanukkah/holiday_candle"],
    "fire": ["naturalforces/fire"],
    "sheep": ["animals/mammals/bovines/sheep*"],
    "cow": ["animals/mammals/bovines/cow*"],
}
PER_PICTURE = 9


def collages(backgrounds: list[Path], stamps: Path, folder: Path) -> Iterator[AnnotatedPicture]:
    chance = random.Random(0)
    files = {
        name: sorted(file for pattern in patterns for file in stamps.glob(f"{pattern}.png"))
        for name, patterns in CUT_OUTS.items()
    }
    for number, background in enumerate(backgrounds):
        picture, objects = open_picture(background).image, []
        for name in chance.choices(list(files), k=PER_PICTURE):
            size = int(max(picture.size) * chance.uniform(0.07, 0.24))
            cut_out = _painted(Image.open(chance.choice(files[name])), size, chance)
            x = chance.randint(0, max(picture.width - cut_out.width, 0))
            y = chance.randint(0, max(picture.height - cut_out.height, 0))
            box = Box.from_pixels((x, y, *cut_out.size), *picture.size)
            placed = [each.box for each in objects]
            if not (intersections(placed, box)[:, 0] > 0.25 * areas(placed)).any():
                picture.paste(cut_out, (x, y), cut_out)
                objects.append(Detection(name, 1.0, box))
        picture.save(folder / f"collage-{number}.jpg", quality=82)
        yield AnnotatedPicture(folder / f"collage-{number}.jpg", objects)


def _painted(stamp: Image.Image, size: int, chance: random.Random) -> Image.Image:
    """Turned, dulled and softened, so that it does not stand out from the paint."""
    stamp = stamp.convert("RGBA").rotate(chance.gauss(0, 15), Image.Resampling.BILINEAR, True)
    stamp = ImageOps.contain(stamp.crop(stamp.getbbox()), (size, size))
    stamp = ImageEnhance.Color(stamp).enhance(chance.uniform(0.5, 1))
    stamp = ImageEnhance.Brightness(stamp).enhance(chance.uniform(0.45, 0.95))
    return stamp.filter(ImageFilter.GaussianBlur(chance.uniform(0.3, 1)))
