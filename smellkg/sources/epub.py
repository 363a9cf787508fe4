"""An EPUB book's chapters in reading order, and what it says of the work."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from sensing.tables import decode
from smellkg.dates import years
from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources.archives import opened
from smellkg.sources.blocks import Element, running_text
from smellkg.sources.descriptions import describe_fields
from smellkg.sources.markup import first_text, parse_html, parse_xml
from smellkg.sources.source import Document
from smellkg.sources.web_pages import HTML

_FIRST_EBOOK_YEAR = 1990


def read_epub(path: Path) -> Document:
    with opened(path, "an EPUB book") as archive:
        container = parse_xml(archive.read("META-INF/container.xml"))
        package_path = next(iter(_attributes(container, "rootfile", "full-path")), "content.opf")
        package = parse_xml(archive.read(package_path))
        chapters = _chapters(package, posixpath.dirname(package_path))
        if archive.has("META-INF/encryption.xml"):  # also present when only fonts are obscured
            encryption = parse_xml(archive.read("META-INF/encryption.xml"))
            locked = _attributes(encryption, "CipherReference", "URI")
            if set(map(unquote, locked)) & set(chapters):
                raise SmellKGError("is encrypted (DRM), so its text cannot be read")
        pages = (parse_html(decode(archive.read(name), name)) for name in chapters)
        return Document(running_text(pages, HTML)[0], _description(package))


def _chapters(package: Element, folder: str) -> list[str]:
    """The names in the archive of the book's pages, in reading order."""
    addresses = {
        item.get("id"): unquote(item.get("href", ""))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "html")
    }
    spine = dict.fromkeys(_attributes(package, "itemref", "idref"))
    return [
        posixpath.normpath(posixpath.join(folder, addresses[item]))
        for item in spine
        if item in addresses
    ]


def _description(package: Element) -> Description:
    dates = [(date.text or "").partition("T0")[0] for date in package.iter("{*}date")]
    return describe_fields(
        title=first_text(package, "title"),
        author=first_text(package, "creator"),
        date=next(filter(_is_date_of_work, dates), None),
        language=first_text(package, "language"),
        rights=first_text(package, "rights"),
        source_url=first_text(package, "source"),
    )


def _is_date_of_work(date: str) -> bool:
    """A recent date is usually the e-book's own, and Calibre writes the year 101 for none."""
    span = years(date)
    return span is not None and 101 < span[0] < _FIRST_EBOOK_YEAR


def _attributes(root: Element, tag: str, attribute: str) -> list[str]:
    return [element.get(attribute, "") for element in root.iter("{*}" + tag)]
