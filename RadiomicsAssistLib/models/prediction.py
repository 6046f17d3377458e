"""From a case to an explained probability."""

from collections.abc import Callable

import numpy as np

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.cases.measurement import Measurement, measure
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.models.explanation import explain
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.models.result import Contribution, Prediction

MAX_FRACTION_OUTSIDE = 0.05


def predict(
    model: Model, case: Case, *, explained: bool = True, report: Callable[[str], None] = lambda _: None
) -> Prediction:
    """`report` is told each stage as it begins."""
    manifest, ensemble = model.manifest, model.ensemble
    measurement = measure(case, model.intake, report=report)
    values = _usable_values(measurement, manifest.vote.features)
    row = np.array(values, dtype=np.float32)
    probability = float(ensemble.probabilities(row[None])[0])
    if not np.isfinite(probability):
        raise Refusal("The model gives no probability for this ROI. Check that the image is of the kind on its card.")

    baseline, contributions = None, []
    if explained:
        report("Explaining the probability")
        explanation = explain(ensemble.probabilities, row, probability, ensemble.background)
        baseline = explanation.baseline
        for name, value, shap in zip(manifest.vote.features, values, explanation.contributions.tolist(), strict=True):
            contributions.append(_contribution(measurement, name, value, shap))

    negative, positive = manifest.classes
    return Prediction(
        model=manifest.name,
        model_version=manifest.version,
        probabilities={negative: 1 - probability, positive: probability},
        predicted=positive if probability >= manifest.vote.threshold else negative,
        explained_class=positive,
        threshold=manifest.vote.threshold,
        baseline=baseline,
        contributions=sorted(contributions, key=lambda contribution: -abs(contribution.shap)),
        warnings=measurement.warnings,
    )


def _usable_values(measurement: Measurement, names: list[str]) -> list[float]:
    for name, extraction in measurement.extractions.items():
        with concerning(name, measurement.intake):
            if (outside := extraction.prepared.alignment.fraction_outside) > MAX_FRACTION_OUTSIDE:
                raise Refusal(
                    f"{outside:.0%} of the ROI lies outside the image. Check that it was drawn on this image."
                )
            if extraction.undefined:
                raise Refusal(
                    "The ROI's voxels are too few or too scattered to have a texture. Outline more of the lesion."
                )
    values = list(map(measurement.features.__getitem__, names))
    if max(map(abs, values)) > float(np.finfo(np.float32).max):
        raise Refusal("The case's values are far too large for the model. Check the image for fill values.")
    return values


def _contribution(measurement: Measurement, name: str, value: float, shap: float) -> Contribution:
    intake = measurement.intake
    source, feature = intake.source_of(name)
    if feature is None:
        field = intake.clinical[source]
        choice = field.choices[int(value)] if field.choices else ""
        return Contribution(name, value, shap, field.label or source, field.unit, "A clinical value.", choice)
    words = catalog.describe(feature, intake.inputs[source].unit, measurement.regions[source].scan.facts.length_unit)
    label = f"{source}: {words.label}" if len(intake.inputs) > 1 else words.label
    return Contribution(name, value, shap, label, words.unit, words.meaning)
