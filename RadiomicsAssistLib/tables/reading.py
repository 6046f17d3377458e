"""Reading a table as text, so that an ID such as 007 stays what it is."""

import csv
import difflib
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.limits import MAX_BYTES, check_extent, read_text
from RadiomicsAssistLib.tables.numbers import decimal_mark_of
from RadiomicsAssistLib.tables.writing import as_written

PATIENT_COLUMNS = ("patient_id", "patientid", "patient", "subject_id", "subject")
ID_COLUMNS = ("case_id", "id", "caseid", "case", "image_id", *PATIENT_COLUMNS)

_EXACT = "exactly "

Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    path: Path
    # Each column's key, with its header as it is written.
    titles: dict[str, str]
    # Each with its line number. Empty rows are left out.
    rows: list[tuple[int, dict[str, str]]]
    # What the file's kind implies: a point, unless its separator suggests a country with decimal commas.
    usual_mark: str | None

    @cached_property
    def columns(self) -> list[str]:
        return [column for column in self.titles if column]

    def column(self, title: str) -> str:
        """The key of a column that the user has named."""
        if (key := key_among(self.titles, title)) not in self.titles or not key:
            near = difflib.get_close_matches(key, self.columns, 5) or self.columns
            raise Refusal(
                f"{self.path} has no column '{title}'. It has {listed((self.titles[c] for c in near), most=12)}."
            )
        return key

    def cells(self, column: str) -> list[str]:
        return [row[column] for _, row in self.rows]

    def with_case_ids(self) -> "Table":
        """With a `case_id`: another column of IDs, the unnamed first one that R and pandas write, or the line."""
        if "case_id" in self.titles:
            return self
        candidates = [column for column in (*ID_COLUMNS, "") if column in self.titles and any(self.cells(column))]
        # A patient with several rows names none of them.
        source = next((c for c in candidates if c not in PATIENT_COLUMNS or not repeated(self.cells(c))), None)
        rows = [(line, row | {"case_id": f"line {line}" if source is None else row[source]}) for line, row in self.rows]
        return replace(self, titles={"case_id": "case_id"} | self.titles, rows=rows)

    def decimal_mark(self, columns: Collection[str]) -> str | None:
        """As these columns of numbers show it. A few thousand cells tell."""
        cells = (row.get(column, "") for column in columns for _, row in self.rows)
        return decimal_mark_of(islice(cells, 20_000)) or self.usual_mark


def column_key(title: str) -> str:
    """Headers match whatever their letter case, spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", title).strip().casefold())


def key_among(keys: Collection[str], title: str) -> str:
    """The key under which a table has this title, if it has it."""
    return _EXACT + title if _EXACT + title in keys else column_key(title)


def repeated(names: Iterable[str]) -> str:
    return listed(name for name, count in Counter(names).items() if count > 1)


def read_table(path: Path, id_columns: Collection[str] | None) -> Table:
    """The header is the first row that has one of `id_columns` and another column; with None, the first full one."""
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
        raise Refusal(f"Cannot read the table {path}: {error.strerror or error}. Check the path.") from None
    except (UnicodeDecodeError, csv.Error, EOFError, zlib.error):
        raise Refusal(f"The table {path} is not CSV text in UTF-8. Save it as 'CSV UTF-8' or as xlsx.") from None
    raise Refusal(f"{path} has no header row with a column case_id and others. Add or rename it.")


def _csv_readings(path: Path) -> Iterator[tuple[Lines, str | None]]:
    # macOS writes an accent as a character of its own, which would make two IDs of one.
    text = unicodedata.normalize("NFC", read_text(path))
    # Under the wrong separator a whole line is one field, and a line of features is longer than the default allows.
    csv.field_size_limit(MAX_BYTES)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        yield (
            [(reader.line_num, [as_written(cell.strip()) for cell in cells]) for cells in reader],
            "." * (delimiter == ",") or None,
        )


def _table(path: Path, lines: Lines, id_columns: Collection[str] | None, usual_mark: str | None) -> Table | None:
    width = len(lines[-1][1]) if lines else 0
    for index, (_, titles) in enumerate(lines):
        header = list(map(column_key, titles))
        is_header = 2 * sum(map(bool, header)) > width if id_columns is None else set(header) & set(id_columns)
        if is_header and sum(map(bool, header)) > 1:
            body = [(line, cells) for line, cells in lines[index + 1 :] if any(cells)]
            break
    else:
        return None
    check_extent(path, len(body), len(body) * len(header))
    # Features such as f_-1 and f_1 go by their exact titles.
    counts = Counter(column for column in header if column and column not in (*ID_COLUMNS, "image", "mask"))
    header = [_EXACT + title if counts[key] > 1 else key for key, title in zip(header, titles, strict=True)]
    if twice := repeated(column.removeprefix(_EXACT) for column in header if column):
        raise Refusal(f"{path} has more than one column named {twice}. Rename or delete one.")
    for line, cells in body:
        if any(cells[len(header) :]):
            raise Refusal(f"Line {line} of {path} has more cells than the header. Quote text that holds the separator.")
    # Of unnamed columns only a first one can matter.
    header = [column or " " * bool(place) for place, column in enumerate(header)]
    rows = [(line, dict(zip_longest(header, cells[: len(header)], fillvalue=""))) for line, cells in body]
    return Table(
        path, {column: title for column, title in zip(header, titles, strict=True) if column != " "}, rows, usual_mark
    )
