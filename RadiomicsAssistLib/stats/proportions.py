"""Proportions of independent cases. A score is 1 for a success, 0 for a failure, and NaN for no trial."""

import numpy as np
from scipy.special import bdtr

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import NORMAL_QUANTILE


def wilson_interval(successes: int, cases: int) -> tuple[float, float]:
    if not cases:
        return np.nan, np.nan
    square = NORMAL_QUANTILE**2
    centre = successes + square / 2
    half_width = NORMAL_QUANTILE * float(np.sqrt(successes * (cases - successes) / cases + square / 4))
    return max((centre - half_width) / (cases + square), 0.0), min((centre + half_width) / (cases + square), 1.0)


def mcnemar(first: Array, second: Array) -> tuple[int, int, float]:
    """The successes of only the first, those of only the second, and the exact two-sided p."""
    only_first, only_second = int(np.sum(first > second)), int(np.sum(second > first))
    if np.isnan(first + second).all():
        return 0, 0, np.nan
    return (
        only_first,
        only_second,
        min(2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)), 1.0),
    )
