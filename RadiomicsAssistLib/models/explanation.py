"""SHAP values of any function of the features, in the units of that function.

A walk starts at a background row and switches its features to the case's values one at a time, in random order. The
change at each switch is credited to that feature, so every walk, and hence their mean, adds up exactly. Each order is
also walked backwards, which cancels the error from interactions between pairs of features.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.volume import Array

# Sampling stops when no contribution has a larger standard error: a fifth of a percentage point.
STANDARD_ERROR = 0.002
_LEAST_ROUNDS = 4
_MOST_ROUNDS = 400


@dataclass(frozen=True)
class Explanation:
    baseline: float
    contributions: Array


def explain(function: Callable[[Array], Array], case: Array, value: float, background: Array) -> Explanation:
    """How `function` gets from its mean over `background` to `value`, its value at `case`."""
    random = np.random.default_rng(0)
    starts = function(background)
    rounds: list[Array] = []
    while len(rounds) < _MOST_ROUNDS:
        places = random.random(background.shape).argsort(axis=1)
        there = _walk(function, case, value, background, starts, places)
        back = _walk(function, case, value, background, starts, case.size - 1 - places)
        rounds.append((there + back) / 2)
        if len(rounds) >= _LEAST_ROUNDS:
            variance = np.var(rounds, axis=0, ddof=1).mean(axis=0) / (len(rounds) * len(background))
            if variance.max() <= STANDARD_ERROR**2:
                break
    return Explanation(float(starts.mean()), np.mean(rounds, axis=(0, 1)))


def _walk(
    function: Callable[[Array], Array], case: Array, value: float, background: Array, starts: Array, places: Array
) -> Array:
    """Each feature's change on one walk from each background row. `places` says when each feature is switched."""
    walks, features = background.shape
    values = np.empty((walks, features + 1))
    values[:, 0], values[:, -1] = starts, value
    if features > 1:
        switched = places[:, None, :] < np.arange(1, features)[:, None]
        rows = np.where(switched, case, background[:, None, :])
        values[:, 1:-1] = function(rows.reshape(-1, features)).reshape(walks, -1)
    return np.take_along_axis(np.diff(values), places, axis=1)
