"""An HTML page's text, as a reader sees it, and its metadata."""

import re
from pathlib import Path

from sensing.tables import read_text
from smellkg.records import Description
from smellkg.sources.blocks import Element, Layout, names, running_text
from smellkg.sources.descriptions import describe_fields
from smellkg.sources.markup import parse_html
from smellkg.sources.source import Document

HTML = Layout(
    blocks=names(
        "address article aside blockquote caption center dd div dt figcaption footer h1 h2 h3 h4 "
        "h5 h6 header hr li main ol p pre section summary table td th ul"
    ),
    skipped=names("title nav noscript script select style svg template"),
    line_breaks=names("br"),
)


def read_html(path: Path) -> Document:
    page = parse_html(read_text(path))
    return Document(running_text([page], HTML)[0], _description(page))


def html_text(markup: str) -> str:
    return running_text([parse_html(markup)], HTML)[0]


def _description(page: Element) -> Description:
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
