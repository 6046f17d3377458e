"""The cells and labels that the sections on a training run share."""

from RadiomicsAssistLib.reports.blocks import CLASS_MEASURES, Estimate
from RadiomicsAssistLib.reports.cohort.results import APPARENT
from RadiomicsAssistLib.reports.cohort.samples import Measures


def estimate(measures: Measures, key: str) -> Estimate:
    """With its bootstrap interval."""
    return Estimate(measures[key], *measures["intervals"][key])


def with_delong(measures: Measures, key: str = "pooled_auc") -> Estimate:
    return Estimate(measures[key], *measures["delong_interval"])


def cohort_label(name: str) -> str:
    return "training (apparent, optimistic)" if name == APPARENT else name


def call_keys(classes: list[str]) -> list[str]:
    return ["accuracy", *(CLASS_MEASURES if len(classes) == 2 else ["balanced_accuracy", "macro_f1"])]


def auc_name(classes: list[str]) -> str:
    return "AUC" if len(classes) == 2 else "Macro AUC"
