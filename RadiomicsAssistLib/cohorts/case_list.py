"""Reading case lists."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from RadiomicsAssistLib.cases.case import CaseFiles
from RadiomicsAssistLib.cases.columns import case_files, cells_from_arguments, columns_for
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cohorts.clinical_table import Joined, join_clinical
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, Table, column_key, key_among, read_table, repeated


@dataclass(frozen=True)
class ListedCase:
    case_id: str
    files: CaseFiles
    columns: dict[str, str]
    # Why it cannot be computed, if that is known before any file is read.
    problem: str = ""
    # For the ICC filter: the case with a second reader's masks, or whether to make up such masks.
    repeat: CaseFiles | None = None
    perturb: bool = False


@dataclass(frozen=True)
class CaseList:
    cases: list[ListedCase]
    warnings: list[str]


@dataclass(frozen=True)
class ListOptions:
    # The command line's `roi`, `series` and `unit`, which stand in for an absent column or an empty cell.
    defaults: Mapping[str, list[str]] = field(default_factory=dict)
    clinical_table: Path | None = None
    register: bool = False


def read_cases(path: Path, intake: Intake | None = None, options: ListOptions | None = None) -> CaseList:
    """The default intake is one image, with or without a mask."""
    intake = intake or Intake.of_params(None)
    # A table of features, for a model that was trained on one, may have no column of IDs.
    table = read_table(path, [*ID_COLUMNS, *([] if intake.inputs else map(column_key, intake.clinical))])
    return cases_of(table.with_case_ids(), intake, options)


def cases_of(table: Table, intake: Intake, options: ListOptions | None = None) -> CaseList:
    path, options = table.path, options or ListOptions()
    _check(table, intake)
    joined = join_clinical(table, options.clinical_table, intake) if options.clinical_table else Joined()
    present = {*table.columns, *joined.columns}
    keys = {name: key_among(present, name) for name in intake.clinical}
    numbers = [keys[name] for name, wanted in intake.clinical.items() if not wanted.choices]
    if absent := [name for name, key in keys.items() if key not in present]:
        raise Refusal(f"{path} has no column {listed(absent)}. Add it, or give a table with --clinical-table.")

    cases, mark, locate = [], table.decimal_mark(numbers), partial(located, path.parent)
    defaults = cells_from_arguments(intake, options.defaults)
    for _, row in table.rows:
        further = joined.rows.get(row["case_id"], {})
        clinical = {
            name: (further[key], joined.decimal_mark) if further.get(key) else (row.get(key, ""), mark)
            for name, key in keys.items()
        }
        cells = defaults | {column: cell for column, cell in row.items() if cell}
        files = case_files(intake, cells, clinical, locate, register=options.register)
        second = {
            column.replace("repeat_mask", "mask"): cell for column, cell in cells.items() if "repeat_mask" in column
        }
        repeat = case_files(intake, cells | second, clinical, locate, register=options.register) if second else None
        cases.append(ListedCase(row["case_id"], files, further | row, joined.problems.get(row["case_id"], ""), repeat))
    return CaseList(cases, joined.warnings)


def _check(table: Table, intake: Intake) -> None:
    path, required = table.path, [["case_id"]]
    for name, wanted in intake.inputs.items():
        if wanted.region != "none":
            required.append(columns_for(intake, name, "image"))
            if not set(required[-1]) & set(table.columns):
                raise Refusal(f"{path} has no column '{name}' for the paths of that image. Add or rename one.")
    masks = {"mask", *(column for name in intake.inputs for column in columns_for(intake, name, "mask"))}
    if any(wanted.region in ("roi", "any") for wanted in intake.inputs.values()):
        known = {*map(column_key, intake.clinical), *(column for columns in required for column in columns)}
        similar = [
            column for column in table.columns if re.search("mask|seg|outline|contour", column) and column not in known
        ]
        if masks & set(table.columns):
            required += [] if intake.outline else [["mask", *masks]]
        # Whole images must not be measured, nor given outlines ignored, through a misspelling.
        elif similar:
            raise Refusal(f"{path} has no column 'mask'. Rename '{similar[0]}' to that, or delete it to do without.")
        elif intake.needs_roi and not intake.outline:
            raise Refusal(f"An outline is needed. Add a 'mask' column to {path}.")
    for line, row in table.rows:
        blank = [next(c for c in columns if c in row) for columns in required if not any(map(row.get, columns))]
        if blank:
            raise Refusal(f"Line {line} of {path} has no {' or '.join(blank)}. Fill it in or delete the line.")
    if not table.rows:
        raise Refusal(f"{path} lists no case. Add a row for each below the header.")
    if twice := repeated(row["case_id"] for _, row in table.rows):
        raise Refusal(f"{path} has more than one row for case_id {twice}. Give each row its own.")


def located(folder: Path, text: str) -> Path:
    # Windows' "Copy as path" adds the quotes.
    written = text.strip('"').replace("\\", "/")
    path = (folder / Path(written).expanduser()).absolute()
    if re.match("[A-Za-z]:/", written) and not Path(written).is_absolute():
        return Path(written)
    return path if os.path.lexists(path) else _respelt(path)


def _respelt(path: Path) -> Path:
    """A list from Windows or macOS may differ from a name in letter case, or in how its accents are composed."""
    if os.path.lexists(path) or path.parent == path:
        return path
    folder, name = _respelt(path.parent), unicodedata.normalize("NFC", path.name).casefold()
    alike = [other for other in folder.glob("*") if unicodedata.normalize("NFC", other.name).casefold() == name]
    return alike[0] if len(alike) == 1 else folder / path.name
