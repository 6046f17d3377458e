"""What was done, in words, for the report's methods paragraph."""

import io
import json
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

import numpy as np
from ruamel.yaml import YAML

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.training.design import Design
from RadiomicsAssistLib.training.pipelines import Pipeline
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.roster import TRAINING

_LIBRARIES = (
    "numpy",
    "scipy",
    "scikit-learn",
    "imbalanced-learn",
    "xgboost",
    "xgboost-cpu",
    "catboost",
    "SimpleITK",
    "onnxruntime",
)
_RULES = {
    "best": "the pipeline with the highest mean AUC was chosen",
    "one-standard-error": "the best pipeline was given the fewest features whose AUC lay within one standard error of it",
    "vote": "the best pipeline of each classifier voted, weighted by its AUC",
}


def versions() -> dict[str, str]:
    found = {"radiomics-assist": __version__, "Python": python_version()}
    for name in _LIBRARIES:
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


def method_sentences(
    protocol: Protocol, intake: Intake, design: Design, pipelines: list[Pipeline], chosen: str
) -> list[str]:
    training, validation = design.datasets[TRAINING], protocol.validation
    sentences = [
        f"The features of the input '{name}' follow PyRadiomics' definitions, for {'the whole image' if wanted.region == 'whole' else 'the ROI'}, with its default settings but for {_settings(wanted.recipe.params.model_dump(mode='json', exclude_unset=True))}."
        for name, wanted in intake.inputs.items()
        if wanted.region != "none"
    ]
    if outline := intake.outline:
        sentences.append(f"Cases without a mask were outlined by the Auto3DSeg model {Path(outline.segmenter).name}.")
    if training.repeats is not None:
        kind = "a repeat outline" if training.repeats.shape[1] == 1 else "two computer-perturbed outlines"
        count = int((~np.isnan(training.repeats).all(axis=(1, 2))).sum())
        sentences.append(f"Reproducibility was measured on {kind} of {count} training cases.")
    if validation.test_fraction:
        sentences.append(
            f"{validation.test_fraction:.0%} of the patients, drawn at random within each class, were held out as an internal test cohort."
        )
    if validation.external_centres:
        sentences.append(f"The cases of {listed(validation.external_centres)} formed the external test cohort.")
    if validation.cohort_column:
        sentences.append(f"Cohorts were assigned by the column {validation.cohort_column}.")
    sentences.append(
        f"Of {len(training.features):,} candidate predictors, missing numbers were replaced by the {protocol.impute}, missing choices by the commonest, and choices were one-hot encoded."
    )
    if protocol.harmonise != "none":
        sentences.append(
            "Radiomic features were harmonised by parametric ComBat, fitted on the training centres without the outcome."
        )
    limit = f" (the best {protocol.vote_size} classifiers only)" * bool(protocol.vote_size)
    return [
        *sentences,
        f"{len(pipelines):,} pipeline(s) were compared in {validation.folds}-fold cross-validation, stratified and grouped by patient; {_RULES[protocol.combine]}{limit}.",
        "Probabilities were calibrated by Platt scaling of the out-of-fold predictions, and with two classes the threshold maximises a kernel-smoothed Youden index of them.",
        f"Performance was estimated by nested cross-validation: for each fold, every step, the search, the weights, the calibration and the threshold were fitted anew on the other {validation.folds - 1}.",
        f"The main model, fitted on all training cases, is: {chosen}.",
    ]


def _settings(params: dict[str, object]) -> str:
    return json.dumps(params, ensure_ascii=False).replace('"', "") if params else "none"
