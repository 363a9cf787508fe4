"""ENVI cubes: a text header, and raw numbers that are mapped a block at a time."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sensing import limits
from sensing.cells import readable
from sensing.errors import SensingError
from sensing.headers import column_name
from sensing.numerals import parse_numbers
from sensing.recordings import Array, Recording
from sensing.tables import read_text

_DATA_SUFFIXES = ("", ".raw", ".img", ".dat", ".bil", ".bip", ".bsq", ".bin", ".cube")
_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_AXES = {"bsq": "bls", "bil": "lbs", "bip": "lsb"}  # bands, lines and samples, slowest first
_FIELD = re.compile(r"^([^=;\n{}]+)=[^\S\n]*(?:\{([^}]*)\}?|([^\n]*))", re.MULTILINE)
_WHOLE = re.compile(r"[0-9]{1,18}")
_BLOCK_VALUES = 2**23  # mapped pages count as memory, so no more than this is mapped at once
_REFERENCE = re.compile(r"(white|dark)([ _-]?ref(erence)?([^a-z].*)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Cube:
    header: Path
    data: Path
    lines: int
    samples: int
    bands: int
    axes: str
    dtype: np.dtype[Any]
    offset: int
    fields: dict[str, str]

    def band_values(self, field: str) -> Array | None:
        if not self.fields.get(field):
            return None
        values = parse_numbers(re.findall(r"[^\s,]+", self.fields[field]), self.header)
        if np.isnan(values).any():
            raise SensingError(f"{self.header}: a value of {field!r} is not a number")
        if len(values) != self.bands:
            raise SensingError(f"{self.header}: has {self.bands} bands but {len(values)} {field}")
        return np.array(values)

    def mean_line(self, top: int = 0, bottom: int | None = None) -> Array:
        """The mean of some lines, of shape (samples, bands), without the values to ignore."""
        ignored = parse_numbers([self.fields.get("data ignore value", "")], self.header)[0]
        totals, counts = np.zeros((2, self.samples, self.bands))
        for bands, block in self._blocks(top, bottom or self.lines):
            usable = np.isfinite(block) & (block != ignored)
            totals[:, bands] += block.sum(axis=0, dtype=float, where=usable)
            counts[:, bands] += usable.sum(axis=0)
        mean = totals / np.where(counts, counts, np.nan)
        gains, offsets = map(self.band_values, ("data gain values", "data offset values"))
        scale = parse_numbers([self.fields.get("reflectance scale factor", "1")], self.header)[0]
        mean = mean * (1 if gains is None else gains) + (0 if offsets is None else offsets)
        return np.asarray(mean / (scale or 1))

    def _blocks(self, top: int, bottom: int) -> Iterator[tuple[slice, Array]]:
        """Blocks of shape (lines, samples, bands), each one stretch of the file."""
        depth = 1 if self.axes == "bls" else self.bands
        step = max(1, _BLOCK_VALUES // (self.samples * depth))
        for band in range(0, self.bands, depth):
            for line in range(top, bottom, step):
                sizes = {"l": min(step, bottom - line), "s": self.samples, "b": depth}
                before = (band * self.lines + line * depth) * self.samples
                offset = self.offset + before * self.dtype.itemsize
                shape = tuple(sizes[axis] for axis in self.axes)
                block = np.memmap(self.data, self.dtype, "r", offset, shape)
                yield slice(band, band + depth), block.transpose(*map(self.axes.index, "lsb"))


def find_header(path: Path) -> Path | None:
    """The header of a cube that is named by its header or by its data."""
    if path.suffix.lower() == ".hdr":
        return path
    stems = [path.name, path.stem] if path.name and path.suffix.lower() in _DATA_SUFFIXES else []
    headers = (path.with_name(stem + end) for stem in stems for end in (".hdr", ".HDR"))
    return next((header for header in headers if header.is_file()), None)


def reference_kind(path: Path) -> str | None:
    """Which reference a cube is, if it is named like `white.hdr` or `darkReference_1.hdr`."""
    named = _REFERENCE.fullmatch(path.stem)
    return named[1].lower() if named and find_header(path) else None


def references_beside(path: Path) -> dict[str, Path]:
    """The white and dark references in a cube's folder, where it has one of each sort."""
    if reference_kind(path):
        return {}
    names = filter(_REFERENCE.match, os.listdir(path.parent))  # noqa: PTH208, for a large folder
    headers = [path.parent / name for name in names if name.lower().endswith(".hdr")]
    found = {k: [h for h in headers if reference_kind(h) == k] for k in ("white", "dark")}
    if any(len(paths) > 1 for paths in found.values()):
        raise SensingError(f"{path}: several references lie beside it; name its white and dark")
    return {kind: paths[0] for kind, paths in found.items() if paths}


