"""ComBat (Johnson, Li and Rabinovic 2007): parametric, and with no covariate, so that it never sees the outcome."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array

_LEAST_CASES = 3


def fit_combat(values: Array, centres: Array, centre_count: int) -> tuple[Array, Array]:
    """Scales and shifts, centres x features. A centre or feature that cannot be estimated is left as it is."""
    scales, shifts = np.ones((centre_count, values.shape[1])), np.zeros((centre_count, values.shape[1]))
    members = {one: centres == one for one in range(centre_count) if (centres == one).sum() >= _LEAST_CASES}
    usable = np.flatnonzero(np.all([np.ptp(values[rows], axis=0) > 0 for rows in members.values()], axis=0))
    if len(members) < 2 or usable.size < 2:
        return scales, shifts
    groups = [values[rows][:, usable] for rows in members.values()]
    mean = np.vstack(groups).mean(axis=0)
    deviation = np.vstack([group - group.mean(axis=0) for group in groups]).std(axis=0)
    for one, group in zip(members, groups, strict=True):
        location, variance = _shrunk((group - mean) / deviation)
        scales[one, usable] = 1 / np.sqrt(variance)
        shifts[one, usable] = mean - (mean + location * deviation) / np.sqrt(variance)
    return scales, shifts


def _shrunk(scores: Array) -> tuple[Array, Array]:
    """A centre's mean and variance of each feature, drawn towards those of its other features."""
    means, variances, cases = scores.mean(axis=0), scores.var(axis=0, ddof=1), len(scores)
    spread, usual = means.var(ddof=1), variances.mean()
    shape = 2 + usual**2 / max(variances.var(ddof=1), 1e-12)
    location, variance = means, variances
    for _ in range(100):
        before = variance
        location = (cases * spread * means + variance * means.mean()) / (cases * spread + variance)
        variance = (usual * (shape - 1) + np.square(scores - location).sum(axis=0) / 2) / (cases / 2 + shape - 1)
        if np.allclose(before, variance, rtol=1e-6, atol=0):
            break
    return location, variance
