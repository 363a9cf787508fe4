"""A TEI edition's text, in one reading, and what its header says of the work."""

from pathlib import Path

from lxml import etree

from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources.blocks import Element, Layout, local_name, names, running_text
from smellkg.sources.descriptions import describe_fields
from smellkg.sources.markup import first_text, parse_xml
from smellkg.sources.source import Document

_TEI = Layout(
    blocks=names(
        "ab argument back body byline cell closer div epigraph figure front head item lg list "
        "note opener p sp speaker stage text titlePart trailer"
    ),
    skipped=names("teiHeader facsimile standOff fw del rdg figDesc desc"),
    line_breaks=names("lb cb l"),
    page_breaks=names("pb"),
    characters={"space": " ", "gap": "…"},
)
_EDITED_READINGS = ("corr", "expan", "reg")


def read_tei(path: Path) -> Document:
    root = parse_xml(path.read_bytes())
    if local_name(root) not in ("TEI", "TEI.2", "teiCorpus"):
        raise SmellKGError(f"is XML but not TEI: its root is <{local_name(root)}>")
    description = _description(root)
    _keep_one_reading(root)
    _move_notes_out_of_sentences(root)
    text, pages = running_text([root], _TEI)
    return Document(text, description, pages=pages)


def _description(root: Element) -> Description:
    header = root.find("{*}teiHeader")
    if header is None:
        return Description()
    licence = header.find(".//{*}licence[@target]")
    # The file's own publicationStmt dates the digital edition, not the work.
    return describe_fields(
        title=first_text(header, "titleStmt/title", "sourceDesc//title"),
        author=first_text(header, "titleStmt/author", "sourceDesc//author"),
        date=first_text(header, "creation//date", "sourceDesc//origDate", "sourceDesc//date"),
        place=first_text(header, "sourceDesc//pubPlace", "sourceDesc//origPlace"),
        language=_main_language(header),
        source_url=first_text(header, "publicationStmt//idno[@type='URL']"),
        rights=first_text(header, "availability") if licence is None else licence.get("target"),
    )


def _main_language(header: Element) -> str | None:
    languages = header.findall(".//{*}langUsage/{*}language")
    return languages[0].get("ident") if len(languages) == 1 else None


def _keep_one_reading(root: Element) -> None:
    """Of an abbreviation and its expansion, or an error and its correction, keep the latter."""
    for choice in list(root.iter("{*}choice")):
        readings = sorted(choice, key=lambda reading: local_name(reading) not in _EDITED_READINGS)
        if readings:
            choice[:] = readings[:1]
            choice.text = readings[0].tail = None


def _move_notes_out_of_sentences(root: Element) -> None:
    for note in reversed(root.findall(".//{*}text//{*}note")):
        block = next(note.iterancestors("{*}p", "{*}lg", "{*}ab", "{*}head"), None)
        if block is not None:
            moved = etree.Element("note")
            moved.text, moved[:] = note.text, list(note)
            note.tag, note.text = "anchor", None
            block.addnext(moved)
