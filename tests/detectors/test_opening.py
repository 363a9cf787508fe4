import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from detectors.errors import DetectorError
from detectors.pictures.boxes import Box
from detectors.pictures.opening import WORKING_SIZE, open_picture


@pytest.fixture(scope="module")
def original(photographs):
    return Image.open(photographs["cat"]).convert("RGB")


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_a_rotated_photo_is_turned_upright(original, tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    original.rotate(90, expand=True).save(tmp_path / f"turned.{suffix}", exif=exif)
    opened = open_picture(tmp_path / f"turned.{suffix}")
    assert (opened.width, opened.height) == original.size
    assert difference(opened.image, original) < 5


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("P", "png"), ("RGBA", "png")])
def test_other_colour_modes_look_like_the_rgb_copy(original, tmp_path, mode, suffix):
    converted = original.quantize() if mode == "P" else original.convert(mode)
    converted.save(tmp_path / f"copy.{suffix}")
    assert difference(open_picture(tmp_path / f"copy.{suffix}").image, original) < 5


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_greyscale_is_not_clipped_to_white(original, tmp_path, bits):
    grey = original.convert("L")
    Image.fromarray(np.asarray(grey, np.uint16) << (bits - 8)).save(tmp_path / "deep.tif")
    assert difference(open_picture(tmp_path / "deep.tif").image, grey.convert("RGB")) < 1


def test_a_damaged_exif_block_never_escapes_as_another_error(tmp_path):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "abc", 282: 72.0})
    block, opened = exif.tobytes(), 0
    for position in range(6, len(block)):
        for value in (1, 5, 255):
            damaged = block[:position] + bytes([value]) + block[position + 1 :]
            Image.new("RGB", (8, 4)).save(tmp_path / "photo.jpg", exif=damaged)
            with suppress(DetectorError):
                opened += open_picture(tmp_path / "photo.jpg").width in (4, 8)
    assert opened > 2 * len(block)


def test_a_large_scan_is_reduced_but_keeps_its_size(tmp_path):
    Image.new("L", (20_000, 10_000), 90).save(tmp_path / "scan.jpg")
    opened = open_picture(tmp_path / "scan.jpg")
    assert (opened.width, opened.height) == (20_000, 10_000)
    assert opened.image.size == (WORKING_SIZE, WORKING_SIZE // 2)


def test_a_strip_keeps_at_least_one_pixel(tmp_path):
    Image.new("L", (30_000, 2)).save(tmp_path / "strip.png")
    assert open_picture(tmp_path / "strip.png").image.size == (WORKING_SIZE, 1)


@pytest.mark.parametrize("side", [21_000, 90_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(DetectorError, match=r"huge\.png: over 400 megapixels"):
        open_picture(path)


def test_files_that_are_no_whole_picture_are_named(original, tmp_path):
    original.save(tmp_path / "whole.jpg")
    cut = (tmp_path / "whole.jpg").read_bytes()[:5000]
    for name, content in {"cut.jpg": cut, "empty.jpg": b"", "page.jpg": b"<html>"}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(DetectorError, match=name):
            open_picture(tmp_path / name)


@given(st.tuples(*[st.floats(-1, 2)] * 4), st.integers(1, 9000), st.integers(1, 9000))
def test_a_box_in_pixels_lies_inside_the_picture_and_survives_a_round_trip(edges, width, height):
    x, y, w, h = pixels = Box(*edges).in_pixels(width, height)
    assert 0 <= x < x + w <= width
    assert 0 <= y < y + h <= height
    assert Box.from_pixels(pixels, width, height).in_pixels(width, height) == pixels
