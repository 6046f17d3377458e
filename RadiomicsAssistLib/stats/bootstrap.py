"""The bootstrap over patients, as weights, so that all resamples are computed at once."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import TAIL

RESAMPLES = 1000


def patient_weights(patients: Array, seed: int) -> Array:
    """Resamples x cases: how often each case is drawn. A patient's cases are drawn together."""
    distinct, patient_of = np.unique(patients, return_inverse=True)
    draws = np.random.default_rng(seed).integers(len(distinct), size=(RESAMPLES, len(distinct)))
    draws += len(distinct) * np.arange(RESAMPLES)[:, None]
    counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    return counts.astype(float)[:, patient_of]


def percentile_interval(estimates: Array) -> tuple[float, float]:
    """Of the resamples in which the measure is defined. NaN if they all agree, as that shows no certainty."""
    defined = estimates[~np.isnan(estimates)]
    if not len(defined) or np.ptp(defined) < 1e-12:
        return np.nan, np.nan
    low, high = np.quantile(defined, [TAIL, 1 - TAIL])
    return float(low), float(high)
