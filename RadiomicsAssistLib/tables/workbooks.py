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

MAX_COLUMNS = 16_384


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet. A formula gives the value that was saved with it."""
    try:
        # It warns of styles and drawings that it does not keep.
        with warnings.catch_warnings(action="ignore"), closing(openpyxl.load_workbook(path, data_only=True)) as book:
            return {
                sheet.title: [(line, list(map(_shown, row))) for line, row in enumerate(sheet.iter_rows(), 1)]
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, TypeError, ValueError):
        raise Refusal(f"{path} is damaged, encrypted or no xlsx workbook. Save it again, without a password.") from None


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
