"""HTML pages and TEI editions."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from sensing.tables import read_text
from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources.blocks import Element, Layout, local_name, names, running_text
from smellkg.sources.descriptions import describe_fields
from smellkg.sources.source import Document

HTML = Layout(
    blocks=names(
        "address article aside blockquote caption center dd div dt figcaption footer h1 h2 h3 h4 "
        "h5 h6 header hr li main ol p pre section summary table td th ul"
    ),
    skipped=names("title nav noscript script select style svg template"),
    line_breaks=names("br"),
)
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


class _NothingOutside(etree.Resolver):
    """Tolerating repeated ids (`collect_ids=False`) makes libxml2 ask for the external DTD."""

    def resolve(self, url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string(" ", context)


def read_html(path: Path) -> Document:
    page = parse_html(read_text(path))
    return Document(running_text([page], HTML)[0], _html_description(page))


def html_text(markup: str) -> str:
    return running_text([parse_html(markup)], HTML)[0]


def read_tei(path: Path) -> Document:
    root = parse_xml(path.read_bytes())
    if local_name(root) not in ("TEI", "TEI.2", "teiCorpus"):
        raise SmellKGError(f"is XML but not TEI: its root is <{local_name(root)}>")
    description = _tei_description(root)
    _keep_one_reading(root)
    _move_notes_out_of_sentences(root)
    text, pages = running_text([root], _TEI)
    return Document(text, description, pages=pages)


def parse_html(markup: str) -> Element:
    # XHTML's <title/> would swallow the page.
    markup = re.sub(r"<(?:title|script|style)\b[^<>]*/>", "", markup)
    markup = re.sub(r"(?i)<br\s*/?>\s*<br\s*/?>", "<hr>", markup)  # old pages' paragraph break
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(markup.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise SmellKGError(f"cannot be read to its end ({fatal[0].message})")
    return etree.Element("html") if page is None else page


def parse_xml(content: bytes) -> Element:
    """The tree. libxml2 limits depth and entity expansion; nothing outside the file is loaded."""
    parser = etree.XMLParser(
        resolve_entities="internal", remove_comments=True, remove_pis=True, collect_ids=False
    )
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise SmellKGError(f"is not well-formed, self-contained XML ({error.msg})") from error


def first_text(root: Element, *paths: str) -> str | None:
    """The text at the first of the paths that has any. Steps match in every namespace."""
    for path in paths:
        for element in root.iterfind(re.sub(r"(?<![\w@'-])(?=[A-Za-z])", "{*}", f".//{path}")):
            if text := _flat_text(element) or element.get("when"):
                return text
    return None


def _flat_text(element: Element) -> str:
    etree.strip_elements(element, "{*}idno", "{*}note", with_tail=False)
    is_name_in_parts = element.find(".//{*}surname") is not None
    return (" " if is_name_in_parts else "").join(map(str, element.itertext())).strip()


def _html_description(page: Element) -> Description:
    meta = {
        re.sub(r"^dcterms\.", "dc.", name.lower()): tag.get("content")
        for tag in page.iter("meta")
        if (name := tag.get("name") or tag.get("property"))
    }
    links = {tag.get("rel"): tag.get("href") for tag in page.iter("link")}
    # Not <html lang>, which a site's template sets whatever the page quotes.
    return describe_fields(
        title=meta.get("dc.title") or meta.get("citation_title") or page.findtext("head/title"),
        author=meta.get("dc.creator") or meta.get("citation_author") or meta.get("author"),
        date=meta.get("dc.date") or meta.get("citation_publication_date"),
        language=meta.get("dc.language"),
        rights=meta.get("dc.rights") or links.get("license"),
        source_url=links.get("canonical"),
    )


def _tei_description(root: Element) -> Description:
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