def open_cube(path: Path) -> Cube:
    if not path.is_file():
        raise SensingError(f"{path}: does not exist")
    if not (header := find_header(path)):
        raise SensingError(f"{path}: has no ENVI header (.hdr) beside it")
    typed = map(str.strip, read_text(header, limits.HEADER_MEGABYTES).splitlines())
    text = "\n".join(line for line in typed if line and not line.startswith((";", "```")))
    if not text.upper().startswith("ENVI"):
        raise SensingError(f"{header}: is not an ENVI header")
    fields = {column_name(k): (listed or one).strip() for k, listed, one in _FIELD.findall(text)}
    fields = {"header offset": "0", "byte order": "0"} | fields

    def whole(field: str, least: int = 1) -> int:
        if not _WHOLE.fullmatch(fields.get(field, "")) or int(fields[field]) < least:
            raise SensingError(f"{header}: {field!r} is missing, or is not a whole number")
        return int(fields[field])

    if whole("data type") not in _TYPES:
        raise SensingError(f"{header}: data type {fields['data type']} is not a real number type")
    if not (axes := _AXES.get(fields.get("interleave", "").lower())):
        raise SensingError(f"{header}: the interleave must be bsq, bil or bip")
    dtype = np.dtype((">" if whole("byte order", 0) else "<") + _TYPES[whole("data type")])
    endings = [*_DATA_SUFFIXES, *map(str.upper, _DATA_SUFFIXES)]
    beside = (header.with_name(header.stem + end) for end in endings)
    data = path if path != header else next((file for file in beside if file.is_file()), None)
    if data is None:
        raise SensingError(f"{header}: its data file is missing")
    lines, samples, bands = whole("lines"), whole("samples"), whole("bands")
    limits.check(header, bands, limits.COLUMNS, "bands")
    limits.check(header, samples * bands, limits.CUBE_LINE_VALUES, "values in a line")
    offset = whole("header offset", 0)
    needed = offset + lines * samples * bands * dtype.itemsize
    if (size := data.stat().st_size) < needed:
        raise SensingError(f"{data}: is cut off: it has {size} bytes of {needed}")
    return Cube(header, data, lines, samples, bands, axes, dtype, offset, fields)


@np.errstate(all="ignore")  # what overflows or has no value is flagged below
def read_cube(
    path: Path, white: Path | None = None, dark: Path | None = None, region: str | None = None
) -> Recording:
    """The mean spectrum of a region, `x y width height`, as (raw - dark) / (white - dark).

    A line camera's pixels differ across the line, so each is calibrated by its own references.
    """
    cube = open_cube(path)
    x, y, width, height = _parse_region(region, cube)
    line = cube.mean_line(y, y + height)
    floor = _reference(dark, cube) if dark else 0.0
    line = line - floor
    if white:
        span = _reference(white, cube) - floor
        line = line / np.where(span > 0, span, np.nan)
    usable = np.isfinite(readable(line[x : x + width]))
    counts = usable.sum(axis=0)
    if not counts.any():
        cause = "its white reference is no brighter than its dark" if white else "it has no values"
        raise SensingError(f"{path}: {cause}")
    spectrum = line[x : x + width].sum(axis=0, where=usable) / np.where(counts, counts, np.nan)
    wavelengths = cube.band_values("wavelength")
    units = cube.fields.get("wavelength units", "").lower()
    if wavelengths is not None and units.startswith(("micro", "um", "µm")):
        wavelengths = wavelengths * 1000
    lost = int(np.sum(counts == 0))
    cause = "white is no brighter than dark" if white else "no values"
    about = {
        "cube": f"{cube.lines} lines, {cube.samples} samples, {cube.dtype.name}",
        "calibration": ", ".join(file.name for file in (white, dark) if file) or "none",
    }
    return Recording(
        path,
        spectrum[None],
        ("spectrum",),
        wavelengths,
        columns=about,
        faults=(f"{lost} of {cube.bands} bands: {cause}",) if lost else (),
    )


def _reference(path: Path, cube: Cube) -> Array:
    reference = open_cube(path)
    if reference.bands != cube.bands:
        raise SensingError(
            f"{path}: has {reference.bands} bands, and {cube.header.name} has {cube.bands}"
        )
    line = reference.mean_line()
    if reference.samples == cube.samples:
        return line
    return np.asarray(np.nansum(line, axis=0) / np.isfinite(line).sum(axis=0))


def _parse_region(region: str | None, cube: Cube) -> tuple[int, int, int, int]:
    if not region:
        return 0, 0, cube.samples, cube.lines
    parts = re.findall(r"[^\s,;\[\]()]+", region)
    if len(parts) != 4 or not all(map(_WHOLE.fullmatch, parts)):
        raise SensingError(f"{cube.header}: the region {region!r} is not 'x y width height'")
    x, y, width, height = map(int, parts)
    if not (x < x + width <= cube.samples and y < y + height <= cube.lines):
        raise SensingError(
            f"{cube.header}: the region {region!r} is not within its "
            f"{cube.samples} by {cube.lines} pixels"
        )
    return x, y, width, height
