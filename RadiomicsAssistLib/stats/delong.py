"""DeLong's variance of an AUC, and the test of two AUCs on the same cases. Both take cases to be independent."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import NORMAL_QUANTILE, ratio, two_sided_p
from RadiomicsAssistLib.stats.roc import auc, placements


@dataclass(frozen=True)
class Difference:
    """The first AUC minus the second."""

    difference: float
    interval: tuple[float, float]
    z: float
    p: float


def covariance(outcomes: Array, markers: list[Array]) -> Array:
    """Of the markers' AUCs. NaN with fewer than two cases of either class."""
    positive = np.asarray(outcomes, dtype=bool)
    if min(positive.sum(), (~positive).sum()) < 2:
        return np.full((len(markers), len(markers)), np.nan)
    total = np.zeros((len(markers), len(markers)))
    for own, other in (positive, ~positive), (~positive, positive):
        total += np.cov([placements(scores[own], scores[other]) / other.sum() for scores in markers]) / own.sum()
    return total


def _half_width(variance: float) -> float:
    # Perfect or constant scores have no variance by this method, which is not the same as certainty.
    return NORMAL_QUANTILE * float(np.sqrt(variance)) if variance > 1e-15 else np.nan


def auc_interval(outcomes: Array, scores: Array) -> tuple[float, float]:
    half_width = _half_width(covariance(outcomes, [scores])[0, 0])
    low, high = np.clip(auc(outcomes, scores) + np.array([-half_width, half_width]), 0, 1)
    return float(low), float(high)


def compare_aucs(outcomes: Array, first: Array, second: Array) -> Difference:
    contrast = np.array([1, -1])
    half_width = _half_width(contrast @ covariance(outcomes, [first, second]) @ contrast)
    difference = auc(outcomes, first) - auc(outcomes, second)
    z = float(ratio(difference * NORMAL_QUANTILE, half_width))
    return Difference(difference, (difference - half_width, difference + half_width), z, float(two_sided_p(z)))
