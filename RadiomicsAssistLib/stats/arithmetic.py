"""What the statistics share: undefined values, and the width of intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from RadiomicsAssistLib.images.volume import Array

# The probability beyond each end of a 95% interval.
TAIL = 0.025
NORMAL_QUANTILE = float(ndtri(1 - TAIL))
SIGNIFICANCE = 0.05


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """NaN where the denominator is zero."""
    return np.asarray(np.asarray(numerator) / np.where(np.equal(denominator, 0), np.nan, denominator))


def defined_mean(values: ArrayLike) -> Array:
    """Along the last axis, of the values that are not NaN."""
    values = np.asarray(values, dtype=float)
    return ratio(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def two_sided_p(z: ArrayLike) -> Array:
    return np.asarray(2 * ndtr(-np.abs(z)))
