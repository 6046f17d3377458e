"""ROC curves and their areas. A higher score means more likely positive."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import ratio


def placements(scores: Array, others: Array) -> Array:
    """For each score, how many of the others lie below it. A tie counts a half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / 2


def auc(outcomes: Array, scores: Array) -> float:
    """NaN unless both classes are present and every case has a score."""
    positive, scores = np.asarray(outcomes, dtype=bool), np.asarray(scores)
    if np.isnan(scores).any():
        return np.nan
    return float(ratio(placements(scores[positive], scores[~positive]).sum(), positive.sum() * (~positive).sum()))


def scored_classes(class_count: int) -> range:
    """The classes that are set against the rest. Of two, the first would only mirror the second."""
    return range(1 if class_count == 2 else 0, class_count)


def weighted_aucs(outcomes: Array, scores: Array, weights: Array) -> Array:
    """An AUC for each row of `weights`, which says how often each case counts."""
    positive = np.asarray(outcomes, dtype=bool)
    negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive])]
    below = np.zeros((len(weights), len(negatives) + 1))
    np.cumsum(weights[:, negatives], axis=1, out=below[:, 1:])
    left, right = (scores[negatives].searchsorted(scores[positive], side) for side in ("left", "right"))
    wins = np.einsum("ij,ij->i", weights[:, positive], below[:, left] + below[:, right]) / 2
    return ratio(wins, weights[:, positive].sum(axis=1) * below[:, -1])


def roc_curve(outcomes: Array, scores: Array) -> tuple[Array, Array]:
    """The false and true positive rates, from (0, 0) to (1, 1)."""
    positive = np.asarray(outcomes, dtype=bool)
    levels, level_of = np.unique(np.asarray(scores, dtype=float), return_inverse=True)
    false, true = (np.bincount(level_of[kept], minlength=len(levels))[::-1].cumsum() for kept in (~positive, positive))
    return ratio(np.r_[0, false], false[-1]), ratio(np.r_[0, true], true[-1])
