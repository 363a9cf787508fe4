"""The cache of downloaded files."""

import hashlib
import json
import re
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from detectors.cache import folder as cache_folder
from smellkg.errors import SmellKGError
from smellkg.sources.source import HTML_SUFFIXES, TEI_SUFFIXES, kind_of, printable
from smellkg.sources.transfer import Network, Reply, check_reach, transfer

FRESH_SECONDS = 3600  # pictures are kept for good; manifests and texts get edited
_FORMAT = "v1"
_SUFFIX_OF_TYPE = {
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/tiff": ".tif",
    "image/webp": ".webp",
    "text/plain": ".txt",
    "text/markdown": ".md",
    "text/html": ".html",
    "text/csv": ".csv",
    "text/xml": ".xml",
    "text/turtle": ".ttl",
    "application/xml": ".xml",
    "application/tei+xml": ".xml",
    "application/xhtml+xml": ".html",
    "application/json": ".json",
    "application/ld+json": ".json",
    "application/pdf": ".pdf",
    "application/epub+zip": ".epub",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}
_DATA_SUFFIXES = frozenset({".json", ".jsonld", ".ttl", ".trig", ".nt", ".nq", ".rdf", ".gz"})
_IIIF_IMAGE = re.compile(r"([^/]+)/[^/]+/[^/]+/!?[\d.]+/(?:default|native|color|gray)(\.\w+)$")


@dataclass(frozen=True)
class Download:
    path: Path
    name: str
    network: Network  # where its server is


def download(url: str, cache: Path | None = None) -> Path:
    """The cached copy of an http or https URL. Its suffix says what kind of file it is."""
    return fetch(url, cache).path


def fetch(url: str, cache: Path | None, named_from: Network | None = None) -> Download:
    """Download a URL that the user named, or that a file from the network `named_from` did."""
    folder = (cache or cache_folder() / "downloads") / _FORMAT
    entry = folder / hashlib.sha256(printable(url).encode()).hexdigest()[:32]
    if cached := _cached(entry):
        check_reach(url, cached.network, named_from)
        return cached
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        content, record = Path(scratch, "content"), Path(scratch, "record")
        with content.open("wb") as file:
            reply = transfer(url, file, named_from)
        name = _file_name(url, reply)
        suffix = _suffix(url, name, reply, content)
        facts = {"suffix": suffix, "name": name, "network": reply.network}
        record.write_text(json.dumps(facts), encoding="utf-8")
        path = content.replace(entry.with_suffix(suffix))
        record.replace(entry.with_suffix(".record"))
    return Download(path, name, reply.network)


def _cached(entry: Path) -> Download | None:
    try:
        facts = json.loads(entry.with_suffix(".record").read_bytes())
        path = entry.with_suffix(facts["suffix"])
        age = time.time() - path.stat().st_mtime
    except (OSError, ValueError):
        return None
    is_fresh = age < FRESH_SECONDS or kind_of(path) == "picture"
    return Download(path, facts["name"], facts["network"]) if is_fresh else None


def _file_name(url: str, reply: Reply) -> str:
    address = urlsplit(url)
    if image := _IIIF_IMAGE.search(address.path):  # these are all called default.jpg
        name = unquote(image[1]).removesuffix(image[2]) + image[2]
    else:
        name = reply.file_name or unquote(address.path)
    return printable(PurePosixPath(name.replace("\\", "/")).name or address.hostname or "")


def _suffix(url: str, name: str, reply: Reply, content: Path) -> str:
    """The name's own suffix if it is one that we know, else that of the media type."""
    named = PurePosixPath(name)
    suffix, typed = named.suffix.lower(), _SUFFIX_OF_TYPE.get(reply.media_type, "")
    with content.open("rb") as file:
        start = file.read(1000).lstrip()
    if not start:
        raise SmellKGError(f"{url}: the server sent an empty file")
    if kind_of(named) is None and suffix not in _DATA_SUFFIXES:
        return typed
    is_page = typed == ".html" and start.startswith(b"<")
    if is_page and suffix not in HTML_SUFFIXES | TEI_SUFFIXES:
        raise SmellKGError(f"{url}: the server sent a web page in place of the {suffix} file")
    return suffix
