"""The cohorts and folds of a study, once the audit has had its say."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.cohort.results import Cohort
from RadiomicsAssistLib.training import audit
from RadiomicsAssistLib.training.dataset import CLINICAL, Dataset
from RadiomicsAssistLib.training.gathering import Gathered
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.roster import TRAINING
from RadiomicsAssistLib.training.search import left_out_sets
from RadiomicsAssistLib.training.splitting import assign_folds

OTHER_CENTRE = "another centre"
_LEAST_CASES_OF_CENTRE = 8
_FEW_CASES = 400
_SUSPICIOUS_AUC = 0.98


@dataclass(frozen=True)
class Design:
    # Both by cohort, the training one first.
    datasets: dict[str, Dataset]
    cohorts: dict[str, Cohort]
    folds: Array
    # With ComBat, the field that says where a case is from.
    centre_field: ClinicalField | None


def design_study(study: Gathered, protocol: Protocol) -> Design:
    """Adds to the study's findings and exclusions."""
    roster, dataset = study.roster, study.dataset
    is_used = ~np.isin(roster.case_ids, [name for names in study.exclusions.values() for name in names])
    is_training = (roster.cohorts == TRAINING) & is_used
    groups, is_copy = _duplicates(study, is_training, protocol.validation.keep_duplicates)
    dataset = replace(dataset, patients=groups)
    folds = _folds(dataset.rows(is_training), study.classes, protocol)
    dataset = dataset.columns(_honest_columns(dataset.rows(is_training), roster.case_ids[is_training], study.findings))
    centre_field = _centre_field(study, is_training, protocol)
    if centre_field and roster.centres is not None:
        known = [name for name in centre_field.choices if name != OTHER_CENTRE]
        dataset = replace(
            dataset, centres=np.array([known.index(c) if c in known else len(known) for c in roster.centres])
        )
    members = {
        name: (roster.cohorts == name) & is_used & ~is_copy
        for name in [TRAINING, *sorted(set(roster.cohorts) - {TRAINING})]
    }
    members = {name: rows for name, rows in members.items() if rows.any()}
    cohorts = {name: _described(study, dataset, rows) for name, rows in members.items()}
    return Design({name: dataset.rows(rows) for name, rows in members.items()}, cohorts, folds, centre_field)


