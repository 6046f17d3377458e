"""Joining a table of clinical values to a case list, by case or by patient."""

from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.reading import Table, column_key, read_table, repeated

_ID_COLUMNS = ("case_id", "patient_id")


@dataclass(frozen=True)
class Joined:
    columns: list[str] = field(default_factory=list)
    # These two by case.
    rows: dict[str, dict[str, str]] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    decimal_mark: str | None = None


def join_clinical(cases: Table, path: Path, intake: Intake) -> Joined:
    table = read_table(path, _ID_COLUMNS)
    key = next((column for column in _ID_COLUMNS if column in table.columns and column in cases.columns), None)
    if key is None:
        raise Refusal(f"{path} is by patient_id, and {cases.path} has no such column. Add it to the case list.")
    if blank := [line for line, row in table.rows if not row[key]]:
        raise Refusal(f"{path} has no {key} on line {listed(blank)}. Fill it in or delete the line.")
    if twice := repeated(row[key] for _, row in table.rows):
        raise Refusal(f"{path} has more than one row for {key} {twice}. Keep one of each.")
    fields = {column_key(name): wanted for name, wanted in intake.clinical.items()}
    if both := [column for column in fields if column in table.columns and column in cases.columns]:
        raise Refusal(f"Both {path} and {cases.path} have the column {listed(both)}. Keep it in one of them.")

    by_id, listed_ids = {row[key]: row for _, row in table.rows}, {row[key] for _, row in cases.rows}
    unmatched = [name for name in by_id if name not in listed_ids]
    lookalikes = {_loosely(name): name for name in unmatched}
    rows, problems = {}, {}
    for _, row in cases.rows:
        if row[key] in by_id:
            rows[row["case_id"]] = by_id[row[key]]
        else:
            similar = lookalikes.get(_loosely(row[key]))
            remedy = f"It has '{similar}', but IDs are text and must be spelt alike." if similar else "Add one."
            problems[row["case_id"]] = f"{path.name} has no row for {key} '{row[key]}'. {remedy}"
    warnings = [f"{path.name} has rows that match no case: {listed(unmatched, most=len(unmatched))}."] * bool(unmatched)
    numbers = [column for column, wanted in fields.items() if not wanted.choices]
    return Joined(table.columns, rows, problems, warnings, table.decimal_mark(numbers))


def _loosely(name: str) -> str:
    """As a spreadsheet may have changed it."""
    return name.casefold().removesuffix(".0").lstrip("0")
