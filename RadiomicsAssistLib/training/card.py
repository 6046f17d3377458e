"""A model's card, and the figures that it stores."""

import re
from typing import Any

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.models.vote import Vote
from RadiomicsAssistLib.reports.cohort.results import CROSS_VALIDATION, ModelResult, TrainingResult
from RadiomicsAssistLib.reports.wording import RESEARCH_USE
from RadiomicsAssistLib.training.protocol import Protocol

HOLDS_CASES = "A kernel classifier keeps scaled features of training cases in its file. Share it as you would those."
_MEASURES = {
    "auc": "AUC",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
}


def _flat(block: dict[str, Any]) -> dict[str, Any]:
    return block | {"calibration_slope": (block.get("calibration") or {}).get("slope")}


def stored_metrics(summary: dict[str, Any], name: str) -> dict[str, float]:
    """Of the nested cross-validation."""
    block = summary["models"][name]["cross_validation"]
    metrics = {key: _flat(block).get(key) for key in _MEASURES}
    metrics["comparator_auc"] = ((summary["volume_alone"] or {}).get("cross_validation") or {}).get("auc")
    return {key: round(value, 10) for key, value in metrics.items() if value is not None}


def write_card(
    name: str,
    protocol: Protocol,
    result: TrainingResult,
    model: ModelResult,
    summary: dict[str, Any],
    intake: Intake,
    vote: Vote,
    refused: dict[str, list[str]],
) -> str:
    """It holds no ID and no path."""
    training, blocks = next(iter(result.cohorts.values())), summary["models"][model.name]
    blocks = {
        name: _flat(block) for name, block in {CROSS_VALIDATION: blocks["cross_validation"], **blocks["tests"]}.items()
    }
    counts = [f"{(training.outcomes == one).sum()} {_text(label)}" for one, label in enumerate(result.classes)]
    rows = [["Measure", *map(_text, blocks)], ["---"] * (len(blocks) + 1)]
    rows += [
        [label, *(_shown(block, key) for block in blocks.values())]
        for key, label in _MEASURES.items()
        if blocks[CROSS_VALIDATION].get(key) is not None
    ]
    rows.append(["Held-out cases too unusual for a probability", *(str(len(refused[name])) for name in blocks)])
    if volume := stored_metrics(summary, model.name).get("comparator_auc"):
        rows.append(["AUC of ROI volume alone", f"{volume:.3f}", *[""] * (len(blocks) - 1)])
    needs = [
        f"{key} ({listed(filter(None, [one.modality, one.unit, 'whole' * (one.region == 'whole'), one.lengths]))})"
        for key, one in intake.inputs.items()
        if one.region != "none"
    ]
    threshold = f" The threshold for '{_text(result.classes[1])}' is {vote.threshold:.1%}." if vote.threshold else ""
    parts = [
        "# " + _text(f"{name} {protocol.version}"),
        f"**{RESEARCH_USE}**",
        protocol.card.strip() or _text(f"Estimates {result.outcome}: {listed(result.classes)}."),
        "## Input",
        _text(f"{listed([*needs, *intake.clinical])}."),
        _deep_needs(intake),
        "## Validation",
        f"{len(training.case_ids)} training cases ({listed(counts)}) of {len(set(training.patients))} patients, in "
        f"{protocol.validation.folds} folds grouped by patient. Every step, the search, the weights, the "
        "calibration and the threshold were fitted anew in each. The 95% intervals come from resampling patients.",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "## Method",
        f"It reads {len(vote.features)} features. Its probabilities hold for that mix of classes.{threshold}",
        f"In order: {model.pipeline}.",
        f"**{HOLDS_CASES}**" * vote.embeds_training_rows,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _deep_needs(intake: Intake) -> str:
    if not (intake.encoders or any(one.network for one in intake.inputs.values())):
        return ""
    sources = dict.fromkeys(_text(str(encoder.source)) for encoder in intake.encoders)
    return "It needs the `deep` extra" + f", and the encoder {listed(sources)}" * bool(sources) + "."


def _text(name: str) -> str:
    """As Markdown that shows it unchanged. An underscore within a word marks nothing."""
    return re.sub(r"[][<>&*`|\\~#]|\b_|_\b", lambda mark: f"&#{ord(mark[0])};", " ".join(name.split()))


def _shown(block: dict[str, Any], key: str) -> str:
    limits = block.get("intervals", {}).get(key)
    if block.get(key) is None:
        return ""
    return f"{block[key]:.3f}" + (" ({:.3f} to {:.3f})".format(*limits) if limits and None not in limits else "")
