"""Writing a table. CSV needs only the standard library, so Slicer's side uses it too."""

import csv
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing

Row = dict[str, str | float]
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(path: Path, rows: list[Row]) -> None:
    """As xlsx if the name asks for it, else as CSV."""
    if path.suffix.lower() != ".xlsx":
        return write_csv(path, rows)
    from RadiomicsAssistLib.tables.workbooks import MAX_COLUMNS, write_sheet

    if len((cells := _cells(rows))[0]) > MAX_COLUMNS:
        raise Refusal(f"A workbook holds {MAX_COLUMNS:,} columns, and there are {len(cells[0]):,}. Write a CSV file.")
    with replacing(path) as scratch:
        write_sheet(scratch, cells)


def write_csv(path: Path, rows: list[Row]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(_inert, row) for row in _cells(rows))


def _cells(rows: list[Row]) -> list[list[str | float]]:
    """The columns are those of all rows, with `error` last. What a row lacks is left empty."""
    columns = sorted(dict.fromkeys(column for row in rows for column in row), key=lambda column: column == "error")
    return [list(columns), *([row.get(column, "") for column in columns] for row in rows)]


def _inert(cell: str | float) -> str | float:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def as_written(cell: str) -> str:
    """The reverse of `_inert`, so that IDs and names in our own files still match those in the user's."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
