"""Excel workbooks, read as the text that their cells show and written so that text stays text."""

import math
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.tables.limits import MAX_BYTES, check_extent, too_large
from RadiomicsAssistLib.zips import BoundedZip, TooLarge

MAX_COLUMNS = 16_384
_MOST_PARTS = 100_000


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet. A formula gives the value that was saved with it."""
    try:
        BoundedZip(path, MAX_BYTES, _MOST_PARTS).close()
        # It warns of styles and drawings that it does not keep.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            return {sheet.title: _lines(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except Refusal:
        raise
    except TooLarge:
        raise too_large(path) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, TypeError, ValueError):
        raise Refusal(f"{path} is damaged, encrypted or no xlsx workbook. Save it again, without a password.") from None


def _lines(path: Path, sheet: Any) -> list[tuple[int, list[str]]]:
    """Row by row, since a sheet's stated extent is often wrong, and one stray cell can make it billions."""
    sheet.reset_dimensions()
    lines, cells = [], 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        check_extent(path, line, cells := cells + len(row))
        if any(shown := list(map(_shown, row))):
            lines.append((line, shown))
    width = max((len(shown) for _, shown in lines), default=0)
    check_extent(path, len(lines), len(lines) * width)
    return [(line, shown + [""] * (width - len(shown))) for line, shown in lines]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{100 * value:.13g}%"
        # An ID typed as 007 is kept as the number 7 with the format 000.
        if value == int(value):
            return f"{int(value):0{len(cell.number_format) if re.fullmatch('0+', cell.number_format) else 1}d}"
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip().removesuffix(" 00:00:00")


def write_sheet(path: Path, rows: Iterable[list[str | float]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: str | float) -> Any:
        if not isinstance(value, str):
            return value if math.isfinite(value) else None
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        # Otherwise text that begins with = becomes a formula.
        text.data_type, text.number_format = "s", "@"
        return text if value else None

    for row in rows:
        sheet.append(list(map(cell, row)))
    book.save(path)
