"""How numbers and results are put into words, in the viewer and in figures alike. Standard library only."""

import math
from typing import Any

from RadiomicsAssistLib.models.result import CLASSIFIERS, OUTLINE, Contribution, Prediction

RESEARCH_USE = "Research use only. Not a medical device."


def percent(probability: float) -> str:
    """Never 0% or 100%: no model is certain."""
    return "<0.1%" if probability < 0.001 else ">99.9%" if probability > 0.999 else f"{probability:.1%}"


def points(change: float) -> str:
    return f"{100 * change:+.1f}"


def quantity(contribution: Contribution) -> str:
    if contribution.choice or (value := contribution.value) is None:
        return contribution.choice
    return f"{number(value)} {contribution.unit}".strip()


def number(value: float) -> str:
    if 100 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return f"{value:.3g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")


def headline(prediction: Prediction) -> str:
    return f"P({prediction.explained_class}) {percent(prediction.probability)}"


def verdict(prediction: Prediction) -> list[str]:
    if prediction.threshold is None:
        if prediction.explained_class != prediction.predicted:
            return [f"Call: {prediction.predicted}"]
        return [f"Next: {prediction.ranked[1]} {percent(prediction.probabilities[prediction.ranked[1]])}"]
    return [f"Threshold {percent(prediction.threshold)}", f"Call: {prediction.predicted}"]


def probability_range(prediction: Prediction) -> str:
    """In whole points and rounded outwards, since it is a rough guide."""
    if not prediction.range:
        return ""
    low, high = math.floor(100 * prediction.range[0]), math.ceil(100 * prediction.range[1])
    if high <= 1 or low >= 99:
        return "<1%" if high <= 1 else ">99%"
    return f"{low or '<1'} to {high if high < 100 else '>99'}%"


def reliability(prediction: Prediction) -> list[str]:
    """What there is to say of how far the number can be trusted."""
    lines = [f"Range {probability_range(prediction)}" + ", a close call" * prediction.is_close_call]
    return lines * bool(prediction.range) + ["Unusual for this model"] * bool(prediction.unusual)


def summary(prediction: Prediction) -> list[str]:
    return [headline(prediction), *verdict(prediction), *reliability(prediction)]


def reliability_meaning(prediction: Prediction) -> list[str]:
    sources = {CLASSIFIERS: "each of the model's classifiers alone", OUTLINE: "a slightly smaller or larger outline"}
    lines = []
    if prediction.range:
        causes = ", or with ".join(sources[name] for name in prediction.range_sources)
        lines.append(f"The range holds the probabilities with {causes}. It is not a confidence interval.")
    if prediction.unusual is None:
        return [*lines, "This model cannot tell whether the case resembles its training cases."]
    return lines + (prediction.unusual or ["The case resembles the training cases."])


def progress(stage: str, done: int, total: int) -> str:
    return f"{stage}: {done} of {total}" if total else stage


def training_lines(summary: dict[str, Any]) -> list[str]:
    """Each model's honest AUCs, from the content of metrics.json."""
    classes = summary["classes"]
    lines = [f"Classes: {', '.join(classes)}" + f"; the probability is that of '{classes[-1]}'" * (len(classes) == 2)]
    for name, model in summary["models"].items():
        blocks = {"nested cross-validation": model["cross_validation"], **model["tests"]}
        aucs = [f"{block['auc']:.3f} in {cohort}" for cohort, block in blocks.items() if block["auc"] is not None]
        lines.append(f"{name}: AUC {', '.join(aucs)}")
    return lines
