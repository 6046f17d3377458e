"""From a case list or a feature table to the cohorts of a study."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.cases.columns import columns_for
from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.cohorts.clinical_table import Joined, join_clinical
from RadiomicsAssistLib.cohorts.runs import warnings_by_case
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.parameter_files import load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, Table, column_key, read_table, repeated
from RadiomicsAssistLib.training import audit
from RadiomicsAssistLib.training.dataset import CLINICAL, Dataset
from RadiomicsAssistLib.training.measuring import Study, measure_cohort
from RadiomicsAssistLib.training.outcomes import read_outcomes
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.recipes import listed_intake
from RadiomicsAssistLib.training.roster import PATIENT_COLUMNS, TRAINING, Roster, read_roster
from RadiomicsAssistLib.training.variables import read_variable

TABLE = "table"
_BOOKKEEPING = re.compile(r"(^|_)(diagnostics|general_info)_")
_VOLUME = re.compile(r"original_shape(2D)?_(VoxelVolume|MeshVolume|Volume|PixelSurface)$")


@dataclass(frozen=True)
class Source:
    path: Path
    is_table: bool
    outcome: str
    positive: str | None = None
    clinical_table: Path | None = None
    # For a table: the parameters that its features were extracted with, which lets the model take images.
    params: str | None = None


@dataclass
class Gathered:
    dataset: Dataset
    classes: list[str]
    roster: Roster
    # Its clinical fields are all that a user would have to type: for a table, every column.
    intake: Intake
    volumes: Array | None
    duplicates: list[tuple[int, int]]
    listed_cases: int
    findings: list[str] = field(default_factory=list)
    exclusions: dict[str, list[str]] = field(default_factory=dict)


def gather(
    protocol: Protocol,
    source: Source,
    needs_repeats: bool,
    run: Callable[[Study, list[ListedCase]], dict[str, Outcome]],
) -> Gathered:
    table, joined, exclusions = _read(source)
    findings, listed_cases = list(joined.warnings), len(table.rows) + sum(map(len, exclusions.values()))
    classes, outcomes = read_outcomes(table, table.column(source.outcome), protocol.classes, source.positive)
    roster = read_roster(table, protocol.validation, outcomes, protocol.seed)
    is_training = roster.cohorts == TRAINING
    intake = Intake.model_construct() if source.is_table else listed_intake(protocol, table, findings)

    declared = {table.column(name): field for name, field in (protocol.clinical or {}).items()}
    columns, marks = _predictors(table, protocol, source, intake), table.decimal_mark(table.columns)
    variables, sources = [], []
    for column in columns:
        mark = joined.decimal_mark if column in joined.columns else marks
        if variable := read_variable(table, column, declared.get(column), is_training, mark, findings):
            is_clinical = (
                not source.is_table or column in declared or column in joined.columns or variable.field.choices
            )
            if audit.is_identifier(column, variable.values) and column not in declared:
                findings.append(f"The column {variable.name} was left out: it numbers the cases.")
            else:
                variables.append(variable)
                sources.append(CLINICAL if is_clinical else TABLE)
    fields = {variable.name: variable.field for variable in variables}
    features, values = list(fields), np.reshape([variable.values for variable in variables], (-1, len(outcomes))).T
    levels, repeats = [len(field.choices) for field in fields.values()], None

    if source.is_table:
        sizes = [column for column, name in enumerate(features) if _VOLUME.search(name)]
        volumes, duplicates = (
            values[:, sizes[0]] if sizes else None,
            audit.duplicate_rows(values[:, np.equal(sources, TABLE)]),
        )
        if source.params:
            intake = _extracted_with(source.params, [n for n, s in zip(features, sources, strict=True) if s == TABLE])
            fields = {name: fields[name] for name, origin in zip(features, sources, strict=True) if origin == CLINICAL}
    else:
        measured = measure_cohort(table, intake, is_training, needs_repeats, run)
        intake, volumes, duplicates = measured.intake, measured.volumes, _duplicate_images(measured.signatures)
        for case_id, outcome in measured.outcomes.items():
            exclusions.setdefault(outcome.error, []).append(case_id) if outcome.error else None
        findings += warnings_by_case(measured.outcomes, most=5)
        if measured.repeats is not None:
            repeats = np.concatenate(
                [measured.repeats, np.zeros((*measured.repeats.shape[:2], len(features))) * measured.repeats[..., :1]],
                axis=2,
            )
        sources = [intake.source_of(name)[0] for name in measured.features] + sources
        levels, features = [0] * len(measured.features) + levels, measured.features + features
        values = np.hstack([measured.values, values])
    if not features:
        raise Refusal(f"{source.path} has no column to predict from. Add features or clinical values.")
    values = values.clip(-3e38, 3e38).astype(np.float32)
    patients = np.unique(roster.patients, return_inverse=True)[1]
    dataset = Dataset(features, values, np.array(levels), np.array(sources, object), outcomes, patients, None, repeats)
    intake = intake.model_copy(update={"clinical": fields})
    return Gathered(dataset, classes, roster, intake, volumes, duplicates, listed_cases, findings, exclusions)


def _read(source: Source) -> tuple[Table, Joined, dict[str, list[str]]]:
    """With the clinical table's columns, and without the cases that either table already rules out."""
    table = read_table(source.path, [*ID_COLUMNS, column_key(source.outcome)]).with_case_ids()
    if twice := repeated(table.cells("case_id")):
        raise Refusal(f"{table.path} has more than one row for the ID {twice}. Give each row its own case_id.")
    joined = join_clinical(table, source.clinical_table, None) if source.clinical_table else Joined()
    exclusions: dict[str, list[str]] = {}
    rows = []
    for line, row in table.rows:
        reason = "no row in the clinical table" * (row["case_id"] in joined.problems) or (
            source.is_table and row.get("error")
        )
        exclusions.setdefault(reason, []).append(row["case_id"]) if reason else rows.append(
            (line, joined.rows.get(row["case_id"], {}) | row)
        )
    if not rows:
        raise Refusal(
            f"{table.path} lists no usable case. {next(iter(joined.problems.values()), 'Add a row for each.')}"
        )
    return (
        replace(
            table,
            titles=table.titles | {key: title for key, title in joined.titles.items() if key not in table.titles},
            rows=rows,
        ),
        joined,
        exclusions,
    )


