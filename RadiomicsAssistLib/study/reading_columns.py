"""The columns of a long table of reads, as people name and fill them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.study.imrmc import read_imrmc, with_truth_column
from RadiomicsAssistLib.tables.numbers import is_missing, parse_number
from RadiomicsAssistLib.tables.reading import Table, read_table
from RadiomicsAssistLib.training.outcomes import canonical

Value = TypeVar("Value")
# Each with its other names, of which the first one present is taken.
_REQUIRED = {
    "reader": ("reader_id", "readerid", "observer", "rater"),
    "modality": ("modality_id", "modalityid", "treatment", "arm"),
    "case": ("case_id", "caseid"),
    "rating": ("score", "likelihood"),
    "truth": ("ground_truth", "reference_standard"),
}
_OPTIONAL = ("diagnosis", "status", "seconds", "interrupted", "round", "experience")
_OF_THE_STUDY = ("model_probability", "model_diagnosis", "target", "simulated", "study_settings")
COLUMNS = (*_REQUIRED, *_OPTIONAL, *_OF_THE_STUDY)
IDS = ("reader", "modality", "case")


def read_columns(path: Path) -> Table:
    """With every one of COLUMNS under that name, empty if the file lacks it."""
    # The header is the first full row, unless a file of iMRMC says where its data begin.
    table = read_imrmc(path) or _long_table(path)
    others = _REQUIRED | {"experience": ("seniority",)}
    renamed = {next((c for c in (name, *others[name]) if c in table.titles), name): name for name in others}
    rows = [
        (line, dict.fromkeys(COLUMNS, "") | {renamed.get(key, key): _as_typed(cell) for key, cell in row.items()})
        for line, row in table.rows
    ]
    table = replace(table, titles={renamed.get(key, key): title for key, title in table.titles.items()}, rows=rows)
    if "truth" not in table.titles:
        table = with_truth_column(table)
    if lacking := [name for name in _REQUIRED if name not in table.titles]:
        raise Refusal(
            f"{path} has no column {listed(lacking)}. It needs a row for each read, with {listed(_REQUIRED)}, "
            f"and has {listed((table.titles[column] for column in table.columns), most=12)}."
        )
    if not table.rows:
        raise Refusal(f"{path} has no reads. Add a row for each.")
    for name in IDS:
        if lines := [line for line, row in table.rows if not row[name]]:
            raise Refusal(f"The {name} is empty on line {listed(lines, 8)} of {path}. Fill it in or delete the row.")
    return _with_one_spelling(table)


def _long_table(path: Path) -> Table:
    try:
        return read_table(path, ("reader", *_REQUIRED["reader"]))
    except Refusal as refusal:
        # The reader of tables words this one refusal for case lists.
        raise Refusal(str(refusal).replace("a column case_id and others", f"the columns {listed(_REQUIRED)}")) from None


def _as_typed(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _with_one_spelling(table: Table) -> Table:
    """`Aided` and `aided` are one modality, unless the table uses both for reads that are otherwise the same."""
    key, count = cache(canonical), _count_reads(table)
    for name in IDS:
        cells = list(dict.fromkeys(table.cells(name)))
        if len(spelling := {key(cell): cell for cell in reversed(cells)}) < len(cells):
            merged = replace(table, rows=[(line, row | {name: spelling[key(row[name])]}) for line, row in table.rows])
            table = merged if _count_reads(merged) == count else table
    return table


def _count_reads(table: Table) -> int:
    return len(set(zip(*map(table.cells, IDS), strict=True)))


def numbers(table: Table, column: str, least: float = -float("inf")) -> list[float | None]:
    """Percentages are taken as they are written, if the whole column has them."""
    cells = ["" if is_missing(cell) else cell for cell in table.cells(column)]
    if all(cell.endswith("%") for cell in cells if cell):
        cells = [re.sub(r"\s*%$", "", cell) for cell in cells]
    mark, values = table.decimal_mark(["rating", "seconds", "model_probability"]), []
    for (line, _), cell in zip(table.rows, cells, strict=True):
        subject = f"The {column} on line {line} of {table.path}" if cell else ""
        values.append(value := parse_number(cell, subject, mark) if cell else None)
        if value is not None and value < least:
            raise Refusal(f"{subject} is {cell}, which is below {least:g}. Correct it or leave it empty.")
    return values


def choices(table: Table, column: str, known: Mapping[str, Value]) -> list[Value | None]:
    """What each cell stands for, whatever its letter case."""
    meanings, key = {canonical(name): value for name, value in known.items()}, cache(canonical)
    for line, row in table.rows:
        if key(cell := row[column]) not in meanings and not is_missing(cell):
            raise Refusal(
                f"The {column} on line {line} of {table.path} is '{cell}', which is none of {listed(known)}. "
                "Correct it or leave it empty."
            )
    return [known[cell] if cell in known else meanings.get(key(cell)) for cell in table.cells(column)]


def one_for_each(table: Table, owner: str, what: str, values: list[Value | None]) -> dict[str, Value]:
    """What belongs to a case or a reader may stand in any of its rows, but these must agree."""
    found: dict[str, tuple[int, Value]] = {}
    for (line, row), value in zip(table.rows, values, strict=True):
        if value is not None and (first := found.setdefault(row[owner], (line, value)))[1] != value:
            raise Refusal(
                f"In {table.path} the {what} of {owner} {row[owner]} is {first[1]} on line {first[0]} and {value} on "
                f"line {line}. Correct one, or give different IDs if these are not the same {owner}."
            )
    return {name: value for name, (_, value) in found.items()}
