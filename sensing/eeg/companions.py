"""The files that an EEG header names. They must lie in its folder: it may be an upload."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sensing import limits
from sensing.errors import SensingError


def check_beside(header: Path, files: Iterable[Path]) -> None:
    """Links in the folder are its owner's own, as in a DataLad data set, and are not followed."""
    folders = [_plain(header).parent, header.resolve().parent]
    for file in files:
        if not any(map(_plain(file).is_relative_to, folders)):
            raise SensingError(
                f"{header}: names a file outside its own folder ({file.name}); "
                "put that beside it, and name it without a folder"
            )


def brainvision_files(header: Path) -> dict[str, str | bool]:
    """As MNE's `overrides`, so that it opens what was checked, however it reads the header."""
    limits.check(header, header.stat().st_size / 1e6, limits.HEADER_MEGABYTES, "MB")
    content = header.read_bytes()
    try:
        text = content.decode()
    except UnicodeDecodeError:  # the format's only other code page is "ANSI"
        text = content.decode("cp1252", "replace")
    data, markers = _field("DataFile", text), _field("MarkerFile", text)
    if not data:
        raise SensingError(f"{header}: is not a BrainVision header, or names no DataFile")
    check_beside(header, [header.parent / data, header.parent / markers])
    return {"data_fname": data, "marker_fname": markers or False}


def _field(name: str, text: str) -> str:
    found = re.search(rf"(?im)^[ \t]*{name}[ \t]*[=:](.*)", text)
    return found[1].strip() if found else ""


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