def _predictors(table: Table, protocol: Protocol, source: Source, intake: Intake) -> list[str]:
    validation = protocol.validation
    named = filter(None, [source.outcome, validation.cohort_column, validation.centre_column, *protocol.ignore])
    others = {*map(table.column, named), *ID_COLUMNS, *PATIENT_COLUMNS, "error"}
    declared = list(map(table.column, protocol.clinical or {}))
    if protocol.clinical is not None and not source.is_table:
        return [column for column in declared if column not in others]
    for kind in ("image", "mask", "roi", "series", "unit", "repeat_mask") if intake.inputs else ():
        others |= {kind, *(column for name in intake.inputs for column in columns_for(intake, name, kind))}
    return [column for column in table.columns if column not in others and not _BOOKKEEPING.search(column)]


def _extracted_with(params: str, names: list[str]) -> Intake:
    intake = Intake(inputs={IMAGE: ImageInput(recipe=Recipe(params=load_params(params)))})
    for name in names:
        try:
            intake.source_of(name)
        except ValueError:
            raise Refusal(f"With --params, the column {name} must be a feature of `extract`, or --clinical.") from None
    return intake


def _duplicate_images(signatures: list[list[str]]) -> list[tuple[int, int]]:
    cases = [case for case, own in enumerate(signatures) if own]
    by_input = zip(*(signatures[case] for case in cases), strict=True)
    return sorted({(cases[a], cases[b]) for own in by_input for a, b in audit.duplicate_images(list(own))})
