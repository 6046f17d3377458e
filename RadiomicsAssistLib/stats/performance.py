"""Readers' figures of merit, with what each case adds to their sampling error.

Leaving a case out moves an AUC by (AUC - the case's placement) / (cases of its class - 1), and a mean likewise. So the
jackknife needs one sort for each reader and no refit. The last axis is the cases, and NaN is a case that was not read.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import defined_mean, ratio
from RadiomicsAssistLib.stats.roc import placements

JACKKNIFE, DELONG = "jackknife", "delong"
# A variance needs two cases, and that of an AUC two of each class.
LEAST_CASES = 2


@dataclass(frozen=True)
class Performance:
    """The covariance of two `values` is the dot product of their `errors`, which have the cases as a further axis."""

    values: Array
    errors: Array

    def __getitem__(self, index: Any) -> "Performance":
        return Performance(self.values[index], self.errors[index])

    def __sub__(self, other: "Performance") -> "Performance":
        return Performance(self.values - other.values, self.errors - other.errors)

    @property
    def defined(self) -> "Performance":
        """Of the readers, who are the last axis, that have every value."""
        known = np.atleast_2d(~np.isnan(self.values)).all(axis=0)
        return Performance(self.values[..., known], self.errors[..., known, :])


def means(scores: Array) -> Performance:
    """Such as a sensitivity or a time. For a mean, the jackknife and DeLong's method are the same."""
    counts = np.sum(~np.isnan(scores), axis=-1, keepdims=True)
    values = np.where(counts[..., 0] < LEAST_CASES, np.nan, defined_mean(scores))
    return Performance(values, np.nan_to_num(ratio(scores - values[..., None], np.sqrt(counts * (counts - 1)))))


def aucs(positive: Array, ratings: Array, covariance: str = JACKKNIFE) -> Performance:
    """Empirical AUCs, each of the cases that have a rating."""
    values, errors = np.full(ratings.shape[:-1], np.nan), np.zeros(ratings.shape)
    for index in np.ndindex(values.shape):
        rated = ~np.isnan(own := ratings[index])
        present, absent = rated & positive, rated & ~positive
        if min(present.sum(), absent.sum()) < LEAST_CASES:
            continue
        wins = placements(own[present], own[absent]) / absent.sum()
        losses = 1 - placements(own[absent], own[present]) / present.sum()
        values[index] = wins.mean()
        for cases, shares in (present, wins), (absent, losses):
            # The jackknife draws cases from one population; DeLong's method draws each class by itself.
            drawn = rated.sum() if covariance == JACKKNIFE else len(shares)
            errors[index][cases] = (shares - values[index]) / (len(shares) - 1) * np.sqrt(1 - 1 / drawn)
    return Performance(values, errors)
