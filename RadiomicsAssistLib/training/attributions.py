"""SHAP values of a cohort's cases, for the report."""

import numpy as np

from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.explanation import explain
from RadiomicsAssistLib.reports.cohort.results import Attributions
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.model_building import stored_rows

# How many rows the ensemble is asked about in all, which takes a few seconds.
_BUDGET_ROWS = 200_000
_FEWEST_CASES, _MOST_CASES = 12, 150


def attribute(ensemble: Ensemble, cohort: str, dataset: Dataset, case_ids: list[str]) -> Attributions:
    """Of evenly spaced cases, each from one walk there and back for each background row. The sums are exact."""
    values, prepared = stored_rows(ensemble, dataset)
    players = len(ensemble.bars) if ensemble.projection is None else ensemble.projection.shape[1]
    count = np.clip(_BUDGET_ROWS // (2 * players * len(ensemble.background)), _FEWEST_CASES, _MOST_CASES)
    cases = np.unique(np.linspace(0, len(values) - 1, count).round().astype(int))
    explanations = [explain(ensemble, prepared[case], most_rounds=1) for case in cases]
    shap = np.array([explanation.contributions for explanation in explanations])
    ids = [case_ids[case] for case in cases]
    return Attributions(
        cohort, ids, list(ensemble.bars), ensemble.bar_values(values[cases]), explanations[0].baselines, shap
    )
