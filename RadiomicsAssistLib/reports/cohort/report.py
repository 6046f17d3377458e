"""Writing the report on a training run."""

from pathlib import Path

from RadiomicsAssistLib.reports.cohort.metrics import analyze
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures
from RadiomicsAssistLib.reports.cohort.sections import (
    baseline,
    calls,
    discrimination,
    explanation,
    methods,
    odds_ratios,
    overview,
    risks,
    robustness,
    selection,
)
from RadiomicsAssistLib.reports.json_values import json_safe
from RadiomicsAssistLib.reports.page import write_page

SECTIONS = {
    "Summary": overview.headline,
    "Case flow": overview.case_flow,
    "Baseline characteristics": baseline.characteristics,
    "Odds ratios": odds_ratios.odds_ratios,
    "Models and features": selection.models,
    "LASSO and Rad-score": selection.lasso,
    "Discrimination": discrimination.roc,
    "Models compared": discrimination.comparisons,
    "Single classifiers": discrimination.classifiers,
    "Classification": calls.classification,
    "Calibration": risks.calibration,
    "Decision curves": risks.decision_curves,
    "Train-validation gap": robustness.gap,
    "Results per centre": robustness.centres,
    "ROI volume alone": robustness.volume,
    "SHAP explanations": explanation.shap,
    "t-SNE": explanation.embedding,
    "Predictions": calls.predictions,
    "Methods": methods.methods,
}


def write_report(result: TrainingResult, folder: Path) -> Measures:
    """Writes report.html, figures/*.svg and tables/*.csv, and returns what `summarize` would."""
    summary = analyze(result)
    sections = {title: section(result, summary) for title, section in SECTIONS.items()}
    write_page(folder, "cohort/report.html", result.title, sections, result=result, author_items=methods.AUTHOR_ITEMS)
    return json_safe(summary)  # type: ignore[no-any-return]
