"""Intraclass correlation, in the six forms of Shrout and Fleiss."""

import numpy as np

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import ratio

KINDS = ("1,1", "2,1", "3,1", "1,k", "2,k", "3,k")


def icc(ratings: Array, kind: str) -> Array:
    """One for each feature of `ratings`, which is targets x raters x features.

    NaN for a feature that is constant or lacks a rating, and with fewer than two targets or raters.
    """
    if kind not in KINDS:
        raise Refusal(f"There is no ICC of the kind {kind}. Choose one of {listed(map(repr, KINDS))}.")
    targets, raters = ratings.shape[:2]
    if targets < 2 or raters < 2:
        return np.full(ratings.shape[2:], np.nan)
    # Shifting by one rating first leaves a constant feature exactly zero, where its mean would leave rounding noise.
    centred = ratings.astype(float) - ratings[0, 0]
    centred -= centred.mean(axis=(0, 1))
    target_means, rater_means = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    between_targets = raters * (target_means**2).sum(axis=(0, 1)) / (targets - 1)
    if kind.startswith("1"):
        error = ((centred - target_means) ** 2).sum(axis=(0, 1)) / (targets * (raters - 1))
    else:
        error = ((centred - target_means - rater_means) ** 2).sum(axis=(0, 1)) / ((targets - 1) * (raters - 1))
    noise = error
    if kind.startswith("2"):
        between_raters = targets * (rater_means**2).sum(axis=(0, 1)) / (raters - 1)
        noise = error + (between_raters - error) / targets
    signal = (between_targets - error) / raters
    return ratio(signal, signal + noise / (raters if kind.endswith("k") else 1))
