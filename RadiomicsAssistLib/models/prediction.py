"""From an image and an ROI to an explained probability."""

from collections.abc import Callable

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.extraction import Extraction, extract
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.explanation import explain
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.models.result import Contribution, Prediction

MAX_FRACTION_OUTSIDE = 0.05


def predict(
    model: Model, image: Volume, roi: Volume, *, explained: bool = True, report: Callable[[str], None] = lambda _: None
) -> Prediction:
    """`report` is told each stage as it begins."""
    manifest, ensemble = model.manifest, model.ensemble
    report("Computing features")
    extraction = extract(image, roi, model.recipe)
    values = _usable_values(extraction, manifest.vote.features)
    case = np.array(values, dtype=np.float32)
    probability = float(ensemble.probabilities(case[None])[0])
    if not np.isfinite(probability):
        raise Refusal("The model gives no probability for this ROI. Check that the image is of the kind on its card.")

    baseline, contributions = None, []
    if explained:
        report("Explaining the probability")
        explanation = explain(ensemble.probabilities, case, probability, ensemble.background)
        baseline = explanation.baseline
        for name, value, shap in zip(manifest.vote.features, values, explanation.contributions.tolist(), strict=True):
            words = catalog.describe(name, manifest.intensity_unit)
            contributions.append(Contribution(name, value, shap, words.label, words.unit, words.meaning))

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
        warnings=extraction.warnings,
    )


def _usable_values(extraction: Extraction, names: list[str]) -> list[float]:
    if (outside := extraction.prepared.alignment.fraction_outside) > MAX_FRACTION_OUTSIDE:
        raise Refusal(f"{outside:.0%} of the ROI lies outside the image. Check that it was drawn on this image.")
    if extraction.undefined:
        raise Refusal("The ROI's voxels are too few or too scattered to have a texture. Outline more of the lesion.")
    values = [extraction.features[name] for name in names]
    if max(map(abs, values)) > float(np.finfo(np.float32).max):
        raise Refusal("The ROI's intensities are far too large for the model. Check the image for fill values.")
    return values
