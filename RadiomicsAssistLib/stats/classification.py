"""Measures of the calls that a model makes. Matrices are true x called class, and may have leading axes."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import defined_mean, ratio


def confusion_matrices(outcomes: Array, predicted: Array, class_count: int, weights: Array) -> Array:
    """One for each row of `weights`, which says how often each case counts."""
    cells = np.eye(class_count**2)[np.asarray(outcomes, dtype=int) * class_count + np.asarray(predicted, dtype=int)]
    return np.asarray(weights @ cells).reshape(-1, class_count, class_count)


def class_measures(confusion: Array) -> dict[str, Array]:
    """Of each class against the rest, along the last axis. A class that is absent has no sensitivity and no F1."""
    hits, actual, called = np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(axis=-1), confusion.sum(axis=-2)
    cases = actual.sum(axis=-1, keepdims=True)
    rejections = cases - actual - called + hits
    return {
        "sensitivity": ratio(hits, actual),
        "specificity": ratio(rejections, cases - actual),
        "ppv": ratio(hits, called),
        "npv": ratio(rejections, cases - called),
        "f1": ratio(2 * hits, (actual + called) * (actual > 0)),
    }


def call_measures(confusion: Array) -> dict[str, Array]:
    """Means are over the classes present, and need two of them. With two classes, the second is the positive one."""
    by_class = class_measures(confusion)
    several = np.count_nonzero(confusion.sum(axis=-1), axis=-1) > 1
    measures = {
        "accuracy": ratio(np.trace(confusion, axis1=-2, axis2=-1), confusion.sum(axis=(-2, -1))),
        "balanced_accuracy": np.where(several, defined_mean(by_class["sensitivity"]), np.nan),
        "macro_f1": np.where(several, defined_mean(by_class["f1"]), np.nan),
    }
    if confusion.shape[-1] == 2:
        measures |= {name: values[..., 1] for name, values in by_class.items()}
    return measures
