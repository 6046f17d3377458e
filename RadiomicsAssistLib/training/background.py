"""A SHAP background that holds no case's own values."""

import numpy as np
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array

_MOST_GROUPS = 32
_SMALLEST_GROUP = 10


def group_means(values: Array, is_choice: Array) -> Array:
    """Means of groups of similar cases. The groups are equally large, so the rows need no weights.

    A choice has no mean. Its values are dealt to the groups in the proportions of all cases, by their means.
    """
    ranks = rankdata(values, axis=0)
    groups = [np.arange(len(values))]
    while 2 * len(groups) <= _MOST_GROUPS and len(values) >= 2 * len(groups) * _SMALLEST_GROUP:
        groups = [half for group in groups for half in _halve(group, ranks[group])]
    means = np.array([values[group].mean(axis=0) for group in groups])
    for column in np.flatnonzero(is_choice):
        dealt = np.quantile(values[:, column], (np.arange(len(groups)) + 0.5) / len(groups), method="nearest")
        means[np.argsort(means[:, column], kind="stable"), column] = dealt
    return means


def _halve(group: Array, ranks: Array) -> list[Array]:
    """Split at the median of the first principal component."""
    scores = np.linalg.svd(ranks - ranks.mean(axis=0), full_matrices=False).U[:, 0]
    return np.array_split(group[np.argsort(scores, kind="stable")], 2)
