"""Reading a table as text, so that an ID such as 007 stays what it is."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.numbers import decimal_mark_of

Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]
    # Each with its line number. Empty rows are left out.
    rows: list[tuple[int, dict[str, str]]]
    # What the file's kind implies: a point, unless its separator suggests a country with decimal commas.
    usual_mark: str | None

    def decimal_mark(self, columns: Collection[str]) -> str | None:
        """As these columns of numbers show it."""
        return decimal_mark_of(row.get(column, "") for _, row in self.rows for column in columns) or self.usual_mark


def column_key(title: str) -> str:
    """Headers match whatever their letter case, spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", title).strip().casefold())


def repeated(names: Iterable[str]) -> str:
    return listed(name for name, count in Counter(names).items() if count > 1)


def read_table(path: Path, id_columns: Collection[str]) -> Table:
    """The header is the first row that has one of `id_columns` and another column."""
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from RadiomicsAssistLib.tables.workbooks import read_sheets

            sheets = {name: _table(path, lines, id_columns, ".") for name, lines in read_sheets(path).items()}
            if len(found := [name for name, table in sheets.items() if table and table.rows]) > 1:
                raise Refusal(f"{path} has a table on several sheets: {listed(found)}. Save the right one by itself.")
            tables: Iterable[Table | None] = [*(sheets[name] for name in found), *sheets.values()]
        else:
            tables = (_table(path, lines, id_columns, mark) for lines, mark in _csv_readings(path))
        if table := next(filter(None, tables), None):
            return table
    except OSError as error:
        raise Refusal(f"Cannot read the table {path}: {error.strerror}. Check the path.") from None
    except (UnicodeDecodeError, csv.Error):
        raise Refusal(f"The table {path} is not CSV text in UTF-8. Save it as 'CSV UTF-8' or as xlsx.") from None
    raise Refusal(f"{path} has no header row with a column {' or '.join(id_columns)} and others. Add or rename it.")


def _csv_readings(path: Path) -> Iterator[tuple[Lines, str | None]]:
    text = path.read_text(encoding="utf-8-sig")
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        yield (
            [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader],
            "." * (delimiter == ",") or None,
        )


def _table(path: Path, lines: Lines, id_columns: Collection[str], usual_mark: str | None) -> Table | None:
    for index, (_, titles) in enumerate(lines):
        header = list(map(column_key, titles))
        if not set(header).isdisjoint(id_columns) and sum(map(bool, header)) > 1:
            body = [(line, cells) for line, cells in lines[index + 1 :] if any(cells)]
            break
    else:
        return None
    if twice := repeated(filter(None, header)):
        raise Refusal(f"{path} has more than one column named {twice}. Rename or delete one.")
    for line, cells in body:
        if any(cells[len(header) :]):
            raise Refusal(f"Line {line} of {path} has more cells than the header. Quote text that holds the separator.")
    rows = [(line, dict(zip_longest(header, cells[: len(header)], fillvalue=""))) for line, cells in body]
    return Table(path, list(filter(None, header)), rows, usual_mark)
