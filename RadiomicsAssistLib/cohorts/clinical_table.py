"""Joining a table of clinical values to a case list, by case or by patient."""

from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, Table, key_among, read_table, repeated


@dataclass(frozen=True)
class Joined:
    titles: dict[str, str] = field(default_factory=dict)
    # These two by case.
    rows: dict[str, dict[str, str]] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    decimal_mark: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.titles)


def join_clinical(cases: Table, path: Path, intake: Intake | None) -> Joined:
    """Without an intake, all its columns are wanted."""
    table = read_table(path, ID_COLUMNS)
    by_patient = "patient_id" in table.columns and "patient_id" in cases.columns and "case_id" not in table.columns
    table, key = table.with_case_ids(), "patient_id" if by_patient else "case_id"
    if blank := [line for line, row in table.rows if not row[key]]:
        raise Refusal(f"{path} has no {key} on line {listed(blank)}. Fill it in or delete the line.")
    if twice := repeated(row[key] for _, row in table.rows):
        raise Refusal(f"{path} has more than one row for {key} {twice}. Keep one of each.")
    wanted = (
        intake.clinical
        if intake
        else {title: ClinicalField() for key, title in table.titles.items() if key and key not in ID_COLUMNS}
    )
    fields = {key_among(table.titles, name): field for name, field in wanted.items()}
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
    numbers = [column for column, field in fields.items() if not field.choices]
    return Joined(table.titles, rows, problems, warnings, table.decimal_mark(numbers))


def _loosely(name: str) -> str:
    """As a spreadsheet may have changed it."""
    return name.casefold().removesuffix(".0").lstrip("0")