def _duplicates(study: Gathered, is_training: Array, keep: bool) -> tuple[Array, Array]:
    """Each case's group for the folds, and whether it is a test case that repeats a training one."""
    patients, ids, is_copy = study.dataset.patients, study.roster.case_ids, np.zeros(len(is_training), bool)
    pairs = np.reshape(study.duplicates, (-1, 2)).astype(int)
    pairs = pairs[patients[pairs[:, 0]] != patients[pairs[:, 1]]]
    within, across = (pairs[is_training[pairs].sum(axis=1) == count] for count in (2, 1))
    if within.size:
        study.findings.append(
            f"{len(within)} pair(s) of training cases are duplicates or nearly so, and were kept in one fold: "
            f"{listed(map(' and '.join, ids[within]), most=10)}."
        )
    if (copies := np.unique(across[~is_training[across]])).size:
        consequence = "kept, so the test figures are optimistic" if keep else "left out of the test"
        study.findings.append(
            f"{copies.size} test case(s) duplicate a training case, or nearly, and were {consequence}: "
            f"{listed(ids[copies])}."
        )
        if not keep:
            is_copy[copies], study.exclusions["a duplicate of a training case"] = True, ids[copies].tolist()
    links = coo_array((np.ones(len(within)), tuple(patients[within].T)), shape=(patients.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][patients], is_copy


def _folds(training: Dataset, classes: list[str], protocol: Protocol) -> Array:
    sizes = [len(set(training.patients[training.outcomes == one])) for one in range(len(classes))]
    count = protocol.validation.folds or (10 if len(training.outcomes) <= _FEW_CASES and min(sizes) >= 20 else 5)
    for name, patients in zip(classes, sizes, strict=True):
        # With several classes a fold may lack a rare one, as long as every fit has it.
        if patients < (least := count if len(classes) == 2 else 3):
            remedy = (
                "Add cases, or lower --folds, which can be 3" if patients >= 3 else "Add cases, or check its spelling"
            )
            raise Refusal(
                f"The class '{name}' has {patients} training patient(s), and {count} folds need {least}. {remedy}."
            )
    folds = assign_folds(training.outcomes, training.patients, count, protocol.seed)
    for left_out in left_out_sets(count):
        if (
            absent := set(range(len(classes))) - set(training.outcomes[~np.isin(folds, left_out)])
            or len(set(folds)) < count
        ):
            name = classes[min(absent) if isinstance(absent, set) else 0]
            raise Refusal(
                f"The class '{name}' has too few training patients to be in every fit of {count} folds. Add cases."
            )
    return folds


def _honest_columns(training: Dataset, case_ids: Array, findings: list[str]) -> Array:
    values, outcomes, names = training.values, training.outcomes, np.array(training.features, object)
    is_empty = np.isnan(values).all(axis=0)
    has_few_values = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) < 30
    is_copy = np.array(
        [few and audit.copies_outcome(column, outcomes) for few, column in zip(has_few_values, values.T, strict=True)]
    )
    is_suspicious = (audit.separation(values, outcomes) >= _SUSPICIOUS_AUC) & ~is_copy
    for is_flagged, words in (
        (is_copy, "gives away the outcome: its few values settle every training case. It was left out"),
        (is_empty, "has no value in any training case, and was left out"),
        (is_suspicious, f"alone has an AUC of {_SUSPICIOUS_AUC} or more. If it can give away the outcome, --ignore it"),
    ):
        findings += [f"The predictor {listed(names[is_flagged], most=10)} {words}."] * bool(is_flagged.any())
    if not (is_kept := ~is_copy & ~is_empty).any():
        raise Refusal(f"No predictor is left. {' '.join(findings)}")
    return np.asarray(is_kept)


def _centre_field(study: Gathered, is_training: Array, protocol: Protocol) -> ClinicalField | None:
    if protocol.harmonise == "none" or (centres := study.roster.centres) is None:
        return None
    known, counts = np.unique(centres[is_training], return_counts=True)
    if len(known) < 2 or counts.min() < _LEAST_CASES_OF_CENTRE:
        sizes = listed(f"{name} ({count})" for name, count in zip(known, counts, strict=True))
        raise Refusal(
            f"ComBat needs two training centres, each with {_LEAST_CASES_OF_CENTRE} cases or more. There are {sizes}."
        )
    allows_others = protocol.harmonise == "combat-or-unharmonised"
    if (unseen := sorted(set(centres) - set(known))) and not allows_others:
        raise Refusal(
            f"ComBat cannot harmonise {listed(unseen)}, which is no training centre. Set 'harmonise: "
            "combat-or-unharmonised' to validate the model for such cases too."
        )
    return ClinicalField(choices=[*known, *[OTHER_CENTRE] * allows_others], last_is_other=allows_others)


def _described(study: Gathered, dataset: Dataset, rows: Array) -> Cohort:
    clinical = {}
    for column in np.flatnonzero(dataset.sources == CLINICAL):
        field, values = (
            study.intake.clinical[name := dataset.features[column]],
            dataset.values[rows, column].astype(float),
        )
        choices = np.array([*field.choices, ""], object)
        label = (field.label or name) + f" ({field.unit})" * bool(field.unit)
        clinical[label] = choices[np.nan_to_num(values, nan=-1).astype(int)] if field.choices else values
    centres, volumes = (None if part is None else part[rows] for part in (study.roster.centres, study.volumes))
    return Cohort(
        study.roster.case_ids[rows].tolist(),
        study.roster.patients[rows],
        dataset.outcomes[rows],
        centres,
        volumes,
        clinical,
    )
