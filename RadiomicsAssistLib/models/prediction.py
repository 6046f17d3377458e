"""From a case to an explained probability."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.cases.measurement import Measurement, measure
from RadiomicsAssistLib.cases.variation import features_when_shaved
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.deep.names import bar_label
from RadiomicsAssistLib.features.zones import MEANINGS, split_zone
from RadiomicsAssistLib.models.explanation import Explanation, explain
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.models.ranges import alternatives
from RadiomicsAssistLib.models.resemblance import check_resemblance
from RadiomicsAssistLib.models.result import Contribution, Prediction
from RadiomicsAssistLib.models.vote import calls

MAX_FRACTION_OUTSIDE = 0.05


def predict(
    model: Model,
    case: Case,
    *,
    explained: bool = True,
    report: Callable[[str], None] = lambda _: None,
    measured: Callable[[Measurement], None] = lambda _: None,
) -> Prediction:
    """`report` is told each stage as it begins. `measured` is given what the probability comes from."""
    manifest, ensemble, vote = model.manifest, model.ensemble, model.manifest.vote
    measurement = measure(case, model.intake, report=report, networks=model.networks)
    values = _usable_values(measurement, vote.features)
    measured(measurement)
    lines = vote.harmonisation
    centre = np.array([case.clinical[lines.field]], int) if lines else None
    row, unusual = ensemble.prepared(np.array([values]), centre), None
    if manifest.domain:
        features = dict(zip(vote.features, row[0].tolist(), strict=True))
        unusual = check_resemblance(
            manifest.domain,
            measurement,
            features,
            lambda name: _contribution(measurement, name, features[name]).label,
            ensemble.deep_distances(row[0]),
        )
    probabilities = ensemble.probabilities(row)
    if not np.isfinite(probabilities).all():
        raise Refusal("The model gives no probability for this case. Check that it is of the kind on its card.")
    called = int(calls(probabilities, vote.threshold)[0])

    shaved = measurement.features | features_when_shaved(measurement)
    others = alternatives(
        ensemble, row, ensemble.prepared(np.array([[shaved[name] for name in vote.features]]), centre)
    )
    every = np.vstack([probabilities, *others.values()])
    ranges = {name: [min(own), max(own)] for name, own in zip(manifest.classes, every.T.tolist(), strict=True)}
    prediction = Prediction(
        model=manifest.name,
        model_version=manifest.version,
        probabilities=dict(zip(manifest.classes, probabilities[0].tolist(), strict=True)),
        predicted=manifest.classes[called],
        explained_class=manifest.classes[called if vote.threshold is None else 1],
        threshold=vote.threshold,
        baseline=None,
        contributions=[],
        warnings=measurement.warnings + _doubts(model, case) + (unusual or []),
        ranges=ranges if others else {},
        range_sources=list(others),
        unusual=unusual,
    )
    if not explained:
        return prediction
    report("Explaining the probability")
    bars = [
        _deep_contribution(bar, len(ensemble.deep[bar]))
        if bar in ensemble.deep
        else _contribution(measurement, bar, value)
        for bar, value in zip(ensemble.bars, ensemble.bar_values(np.array([values]))[0].tolist(), strict=True)
    ]
    return _explained(prediction, explain(ensemble, row[0]), bars)


def _explained(prediction: Prediction, explanation: Explanation, bars: list[Contribution]) -> Prediction:
    classes, by_class = list(prediction.probabilities), explanation.contributions.T.tolist()
    names = [bar.feature for bar in bars]
    prediction = replace(
        prediction,
        contributions=bars,
        class_baselines=dict(zip(classes, explanation.baselines.tolist(), strict=True)),
        class_shap={name: dict(zip(names, own, strict=True)) for name, own in zip(classes, by_class, strict=True)},
    ).explaining(prediction.explained_class)
    # Of two classes, one's waterfall only mirrors the other's.
    return prediction if len(classes) > 2 else replace(prediction, class_baselines={}, class_shap={})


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


def _deep_contribution(bar: str, count: int) -> Contribution:
    meaning = f"What a neural network sees in the image: {count:,} numbers, which have no meaning one by one."
    return Contribution(bar, None, 0, bar_label(bar), "", meaning)


def _contribution(measurement: Measurement, name: str, value: float) -> Contribution:
    """Its `shap` is set for each class in turn."""
    intake = measurement.intake
    source, feature = intake.source_of(name)
    if feature is None:
        field = intake.clinical[source]
        if np.isnan(value):
            return Contribution(name, None, 0, field.label or source, "", "It was filled in.", "missing")
        choice = field.choices[int(value)] if field.choices else ""
        return Contribution(name, value, 0, field.label or source, field.unit, "A clinical value.", choice)
    zone, feature = split_zone(feature)
    lengths = "px" if zone else measurement.regions[source].scan.facts.length_unit
    words = catalog.describe(feature, intake.inputs[source].unit, lengths)
    label = ": ".join(filter(None, [source * (len(intake.inputs) > 1), zone.capitalize(), words.label]))
    where = f" Taken in {MEANINGS[zone]}, with the lesion scaled to a standard size." if zone else ""
    return Contribution(name, value, 0, label, words.unit, words.meaning + where)
