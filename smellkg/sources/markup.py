"""HTML and XML as trees, within limits and with nothing loaded from outside the file."""

import re
from typing import Any

from lxml import etree

from smellkg.errors import SmellKGError
from smellkg.sources.blocks import Element

MAX_TAGS = 5_000_000  # a tree takes a few hundred bytes for each


class _NothingOutside(etree.Resolver):
    """Tolerating repeated ids (`collect_ids=False`) makes libxml2 ask for the external DTD."""

    def resolve(self, url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string(" ", context)


def parse_html(markup: str) -> Element:
    # XHTML's <title/> would swallow the page.
    markup = re.sub(r"<(?:title|script|style)\b[^<>]*/>", "", markup)
    markup = re.sub(r"(?i)<br\s*/?>\s*<br\s*/?>", "<hr>", markup)  # old pages' paragraph break
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(_within_limit(markup.encode()), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise _refusal("cannot be read to its end", fatal[0].message)
    return etree.Element("html") if page is None else page


def parse_xml(content: bytes) -> Element:
    """The tree. libxml2 limits depth and entity expansion; nothing outside the file is loaded."""
    parser = etree.XMLParser(
        resolve_entities="internal", remove_comments=True, remove_pis=True, collect_ids=False
    )
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(_within_limit(content), parser)
    except etree.XMLSyntaxError as error:
        raise _refusal("is not well-formed, self-contained XML", error.msg) from error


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


def _refusal(summary: str, message: str) -> SmellKGError:
    if depth := re.match(r"Excessive depth in document: (\d+)", message):
        return SmellKGError(f"nests more than the limit of {depth[1]} levels")
    return SmellKGError(f"{summary} ({message})")


def _within_limit(content: bytes) -> bytes:
    if content.count(b"<") > MAX_TAGS:
        raise SmellKGError(f"has more than the limit of {MAX_TAGS:,} tags; split it")
    return content
