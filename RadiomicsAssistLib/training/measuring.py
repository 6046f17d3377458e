"""The features of a case list's images, with what the audit and the ICC filter need."""

import base64
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from RadiomicsAssistLib.cases.further_features import further_features
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import concerning, load_case
from RadiomicsAssistLib.cases.measurement import Measurement, measure
from RadiomicsAssistLib.cohorts.case_list import ListedCase, cases_of
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.deep.cutouts import cut_out
from RadiomicsAssistLib.features.extraction import extract
from RadiomicsAssistLib.images.scan import SUV
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.fingerprints import fingerprints_of
from RadiomicsAssistLib.models.prediction import check_measurable
from RadiomicsAssistLib.models.traits import Traits, size_of, traits_of
from RadiomicsAssistLib.tables.reading import Table
from RadiomicsAssistLib.tables.writing import Row
from RadiomicsAssistLib.training.audit import signature
from RadiomicsAssistLib.training.perturbation import perturbed
from RadiomicsAssistLib.training.recipes import completed, with_observed_kinds

PERTURBED_CASES, PERTURBATIONS = 30, 2
_ABOUT = "@"
# Raised when more is recorded of a case, so that an earlier journal is not taken for complete.
_RECORD_VERSION = 3


@dataclass(frozen=True)
class Study:
    intake: Intake

    def identity(self) -> str:
        return repr([self, _RECORD_VERSION, self.intake.model_dump(exclude_unset=True)])

    def __call__(self, case: ListedCase) -> Outcome:
        measurement = measure(load_case(case.files, self.intake), self.intake, networks={})
        check_measurable(measurement)
        repeats = []
        if case.repeat:
            repeats = [measure(load_case(case.repeat, self.intake), self.intake).features]
        elif case.perturb:
            repeats = [_perturbed(measurement, seed) for seed in range(PERTURBATIONS)]
        roi = next(iter(measurement.extractions.values())).prepared.alignment.roi
        scans = {name: region.scan for name, region in measurement.regions.items()}
        about = {
            "repeats": repeats,
            "volume": size_of(roi),
            "traits": traits_of(measurement),
            "signatures": [signature(scan.volume) for scan in scans.values()],
            "fingerprints": [
                fingerprint
                for name, extraction in measurement.extractions.items()
                for fingerprint in fingerprints_of(scans[name].volume, extraction.prepared.alignment.roi)
            ],
            "cutouts": _cutouts(measurement),
            "kinds": {name: [s.facts.modality, s.facts.unit, s.facts.length_unit] for name, s in scans.items()},
        }
        row: Row = {**measurement.features, _ABOUT: json.dumps(about)}
        return Outcome(row, measurement.warnings)


def _cutouts(measurement: Measurement) -> dict[str, str]:
    """In Base64, for the inputs that have a network."""
    found = {}
    for name, extraction in measurement.extractions.items():
        if network := measurement.intake.inputs[name].network:
            with concerning(name, measurement.intake):
                voxels = cut_out(measurement.regions[name].scan.volume, extraction.prepared.alignment.roi, network)
            found[name] = base64.b64encode(voxels.tobytes()).decode()
    return found


def _stacked_cutouts(abouts: list[dict[str, Any]], intake: Intake) -> dict[str, Array]:
    stacks = {
        name: np.zeros((len(abouts), *wanted.network.size[::-1]), np.float16)
        for name, wanted in intake.inputs.items()
        if wanted.network and wanted.region != "none"
    }
    for row, about in enumerate(abouts):
        for name, text in about.get("cutouts", {}).items():
            stacks[name][row].flat = np.frombuffer(base64.b64decode(text), np.float16)
    return stacks


def _perturbed(measurement: Measurement, seed: int) -> dict[str, float]:
    features: dict[str, float] = {}
    for name, extraction in measurement.extractions.items():
        scan, roi = measurement.regions[name].scan, perturbed(extraction.prepared.alignment.roi, seed)
        again = extract(scan.volume, roi, extraction.recipe, is_suv=scan.facts.unit == SUV).features
        again |= further_features(scan.volume, roi, measurement.intake.inputs[name], None)
        features |= {measurement.intake.feature_name(name, feature): value for feature, value in again.items()}
    return features


@dataclass(frozen=True)
class Measured:
    """The arrays have a row for each row of the table."""

    intake: Intake
    features: list[str]
    values: Array
    repeats: Array | None
    volumes: Array
    # By case, one for each input; none for a case that failed.
    signatures: list[list[str]]
    fingerprints: list[list[str]]
    traits: list[Traits]
    outcomes: dict[str, Outcome]
    cutouts: dict[str, Array]


def measure_cohort(
    table: Table,
    intake: Intake,
    is_training: Array,
    needs_repeats: bool,
    run: Callable[[Study, list[ListedCase]], dict[str, Outcome]],
) -> Measured:
    cases = cases_of(table, intake).cases
    intake = completed(intake, [case for case, trains in zip(cases, is_training, strict=True) if trains])
    if not needs_repeats:
        cases = [replace(case, repeat=None) for case in cases]
    elif not any(case.repeat for case in cases):
        drawn = sorted(
            np.flatnonzero(is_training), key=lambda row: hashlib.sha256(cases[row].case_id.encode()).digest()
        )
        cases = [replace(case, perturb=row in drawn[:PERTURBED_CASES]) for row, case in enumerate(cases)]
    outcomes = run(Study(intake), cases)
    rows = [outcomes[case.case_id].row for case in cases]
    if (
        len(failures := [f"{name}: {outcome.error}" for name, outcome in outcomes.items() if outcome.error])
        > len(cases) / 5
    ):
        raise Refusal(f"{len(failures)} of {len(cases)} cases cannot be measured. {listed(failures, most=3)}")
    abouts: list[dict[str, Any]] = [json.loads(str(row[_ABOUT])) if row else {} for row in rows]
    trained = [row for row, trains in zip(rows, is_training, strict=True) if trains and row]
    features = [name for name in dict.fromkeys(name for row in trained for name in row) if name != _ABOUT]
    repeats = np.full((len(rows), max(len(about.get("repeats", [])) for about in abouts), len(features)), np.nan)
    for row, about in enumerate(abouts):
        for place, repeat in enumerate(about.get("repeats", [])):
            repeats[row, place] = [repeat.get(name, np.nan) for name in features]
    return Measured(
        with_observed_kinds(intake, [about["kinds"] for about in abouts if about]),
        features,
        np.array([[row.get(name, np.nan) for name in features] for row in rows], float),
        repeats if repeats.size else None,
        np.array([about.get("volume", np.nan) for about in abouts]),
        [about.get("signatures", []) for about in abouts],
        [about.get("fingerprints", []) for about in abouts],
        [about.get("traits", {}) for about in abouts],
        outcomes,
        _stacked_cutouts(abouts, intake),
    )
