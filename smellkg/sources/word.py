"""A Word document's text as last edited, with its notes."""

from pathlib import Path

from smellkg.errors import SmellKGError
from smellkg.sources.archives import opened
from smellkg.sources.blocks import Layout, names, running_text
from smellkg.sources.descriptions import describe_properties
from smellkg.sources.markup import first_text, parse_xml
from smellkg.sources.source import Document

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
    with opened(path, "a Word document") as archive:
        body = "word/document2.xml" if archive.has("word/document2.xml") else "word/document.xml"
        notes = filter(archive.has, ["word/footnotes.xml", "word/endnotes.xml"])
        text, _ = running_text(map(parse_xml, map(archive.read, [body, *notes])), _WORD)
        if not archive.has("docProps/core.xml"):
            return Document(text)
        properties = parse_xml(archive.read("docProps/core.xml"))
    title, author = first_text(properties, "title"), first_text(properties, "creator")
    return Document(text, describe_properties(title, author))
