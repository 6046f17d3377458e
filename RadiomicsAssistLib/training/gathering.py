"""From a case list or a feature table to the cohorts of a study."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.cohorts.runs import warnings_by_case
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.parameter_files import load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.traits import Traits
from RadiomicsAssistLib.training import audit
from RadiomicsAssistLib.training.dataset import CLINICAL, Dataset
from RadiomicsAssistLib.training.deep_inputs import with_deep_sources
from RadiomicsAssistLib.training.measuring import Measured, Study, measure_cohort
from RadiomicsAssistLib.training.outcomes import read_outcomes
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.recipes import listed_intake
from RadiomicsAssistLib.training.roster import TRAINING, Roster, read_roster
from RadiomicsAssistLib.training.sources import Source, predictor_columns, read_predictors, read_source

TABLE = "table"
_VOLUME = re.compile(r"original_shape(2D)?_(VoxelVolume|MeshVolume|Volume|PixelSurface)$")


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
    # Both by case ID, and empty for a table.
    traits: dict[str, Traits] = field(default_factory=dict)
    fingerprints: dict[str, list[str]] = field(default_factory=dict)


def gather(
    protocol: Protocol,
    source: Source,
    needs_repeats: bool,
    run: Callable[[Study, list[ListedCase]], dict[str, Outcome]],
) -> Gathered:
    table, joined, exclusions = read_source(source)
    findings, listed_cases = list(joined.warnings), len(table.rows) + sum(map(len, exclusions.values()))
    classes, outcomes = read_outcomes(table, table.column(source.outcome), protocol.classes, source.positive)
    roster = read_roster(table, protocol.validation, outcomes, protocol.seed)
    is_training = roster.cohorts == TRAINING
    intake = Intake.model_construct() if source.is_table else listed_intake(protocol, table, findings)
    intake = with_deep_sources(intake, protocol.network, findings)

    columns = predictor_columns(table, protocol, source, intake)
    variables = read_predictors(table, joined, columns, protocol, is_training, findings)
    clinical = {*map(table.column, protocol.clinical or {}), *joined.titles} if source.is_table else set(variables)
    fields = {variable.name: variable.field for variable in variables.values()}
    dataset = Dataset(
        list(fields),
        np.array([variable.values for variable in variables.values()], np.float32).reshape(-1, len(outcomes)).T,
        np.array([len(field.choices) for field in fields.values()], int),
        np.array(
            [CLINICAL if key in clinical or one.field.choices else TABLE for key, one in variables.items()], object
        ),
        outcomes,
        np.unique(roster.patients, return_inverse=True)[1],
    )
    intake = intake.model_copy(update={"clinical": fields})
    study = Gathered(dataset, classes, roster, intake, None, [], listed_cases, findings, exclusions)
    if source.is_table:
        _complete_from_table(study, source)
    else:
        if fields and protocol.clinical is None:
            findings.append(
                f"The columns {listed(fields)} were taken as clinical predictors. --ignore any that is none."
            )
        images_only = intake.model_copy(update={"clinical": {}})
        _complete_from_images(study, measure_cohort(table, images_only, is_training, needs_repeats, run))
    return study


def _complete_from_table(study: Gathered, source: Source) -> None:
    dataset = study.dataset
    if not dataset.features:
        raise Refusal(f"{source.path} has no column to predict from. Add features or clinical values.")
    measured = dataset.columns(dataset.sources == TABLE)
    sizes = [column for column, name in enumerate(dataset.features) if _VOLUME.search(name)]
    study.volumes = dataset.values[:, sizes[0]] if sizes else None
    study.duplicates = audit.duplicate_rows(measured.values)
    if source.params:
        intake = Intake(inputs={IMAGE: ImageInput(recipe=Recipe(params=load_params(source.params)))})
        for name in measured.features:
            try:
                intake.source_of(name)
            except ValueError:
                raise Refusal(f"With --params, the column {name} must be one of `extract`, or --clinical.") from None
        typed = {name: field for name, field in study.intake.clinical.items() if name not in measured.features}
        study.intake = intake.model_copy(update={"clinical": typed})


def _complete_from_images(study: Gathered, measured: Measured) -> None:
    for case_id, outcome in measured.outcomes.items():
        if outcome.error:
            study.exclusions.setdefault(outcome.error, []).append(case_id)
    study.findings += warnings_by_case(measured.outcomes, most=5)
    study.intake = measured.intake.model_copy(update={"clinical": study.intake.clinical})
    study.volumes, clinical = measured.volumes, study.dataset
    study.traits = dict(zip(study.roster.case_ids, measured.traits, strict=True))
    study.fingerprints = dict(zip(study.roster.case_ids, measured.fingerprints, strict=True))
    cases = [case for case, own in enumerate(measured.signatures) if own]
    by_input = zip(*(measured.signatures[case] for case in cases), strict=True)
    study.duplicates = sorted({(cases[a], cases[b]) for own in by_input for a, b in audit.duplicate_images(list(own))})
    sources = [measured.intake.source_of(name)[0] for name in measured.features]
    unrepeated = [(0, 0), (0, 0), (0, len(clinical.features))]
    study.dataset = replace(
        clinical,
        features=measured.features + clinical.features,
        values=np.hstack([measured.values.clip(-3e38, 3e38).astype(np.float32), clinical.values]),
        levels=np.concatenate([np.zeros(len(sources), int), clinical.levels]),
        sources=np.array([*sources, *clinical.sources], object),
        repeats=None if measured.repeats is None else np.pad(measured.repeats, unrepeated, constant_values=np.nan),
        cutouts=measured.cutouts,
    )
