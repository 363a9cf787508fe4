"""The sources behind a URL or a IIIF manifest."""

from collections.abc import Iterator
from pathlib import Path

from smellkg.errors import USER_ERRORS, SmellKGError, one_line
from smellkg.progress import progress
from smellkg.records import Description, Problem
from smellkg.sources.descriptions import filled, is_web_address, without_id
from smellkg.sources.downloads import Download, fetch
from smellkg.sources.iiif import is_manifest, read_manifest
from smellkg.sources.source import UNSUPPORTED, Source, kind_of


def remote_sources(
    location: str, description: Description, cache: Path | None
) -> Iterator[Source | Problem]:
    """What is at a URL, or in a saved manifest. `description` is the catalogue's, and wins."""
    try:
        if is_web_address(location):
            file = fetch(location, cache)
        else:  # a saved manifest may have come from anywhere
            file = Download(Path(location), Path(location).name, "the internet")
        if is_manifest(file.path):
            yield from _pictures(file, location, description, cache)
        elif kind := kind_of(file.path):
            yield Source(kind, file.path, location, file.name, description)
        else:
            yield Problem(f"{location}: {UNSUPPORTED}, nor a IIIF manifest")
    except USER_ERRORS as error:
        yield Problem(one_line(error))


def _pictures(
    manifest: Download, location: str, description: Description, cache: Path | None
) -> Iterator[Source | Problem]:
    canvases = read_manifest(manifest.path, location)
    if len(canvases) > 1:
        description = without_id(description)
    for number, canvas in enumerate(progress(canvases, "Downloading", "picture"), 1):
        try:
            if canvas.image_url is None:
                raise SmellKGError("has no picture")
            file = fetch(canvas.image_url, cache, named_from=manifest.network)
            if kind_of(file.path) != "picture":
                raise SmellKGError(f"{canvas.image_url}: is not a JPEG, PNG, TIFF or WebP picture")
        except USER_ERRORS as error:
            yield Problem(f"{location}, canvas {number}: {one_line(error)}")
        else:
            described = filled(description, canvas.description)
            yield Source("picture", file.path, canvas.image_url, file.name, described)
