"""Tables as CSV. Standard library only."""

import csv
from pathlib import Path

from RadiomicsAssistLib.files import replacing

Row = dict[str, str | float]


def write_table(path: Path, rows: list[Row]) -> None:
    """The columns are those of all rows, with `error` last. What a row lacks is left empty."""
    columns = sorted(dict.fromkeys(column for row in rows for column in row), key=lambda column: column == "error")
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column, "")) for column in columns] for row in rows)


def _inert(cell: str | float) -> str | float:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
