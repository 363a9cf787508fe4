"""The text layer of a PDF, page by page."""

import re
import threading
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from smellkg.errors import SmellKGError
from smellkg.sources.descriptions import describe_properties
from smellkg.sources.source import Document, printable

MAX_PAGES = 20_000
MAX_CHARACTERS = 200_000_000
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents


def read_pdf(path: Path) -> Document:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as pdf:
            pages = _pages(pdf)
            title, author = _property(pdf, "Title"), _property(pdf, "Author")
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise SmellKGError("is encrypted; save a copy without a password") from error
        raise SmellKGError("is not a PDF, or is damaged") from error
    # Libraries put a page of their own text in front of a scanned book.
    with_text = sum(map(bool, pages))
    if 20 * with_text < len(pages):
        raise SmellKGError(f"has text on {with_text} of {len(pages)} pages; a scan needs OCR first")
    starts = accumulate((len(page) + 2 for page in pages[:-1]), initial=0)
    return Document("\n\n".join(pages), describe_properties(title, author), pages=tuple(starts))


def _pages(pdf: pypdfium2.PdfDocument) -> list[str]:
    if len(pdf) > MAX_PAGES:
        raise SmellKGError(f"has more than the limit of {MAX_PAGES:,} pages; split it")
    pages, room = [], MAX_CHARACTERS
    for number in range(len(pdf)):
        pages.append(_page_text(pdf, number))
        room -= len(pages[-1])
        if room < 0:
            raise SmellKGError(f"has more than the limit of {MAX_CHARACTERS:,} characters")
    return pages


def _page_text(pdf: pypdfium2.PdfDocument, number: int) -> str:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        text = printable(layer.get_text_range()).replace("\r\n", "\n")
    # PDFium puts one of these in place of a hyphen and the line end after it.
    return re.sub("[\x02\ufffe]", "-\n", text).replace("\0", "").strip()


def _property(pdf: pypdfium2.PdfDocument, name: str) -> str:
    try:
        return str(pdf.get_metadata_value(name))
    except UnicodeError:
        return ""
