"""Who is in a study: each case's patient, centre and cohort."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.cohort.results import APPARENT, CROSS_VALIDATION
from RadiomicsAssistLib.tables.reading import PATIENT_COLUMNS, Table
from RadiomicsAssistLib.training.outcomes import canonical, distinct_values
from RadiomicsAssistLib.training.protocol import Validation
from RadiomicsAssistLib.training.splitting import assign_parts

TRAINING, INTERNAL_TEST, EXTERNAL_TEST = "training", "internal test", "external test"


@dataclass(frozen=True)
class Roster:
    """Arrays of text, with an entry for each row of the table."""

    case_ids: Array
    patients: Array
    cohorts: Array
    centres: Array | None


def read_roster(table: Table, validation: Validation, outcomes: Array, seed: int) -> Roster:
    case_ids = _filled(table, "case_id")
    patient_column = next((column for column in PATIENT_COLUMNS if column in table.columns), "case_id")
    patients, cohorts = _filled(table, patient_column), np.full(len(case_ids), TRAINING, object)
    if patient_column != "case_id":
        # Taking p7 and P7 for two patients could put one person on both sides of a split.
        spellings = {name.casefold(): name for name in patients}
        patients = np.array([spellings[name.casefold()] for name in patients], object)
    if validation.cohort_column:
        cohorts = _named(table, validation.cohort_column)
        cohorts[[canonical(name) in ("train", TRAINING) for name in cohorts]] = TRAINING
        if TRAINING not in cohorts or {APPARENT, CROSS_VALIDATION} & set(cohorts):
            raise Refusal(
                f"The column {validation.cohort_column} has {listed(distinct_values(list(cohorts)))}. Mark the "
                f"training cases 'train', and call no other cohort '{CROSS_VALIDATION}'."
            )
    centres = _named(table, validation.centre_column) if validation.centre_column else None
    for name in validation.external_centres if centres is not None else ():
        if not (
            is_external := np.array([canonical(centre) == canonical(name) for centre in np.asarray(centres)])
        ).any():
            raise Refusal(f"There is no centre '{name}'. The centres are {listed(sorted(set(np.asarray(centres))))}.")
        cohorts[is_external] = EXTERNAL_TEST
    if not (trains := np.flatnonzero(cohorts == TRAINING)).size:
        raise Refusal("Every centre is external, so none is left to train on. Name fewer.")
    if fraction := validation.test_fraction:
        parts = assign_parts(outcomes[trains], patients[trains], np.array([1 - fraction, fraction]), seed)
        cohorts[trains[parts == 1]] = INTERNAL_TEST
    if both := sorted(set(patients[cohorts == TRAINING]) & set(patients[cohorts != TRAINING])):
        raise Refusal(f"Patient {listed(both)} has cases in training and in a test cohort. Keep each patient in one.")
    return Roster(case_ids, patients, cohorts, centres)


def _filled(table: Table, column: str) -> Array:
    if blank := [line for line, row in table.rows if not row[column]]:
        raise Refusal(
            f"{table.path} has no {table.titles[column]} on line {listed(blank)}. Fill it in or delete the line."
        )
    return np.array(table.cells(column), object)


def _named(table: Table, title: str) -> Array:
    """With one spelling for each name."""
    cells = _filled(table, table.column(title))
    spellings = {canonical(name): name for name in distinct_values(list(cells))}
    return np.array([spellings[canonical(cell)] for cell in cells], object)
