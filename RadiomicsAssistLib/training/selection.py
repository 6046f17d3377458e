"""Dropping features that repeat one another."""

import numpy as np
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array

MAX_CORRELATION = 0.95
# Of features that say the same, the waterfall should show the one a radiologist already knows.
_FAMILIAR_FIRST = ("original_shape_MeshVolume", "original_shape_Maximum3DDiameter", "original_firstorder_Mean")


def distinct_columns(values: Array, features: list[str]) -> list[int]:
    """Varying columns whose Spearman correlation with every more familiar, kept column is below the limit."""
    varying = np.flatnonzero(np.ptp(values, axis=0) > 0)
    correlations = np.abs(np.atleast_2d(np.corrcoef(rankdata(values[:, varying], axis=0), rowvar=False)))
    kept: list[int] = []
    preference = [*_FAMILIAR_FIRST, *features]
    for column in sorted(range(len(varying)), key=lambda column: preference.index(features[varying[column]])):
        if (correlations[column, kept] < MAX_CORRELATION).all():
            kept.append(column)
    return varying[kept].tolist()  # type: ignore[no-any-return]
