"""Word documents and EPUB books, which are both ZIP archives of markup."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from sensing.tables import decode
from smellkg.dates import years
from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources.blocks import Element, Layout, names, running_text
from smellkg.sources.descriptions import describe_fields, describe_properties
from smellkg.sources.markup import HTML, first_text, parse_html, parse_xml
from smellkg.sources.source import Document

MAX_UNPACKED_MEGABYTES = 100
_FIRST_EBOOK_YEAR = 1990
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_WORD = Layout(
    blocks=names("p"),
    skipped=names("pPr del moveFrom Fallback"),
    line_breaks=names("br cr"),
    characters={"tab": " ", "noBreakHyphen": "-"},
    text_in="t",
)


def read_docx(path: Path) -> Document:
    with path.open("rb") as file:
        if file.read(4) == _OLE_SIGNATURE:
            raise SmellKGError("is encrypted, or an old .doc; save it as .docx with no password")
    with _opened(path, "a Word document") as archive:
        body = "word/document2.xml" if archive.has("word/document2.xml") else "word/document.xml"
        notes = filter(archive.has, ["word/footnotes.xml", "word/endnotes.xml"])
        text, _ = running_text(map(archive.xml, [body, *notes]), _WORD)
        if not archive.has("docProps/core.xml"):
            return Document(text)
        properties = archive.xml("docProps/core.xml")
    title, author = first_text(properties, "title"), first_text(properties, "creator")
    return Document(text, describe_properties(title, author))


def read_epub(path: Path) -> Document:
    with _opened(path, "an EPUB book") as archive:
        paths = _attributes(archive.xml("META-INF/container.xml"), "rootfile", "full-path")
        package_path = next(iter(paths), "content.opf")
        package = archive.xml(package_path)
        chapters = _chapters(package, posixpath.dirname(package_path))
        if archive.has("META-INF/encryption.xml"):  # also present when only fonts are obscured
            locked = _attributes(archive.xml("META-INF/encryption.xml"), "CipherReference", "URI")
            if set(map(unquote, locked)) & set(chapters):
                raise SmellKGError("is encrypted (DRM), so its text cannot be read")
        pages = (parse_html(decode(archive.read(name), name)) for name in chapters)
        return Document(running_text(pages, HTML)[0], _epub_description(package))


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


def _epub_description(package: Element) -> Description:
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


class _Archive:
    """Unpacks members up to one limit for them all."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._room = MAX_UNPACKED_MEGABYTES * 10**6

    def has(self, name: str) -> bool:
        return name in self._archive.namelist()

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        self._room -= member.file_size
        if self._room < 0:
            raise SmellKGError(f"unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB")
        if member.flag_bits & 1:
            raise SmellKGError("is encrypted; save a copy without a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("the format does not allow its compression")
        with self._archive.open(member) as file:
            return file.read(member.file_size)  # bounds the work even if the size is a lie

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[_Archive]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield _Archive(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError) as error:
        cause = error.args[0] if error.args else "it is cut off"
        raise SmellKGError(f"is not {kind}, or is damaged ({cause})") from error
