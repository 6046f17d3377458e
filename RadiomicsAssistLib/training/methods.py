"""What was done, in words, for the report's methods paragraph."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

import numpy as np
from ruamel.yaml import YAML

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cases.intake import ImageInput, Intake
from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.protocol import Protocol

_LIBRARIES = "numpy scipy scikit-learn imbalanced-learn xgboost xgboost-cpu catboost SimpleITK onnxruntime"
_RULES = {
    "best": "the one with the highest mean AUC was chosen",
    "one-standard-error": "the best was cut to the fewest features whose AUC lay within one standard error of it",
    "vote": "the best of each classifier voted, weighted by its AUC",
}


def versions(intake: Intake) -> dict[str, str]:
    found = {"radiomics-assist": __version__, "Python": python_version()}
    is_deep = intake.encoders or any(wanted.network for wanted in intake.inputs.values())
    for name in _LIBRARIES.split() + ["torch", "monai"] * bool(is_deep):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def as_yaml(protocol: Protocol, intake: Intake) -> str:
    """With the inputs as they were used. Their parameters are listed where they differ from PyRadiomics' defaults."""
    inputs = {name: wanted.model_dump(mode="json", exclude_unset=True) for name, wanted in intake.inputs.items()}
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(protocol.model_dump(mode="json") | {"inputs": inputs}, text)
    return text.getvalue()


def method_sentences(protocol: Protocol, intake: Intake, training: Dataset, pipelines: int, chosen: str) -> list[str]:
    return [*_measurement(intake, training), *_cohorts(protocol), *_modelling(protocol, training, pipelines, chosen)]


def _measurement(intake: Intake, training: Dataset) -> Iterator[str]:
    for name, wanted in intake.inputs.items():
        if wanted.region != "none":
            region = "the whole image" if wanted.region == "whole" else "the ROI"
            params = wanted.recipe.params.model_dump(mode="json", exclude_unset=True)
            changes = f" but for {json.dumps(params, ensure_ascii=False)}".replace('"', "") * bool(params)
            yield f"Features of {region} in '{name}' follow PyRadiomics' definitions and default settings{changes}."
            yield from _further_features(wanted)
    if outline := intake.outline:
        yield f"Any case without a mask was outlined by the Auto3DSeg model {Path(outline.segmenter).name}."
    if training.repeats is not None:
        kind = "a repeat outline" if training.repeats.shape[1] == 1 else "two computer-perturbed outlines"
        count = (~np.isnan(training.repeats).all(axis=(1, 2))).sum()
        yield f"Reproducibility was measured on {kind} of each of {count} training cases."


def _further_features(wanted: ImageInput) -> Iterator[str]:
    if zones := wanted.zones:
        yield f"Radiomic features were also taken in the zones {listed(zones.names)}, with each ROI scaled to one size."
    for encoder in wanted.used_encoders.values():
        yield f"Deep features came from the frozen encoder {encoder.source}, on views of {encoder.size} pixels."
    if network := wanted.network:
        yield (
            f"A 3D ResNet-{network.depth} gave {network.width:,} pooled features of the z-scored box, resampled to "
            f"{'x'.join(map(str, network.size))}. It was trained anew in every fold, for {network.epochs} epochs of "
            f"random crops and flips, on cross-entropy, with Adam from a rate of {network.learning_rate:g} down to 0."
        )


def _cohorts(protocol: Protocol) -> Iterator[str]:
    validation = protocol.validation
    if validation.cohort_column:
        yield f"Cohorts were assigned by the column {validation.cohort_column}."
    if validation.external_centres:
        yield f"The cases of {listed(validation.external_centres)} formed the external test cohort."
    if share := validation.test_fraction:
        yield f"{share:.0%} of the patients, drawn at random within each class, formed the internal test cohort."


def _modelling(protocol: Protocol, training: Dataset, pipelines: int, chosen: str) -> Iterator[str]:
    folds, limit = protocol.validation.folds or 0, f" (the best {protocol.vote_size} only)" * bool(protocol.vote_size)
    yield (
        f"There were {len(training.features):,} candidate predictors. Missing numbers were replaced by the "
        f"{protocol.impute} and missing choices by the commonest, and choices were one-hot encoded."
    )
    if protocol.harmonise != "none":
        yield "Radiomic features were harmonised by ComBat, fitted on the training centres without the outcome."
    yield (
        f"{pipelines:,} pipeline(s) were compared in {folds}-fold cross-validation, stratified and grouped by "
        f"patient; {_RULES[protocol.combine]}{limit}."
    )
    yield (
        "Probabilities were calibrated by Platt scaling of the out-of-fold predictions. With two classes, the "
        "threshold maximises their kernel-smoothed Youden index."
    )
    yield (
        "Performance was estimated by nested cross-validation: for each fold, every step, the search, the weights, "
        f"the calibration and the threshold were fitted anew on the other {folds - 1}."
    )
    yield f"The main model, fitted on all training cases, is: {chosen}."
