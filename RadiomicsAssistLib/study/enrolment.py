"""The case list of a study: each case's truth and clinical values, and which cases are for practice."""

import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.cases.case import CaseFiles
from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cohorts.case_list import ListedCase, ListOptions, cases_of, located
from RadiomicsAssistLib.cohorts.clinical_table import join_clinical
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.study.readings import AIDED, UNAIDED
from RadiomicsAssistLib.study.settings import Settings
from RadiomicsAssistLib.tables.numbers import is_missing
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, PATIENT_COLUMNS, Table, column_key, read_table
from RadiomicsAssistLib.training.audit import copies_outcome
from RadiomicsAssistLib.training.outcomes import canonical, distinct_values
from RadiomicsAssistLib.validation import validated

MAX_CASES = 5_000
# Shorter IDs turn up in any number by chance.
_LEAST_ID_LENGTH = 5


@dataclass(frozen=True)
class EnrolledCase(ListedCase):
    """Its `files` are those that readers see."""

    number: int = 0
    for_model: CaseFiles = field(default_factory=CaseFiles)
    truth: str = ""
    patient: str = ""
    is_practice: bool = False
    # For each arm, by title.
    clinical: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Enrolment:
    cases: list[EnrolledCase]
    shown: Intake
    arms_with_roi: list[str]
    target: str
    warnings: list[str]


def enrol(settings: Settings, model: Model, home: Path) -> Enrolment:
    """`home` is the folder that the settings' paths start from."""
    table = read_table(located(home, settings.cases), ID_COLUMNS).with_case_ids()
    if len(table.rows) > MAX_CASES:
        raise Refusal(f"{table.path} lists {len(table.rows):,} cases. A study takes up to {MAX_CASES:,}.")
    further = located(home, settings.clinical_table) if settings.clinical_table else None
    options = ListOptions({}, further, settings.register_images)
    for_model = cases_of(table, model.intake, options)
    shown, arms_with_roi = _shown(settings, model, table)
    visible = cases_of(table, shown, ListOptions(register=settings.register_images)).cases

    table = _with_clinical(table, further) if further else table
    truths, target = _truths(table, settings, model.manifest.classes), _target(settings, model.manifest.classes)
    patient_column = next((column for column in PATIENT_COLUMNS if column in table.columns), None)
    patients = list(map(canonical, table.cells(patient_column))) if patient_column else [""] * len(truths)
    practice = _practice(table.cells("case_id"), patients, truths, settings)
    counted = Counter(truth == target for number, truth in enumerate(truths) if number not in practice)
    if min(counted[True], counted[False]) < 2:
        raise Refusal(
            f"Beside the {len(practice)} for practice there are {counted[True]} cases with {target} and "
            f"{counted[False]} without. List at least two of each."
        )
    unaided = settings.unaided.clinical or []
    titles = {UNAIDED: unaided, AIDED: unaided if settings.aided.clinical is None else settings.aided.clinical}
    columns = {arm: [_safe_column(table, title, settings, truths) for title in names] for arm, names in titles.items()}
    cases = [
        EnrolledCase(
            seen.case_id,
            seen.files,
            {},
            problem=measured.problem,
            number=number,
            for_model=measured.files,
            truth=truths[number],
            patient=patients[number],
            is_practice=number in practice,
            clinical={arm: {table.titles[key]: row[key] for key in keys} for arm, keys in columns.items()},
        )
        for number, (seen, measured, (_, row)) in enumerate(zip(visible, for_model.cases, table.rows, strict=True))
    ]
    return Enrolment(cases, shown, arms_with_roi, target, for_model.warnings)


def _shown(settings: Settings, model: Model, table: Table) -> tuple[Intake, list[str]]:
    """The images to show, and the arms that show the ROI on them."""
    own = {column_key(name): wanted for name, wanted in model.manifest.intake.inputs.items()}

    def intake(region: str) -> Intake:
        inputs = {
            name: own.get(column_key(name), ImageInput()).model_dump(include={"modality", "unit"}) | {"region": region}
            for name in settings.images or model.manifest.intake.inputs or [IMAGE]
        }
        return validated(Intake, {"inputs": inputs}, "Correct the study's images")

    unaided = has_masks(table) if settings.unaided.roi is None else settings.unaided.roi
    wanted = {UNAIDED: unaided, AIDED: unaided if settings.aided.roi is None else settings.aided.roi}
    arms = [arm for arm, is_shown in wanted.items() if is_shown]
    return intake("roi" if arms else "whole"), arms


