"""Which files of a folder are recordings."""

from functools import cache
from itertools import islice
from pathlib import Path

from sensing import limits
from sensing.eeg.read import is_bids, is_bids_recording
from sensing.instruments import INSTRUMENTS
from sensing.manifests import MANIFEST_NAMES
from sensing.spectra.envi import find_header, reference_kind

_NOTE_NAMES = ("readme", "license", "licence", "notes")


def recording_files(folder: Path, instrument: str) -> list[Path]:
    """The instrument's files at any depth, without notes, hidden files, sidecars and references."""
    if is_bids(folder):
        found = sorted(filter(is_bids_recording, folder.glob("sub-*/**/*")))
        return found if instrument == "eeg" else []
    suffixes = INSTRUMENTS[instrument].suffixes
    named = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    found = list(islice(named, limits.RECORDINGS + 1))
    limits.check(folder, len(found), limits.RECORDINGS, "recordings")

    @cache
    def in_bids(inner: Path) -> bool:
        return inner != folder and (is_bids(inner) or in_bids(inner.parent))

    return [
        path
        for path in sorted(found)
        if path.is_file()
        and not any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
        and path.stem.lower() not in _NOTE_NAMES + MANIFEST_NAMES
        and (not in_bids(path.parent) or is_bids_recording(path))
        and not reference_kind(path)
        and find_header(path) in (None, path)
    ]
