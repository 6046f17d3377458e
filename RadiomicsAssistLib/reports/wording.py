"""How numbers and results are put into words, in the viewer and in figures alike. Standard library only."""

from typing import Any

from RadiomicsAssistLib.models.result import Contribution, Prediction

RESEARCH_USE = "Research use only. Not a medical device."


def percent(probability: float) -> str:
    """Never 0% or 100%: no model is certain."""
    return "<0.1%" if probability < 0.001 else ">99.9%" if probability > 0.999 else f"{probability:.1%}"


def points(change: float) -> str:
    return f"{100 * change:+.1f}"


def quantity(contribution: Contribution) -> str:
    if contribution.choice or (value := contribution.value) is None:
        return contribution.choice
    if 100 <= abs(value) < 1e6:
        number = f"{value:,.0f}"
    else:
        number = f"{value:.3g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
    return f"{number} {contribution.unit}".strip()


def headline(prediction: Prediction) -> str:
    return f"P({prediction.explained_class}) {percent(prediction.probability)}"


def verdict(prediction: Prediction) -> list[str]:
    if prediction.threshold is None:
        ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
        return [f"Next: {ranked[1][0]} {percent(ranked[1][1])}"]
    return [f"Threshold {percent(prediction.threshold)}", f"Call: {prediction.predicted}"]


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