def has_masks(table: Table) -> bool:
    return any("mask" in column and all(table.cells(column)) for column in table.columns)


def _with_clinical(table: Table, path: Path) -> Table:
    joined = join_clinical(table, path, None)
    if joined.problems:
        raise Refusal(next(iter(joined.problems.values())))
    rows = [(line, joined.rows[row["case_id"]] | row) for line, row in table.rows]
    return Table(table.path, joined.titles | table.titles, rows, table.usual_mark)


def suggested_classes(title: str, values: list[str], classes: list[str]) -> dict[str, str]:
    """What the truth's values mean, where that is beyond doubt: a class's name, or yes and no under a class's name."""
    names = {canonical(name): name for name in classes}
    if len(classes) == 2 and (named := names.get(canonical(title))):
        [other] = set(classes) - {named}
        names = (
            dict.fromkeys(("1", "yes", "y", "true"), named) | dict.fromkeys(("0", "no", "n", "false"), other) | names
        )
    return {value: names[canonical(value)] for value in values if canonical(value) in names}


def _truths(table: Table, settings: Settings, classes: list[str]) -> list[str]:
    cells = table.cells(column := table.column(settings.truth))
    title, values = table.titles[column], distinct_values(cells)
    stated = {value: _class_named(name, classes) for value, name in settings.classes.items()}
    meanings = {canonical(value): name for value, name in (suggested_classes(title, values, classes) | stated).items()}
    rows = zip(table.rows, cells, strict=True)
    if missing := [line for (line, _), cell in rows if is_missing(cell) and canonical(cell) not in meanings]:
        raise Refusal(f"The truth {title} is missing on line {listed(missing)} of {table.path}. Fill it in.")
    if unknown := [value for value in values if canonical(value) not in meanings]:
        raise Refusal(
            f"The truth {title} has the value {listed(unknown, 8)}, and the model's classes are {listed(classes)}. "
            f"Say which is which under 'classes', such as {{{unknown[0]}: {classes[0]}}}."
        )
    return [meanings[canonical(cell)] for cell in cells]


def _class_named(name: str, classes: list[str]) -> str:
    if found := [known for known in classes if canonical(known) == canonical(name)]:
        return found[0]
    raise Refusal(f"The model has no class '{name}'. Its classes are {listed(classes)}.")


def _target(settings: Settings, classes: list[str]) -> str:
    if settings.target is None and len(classes) > 2:
        raise Refusal(f"Name the condition whose likelihood readers rate, as 'target': one of {listed(classes)}.")
    return _class_named(settings.target or classes[1], classes)


def _practice(ids: list[str], patients: list[str], truths: list[str], settings: Settings) -> set[int]:
    if isinstance(settings.practice, list):
        if unknown := [name for name in settings.practice if name not in ids]:
            raise Refusal(f"The practice case {listed(unknown)} is not in the case list. Quote IDs such as '007'.")
        return set(map(ids.index, settings.practice))
    # Patients with no other case come first, so that practice shows nothing that counts; and the classes take turns.
    sizes, seen, keys = Counter(filter(None, patients)), Counter[str](), {}
    numbers = random.Random(settings.seed).sample(range(len(ids)), len(ids))
    for number in sorted(numbers, key=lambda number: sizes[patients[number]] > 1):
        seen[truths[number]] += 1
        keys[number] = sizes[patients[number]] > 1, seen[truths[number]]
    return set(sorted(keys, key=keys.__getitem__)[: settings.practice])


def _safe_column(table: Table, title: str, settings: Settings, truths: list[str]) -> str:
    cells = table.cells(column := table.column(title))
    codes = [np.unique(list(map(canonical, texts)), return_inverse=True)[1] for texts in (cells, truths)]
    if column == table.column(settings.truth) or copies_outcome(codes[0].astype(float), codes[1]):
        raise Refusal(f"The column {title} gives the truth away. Take it out of what readers see.")
    rows = (row for _, row in table.rows)
    names_case = any(
        len(row.get(key, "")) >= _LEAST_ID_LENGTH and row[key].casefold() in row[column].casefold()
        for row in rows
        for key in (*ID_COLUMNS, "image", "mask")
    )
    if column in ID_COLUMNS or names_case:
        raise Refusal(f"The column {title} holds a case's ID or path. Take it out of what readers see.")
    return column
