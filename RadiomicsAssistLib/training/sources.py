"""The table that a study starts from, and its columns as predictors."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from RadiomicsAssistLib.cases.columns import columns_for
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cohorts.clinical_table import Joined, join_clinical
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, Table, column_key, read_table, repeated
from RadiomicsAssistLib.training import audit
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.variables import Variable, read_variable

_BOOKKEEPING = re.compile(r"(^|_)(diagnostics|general_info)_")


@dataclass(frozen=True)
class Source:
    path: Path
    is_table: bool
    outcome: str
    positive: str | None = None
    clinical_table: Path | None = None
    # For a table: the parameters that its features were extracted with, which lets the model take images.
    params: str | None = None


def read_source(source: Source) -> tuple[Table, Joined, dict[str, list[str]]]:
    """With the clinical table's columns. The cases that either table rules out are returned apart, by reason."""
    table = read_table(source.path, [*ID_COLUMNS, column_key(source.outcome)]).with_case_ids()
    if twice := repeated(table.cells("case_id")):
        raise Refusal(f"{table.path} has more than one row for the ID {twice}. Give each row its own case_id.")
    joined = join_clinical(table, source.clinical_table, None) if source.clinical_table else Joined()
    exclusions: dict[str, list[str]] = {}
    rows = []
    for line, row in table.rows:
        if row["case_id"] in joined.problems:
            exclusions.setdefault("no row in the clinical table", []).append(row["case_id"])
        elif source.is_table and row.get("error"):
            exclusions.setdefault(row["error"], []).append(row["case_id"])
        else:
            rows.append((line, joined.rows.get(row["case_id"], {}) | row))
    if not rows:
        remedy = next(iter(joined.problems.values()), "Add a row for each.")
        raise Refusal(f"{table.path} lists no usable case. {remedy}")
    further = {key: title for key, title in joined.titles.items() if key not in table.titles}
    return replace(table, titles=table.titles | further, rows=rows), joined, exclusions


def read_predictors(
    table: Table, joined: Joined, columns: list[str], protocol: Protocol, is_training: Array, findings: list[str]
) -> dict[str, Variable]:
    """By column, without those that cannot be predictors."""
    declared = {table.column(name): field for name, field in (protocol.clinical or {}).items()}
    variables, own_mark = {}, table.decimal_mark([column for column in columns if column not in joined.titles])
    for column in columns:
        mark = joined.decimal_mark if column in joined.titles else own_mark
        variable = read_variable(table, column, declared.get(column), is_training, mark, findings)
        if variable and column not in declared and audit.is_identifier(column, variable.values):
            findings.append(f"The column {variable.name} was left out: it numbers the cases.")
        elif variable:
            variables[column] = variable
    return variables


def predictor_columns(table: Table, protocol: Protocol, source: Source, intake: Intake) -> list[str]:
    validation = protocol.validation
    named = filter(None, [source.outcome, validation.cohort_column, validation.centre_column, *protocol.ignore])
    others = {*map(table.column, named), *ID_COLUMNS, "error"}
    declared = list(map(table.column, protocol.clinical or {}))
    if protocol.clinical is not None and not source.is_table:
        return [column for column in declared if column not in others]
    for kind in ("image", "mask", "roi", "series", "unit", "repeat_mask") if intake.inputs else ():
        others |= {kind, *(column for name in intake.inputs for column in columns_for(intake, name, kind))}
    return [column for column in table.columns if column not in others and not _BOOKKEEPING.search(column)]
