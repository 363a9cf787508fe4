"""Picture files as 8-bit RGB, the right way up and small enough to analyse."""

import io
import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from detectors.errors import DetectorError

MAX_PIXELS = 400_000_000
WORKING_SIZE = 1600
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP")
SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp")

_PHOTOMETRIC = ExifTags.Base.PhotometricInterpretation
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit would refuse an ordinary museum scan


@dataclass(frozen=True)
class OpenPicture:
    """`image` may be reduced; `width` and `height` are the original's, as it is displayed."""

    image: Image.Image
    width: int
    height: int


def open_picture(path: Path, name: str | None = None) -> OpenPicture:
    """`name` is what errors call the picture."""
    name = name or str(path)
    with path.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):
                return _decode(Image.open(file, formats=FORMATS))
        except UnidentifiedImageError as error:
            raise DetectorError(f"{name}: not a JPEG, PNG, TIFF or WebP picture") from error
        except Image.DecompressionBombError as error:
            raise DetectorError(f"{name}: over {MAX_PIXELS // 10**6} megapixels") from error
        except (OSError, ValueError, SyntaxError, IndexError, struct.error) as error:
            raise DetectorError(f"{name}: the picture is damaged ({error})") from error


def reduced(
    image: Image.Image, side: int, resampling: Image.Resampling = Image.Resampling.BICUBIC
) -> Image.Image:
    """With no side longer than `side`. Pillow's `thumbnail` can leave a strip with no pixels."""
    if (scale := side / max(image.size)) >= 1:
        return image
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, resampling, reducing_gap=2)


def preview(image: Image.Image, side: int) -> bytes:
    """A reduced JPEG, without the original's comment."""
    reduced(image, side).save(jpeg := io.BytesIO(), "JPEG", quality=85, comment=b"")
    return jpeg.getvalue()


def _decode(image: Image.Image) -> OpenPicture:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    tags = image.getexif()
    # Pillow turns a TIFF upright by itself. Its function for the others fails on a damaged tag.
    orientation = None if image.format == "TIFF" else tags.get(ExifTags.Base.Orientation)
    width, height = image.size[::-1] if orientation in (5, 6, 7, 8) else image.size
    negative = image.mode.startswith("I;16") and tags.get(_PHOTOMETRIC) == 0  # zero is white
    image.draft(None, (WORKING_SIZE, WORKING_SIZE))  # a JPEG can be decoded at reduced size
    image.load()
    image = reduced(image, 2 * WORKING_SIZE, Image.Resampling.NEAREST)  # works in every mode
    image = reduced(ImageOps.invert(_as_rgb(image)) if negative else _as_rgb(image), WORKING_SIZE)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return OpenPicture(image, width, height)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        white = 2 ** np.ceil(np.log2(max(float(values.max()), 1)))  # scanners fill 12 to 16 bits
        image = Image.fromarray((values / white * 256).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
