"""From a case to an explained probability."""

from collections.abc import Callable

import numpy as np

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.cases.measurement import Measurement, measure
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.models.explanation import explain
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.models.result import Contribution, Prediction
from RadiomicsAssistLib.models.vote import calls

MAX_FRACTION_OUTSIDE = 0.05


def predict(
    model: Model, case: Case, *, explained: bool = True, report: Callable[[str], None] = lambda _: None
) -> Prediction:
    """`report` is told each stage as it begins."""
    manifest, ensemble, vote = model.manifest, model.ensemble, model.manifest.vote
    measurement = measure(case, model.intake, report=report)
    values = _usable_values(measurement, vote.features)
    lines = vote.harmonisation
    row = ensemble.prepared(np.array([values]), np.array([case.clinical[lines.field]], int) if lines else None)
    probabilities = ensemble.probabilities(row)
    if not np.isfinite(probabilities).all():
        raise Refusal("The model gives no probability for this case. Check that it is of the kind on its card.")
    called = int(calls(probabilities, vote.threshold)[0])
    shown = called if vote.threshold is None else 1

    baseline, contributions = None, []
    if explained:
        report("Explaining the probability")
        explanation = explain(ensemble, row[0])
        baseline = float(explanation.baselines[shown])
        for name, value, shap in zip(vote.features, values, explanation.contributions[:, shown].tolist(), strict=True):
            contributions.append(_contribution(measurement, name, value, shap))

    return Prediction(
        model=manifest.name,
        model_version=manifest.version,
        probabilities=dict(zip(manifest.classes, probabilities[0].tolist(), strict=True)),
        predicted=manifest.classes[called],
        explained_class=manifest.classes[shown],
        threshold=vote.threshold,
        baseline=baseline,
        contributions=sorted(contributions, key=lambda contribution: -abs(contribution.shap)),
        warnings=measurement.warnings + _doubts(model, case),
    )


def check_measurable(measurement: Measurement) -> None:
    """A model is neither trained on such a case nor applied to it."""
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


def _usable_values(measurement: Measurement, names: list[str]) -> list[float]:
    check_measurable(measurement)
    values = list(map(measurement.features.__getitem__, names))
    if (np.abs(values) > np.finfo(np.float32).max).any():
        raise Refusal("The case's values are far too large for the model. Check the image for fill values.")
    return values


def _doubts(model: Model, case: Case) -> list[str]:
    fields = model.intake.clinical
    missing = [fields[name].label or name for name, value in case.clinical.items() if np.isnan(value)]
    doubts = [f"The training cases' usual value stands in for {listed(missing)}."] * bool(missing)
    return doubts + [
        f"The model has not seen this {name}, so the case was not harmonised."
        for name, field in fields.items()
        if field.last_is_other and case.clinical[name] == len(field.choices) - 1
    ]


def _contribution(measurement: Measurement, name: str, value: float, shap: float) -> Contribution:
    intake = measurement.intake
    source, feature = intake.source_of(name)
    if feature is None:
        field = intake.clinical[source]
        if np.isnan(value):
            return Contribution(name, None, shap, field.label or source, "", "It was filled in.", "missing")
        choice = field.choices[int(value)] if field.choices else ""
        return Contribution(name, value, shap, field.label or source, field.unit, "A clinical value.", choice)
    words = catalog.describe(feature, intake.inputs[source].unit, measurement.regions[source].scan.facts.length_unit)
    label = f"{source}: {words.label}" if len(intake.inputs) > 1 else words.label
    return Contribution(name, value, shap, label, words.unit, words.meaning)
