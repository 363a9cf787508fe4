"""The cells of Excel and OpenDocument files, as they would be typed."""

import datetime
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)

from sensing import limits
from sensing.errors import SensingError

_NOTES = re.compile(r"notes?|read ?me|info(rmation)?|about|cover|instructions?|legend", re.I)
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_USE_OF_SHARED_TEXT = re.compile(rb"""\bt=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)


def sheet_rows(path: Path) -> Iterator[list[str]]:
    """The rows of the first sheet that is not hidden, empty or called something like Notes."""
    limits.check(path, path.stat().st_size / 1e6, limits.MEGABYTES, "MB")
    with path.open("rb") as file:
        try:
            if zipfile.is_zipfile(path):
                _check_unpacked(path)
            sheet = _first_with_data(CalamineWorkbook.from_filelike(file))
        except PasswordError as error:
            raise SensingError(f"{path}: is encrypted; save a copy without a password") from error
        except (*_DAMAGE, OSError) as error:
            if "Cell limit exceeded" in str(error):  # the library's own, which is higher
                limits.check(path, math.inf, limits.CELLS, "cells (rows times columns)")
            raise SensingError(f"{path}: is not a spreadsheet, or is damaged ({error})") from error
    if sheet:
        limits.check_shape(path, sheet.height, sheet.width)
        filled = (row for row in sheet.iter_rows() if row.count("") < len(row))
        yield from (list(map(_as_typed, row)) for row in filled)


def _first_with_data(book: CalamineWorkbook) -> CalamineSheet | None:
    shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
    names = sorted(shown, key=lambda name: bool(_NOTES.fullmatch(name.strip())))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    return next((sheet for sheet in sheets if sheet.height), None)


def _check_unpacked(path: Path) -> None:
    """Excel stores a text once, and the reader copies it into every cell that shows it."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        limits.check(path, size / 1e6, limits.MEGABYTES, "MB when unpacked")
        lengths = [
            len(text)
            for member in members
            if member.filename.lower().endswith("sharedstrings.xml")
            for text in _SHARED_TEXT.split(archive.read(member))[1:]
        ]
        # Only texts that are longer than a cell's own markup can multiply the size.
        for member in members if max(lengths, default=0) > 200 else []:
            uses = (int(use[1]) for use in _USE_OF_SHARED_TEXT.finditer(archive.read(member)))
            size = sum(lengths[n] for n in uses if n < len(lengths))
            limits.check(path, size / 1e6, limits.MEGABYTES, "MB when unpacked")


def _as_typed(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell)
