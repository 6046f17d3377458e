"""SHAP values of an ensemble's probabilities, for each of its named features.

A walk starts at a background row and switches its features to the case's values one at a time, in random order. The
change at each switch is credited to that feature, so every walk, and hence their mean, adds up exactly. Each order is
also walked backwards, which cancels the error from interactions between pairs of features. The deep features
of an image are switched together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from RadiomicsAssistLib.features.scheduling import run_jobs
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.vote import encoded, encoded_sources

# Sampling stops when no contribution has a larger standard error: a fifth of a percentage point.
STANDARD_ERROR = 0.002
_LEAST_ROUNDS = 4
_MOST_ROUNDS = 400
_VALUES_AT_ONCE = 2**23

# From cases x features to cases x classes.
Function = Callable[[Array], Array]


@dataclass(frozen=True)
class Explanation:
    baselines: Array  # One for each class.
    contributions: Array  # Bars x classes.


def explain(ensemble: Ensemble, case: Array, most_rounds: int = _MOST_ROUNDS) -> Explanation:
    """How the probabilities get from their mean over the background to those of a prepared `case`."""
    background = ensemble.background
    baselines = ensemble.probabilities(background).mean(axis=0)
    if ensemble.columns and ensemble.projection is None:
        return Explanation(baselines, _by_members(ensemble, case, most_rounds).mean(axis=0))
    if ensemble.projection is None:
        credits = shapley(ensemble.probabilities, case, background, most_rounds, ensemble.places)
        return Explanation(baselines, credits.mean(axis=0))
    # The few components are walked, and each one's credit is shared among the features as they moved it.
    ours, theirs = ensemble.inputs(case[None]), ensemble.inputs(background)
    credits, moves = shapley(ensemble.vote_on, ours[0], theirs, most_rounds), (ours - theirs)[..., None]
    rates = np.divide(credits, moves, out=np.zeros_like(credits), where=moves != 0)
    steps = encoded(case[None], ensemble.levels).astype(float) - encoded(background, ensemble.levels)
    contributions = np.zeros((len(ensemble.bars), len(baselines)))
    np.add.at(
        contributions,
        ensemble.places[encoded_sources(ensemble.levels)],
        (steps[..., None] * (ensemble.projection @ rates)).mean(axis=0),
    )
    return Explanation(baselines, contributions)


def _by_members(ensemble: Ensemble, case: Array, most_rounds: int) -> Array:
    """The same walks, over each member's own columns side by side.

    A member that reads one bar, such as thousands of deep features, can only give its vote for the case or for the
    background row. So its votes are switched in place of its columns, and it is run only once.
    """
    places = ensemble.places[encoded_sources(ensemble.levels)]
    ours, theirs = ensemble.inputs(case[None]), ensemble.inputs(ensemble.background)
    blocks, bars, functions = [], [], list[Function]()
    for member, columns in zip(ensemble.members, ensemble.columns, strict=True):
        reads_one = not np.ptp(places[columns])
        blocks.append(
            np.vstack([member(rows[:, columns]) if reads_one else rows[:, columns] for rows in (ours, theirs)])
        )
        bars.append(np.resize(places[columns], blocks[-1].shape[1]))
        functions.append(np.asarray if reads_one else member)
    rows, edges = np.hstack(blocks, dtype=np.float32), np.cumsum(list(map(len, bars)))[:-1]

    def function(mixed: Array) -> Array:
        parts = zip(functions, np.hsplit(mixed, edges), strict=True)
        return ensemble.counted([own(part) for own, part in parts])

    return shapley(function, rows[0], rows[1:], most_rounds, np.concatenate(bars))


def shapley(
    function: Function, case: Array, background: Array, most_rounds: int = _MOST_ROUNDS, bars: Array | None = None
) -> Array:
    """Background rows x bars x classes. `bars` numbers each feature's; by default each has its own."""
    bars = np.arange(case.size) if bars is None else bars
    random = np.random.default_rng(0)
    ends = function(background), function(case[None])
    rounds: list[Array] = []
    while len(rounds) < most_rounds:
        places = random.random((len(background), bars.max() + 1)).argsort(axis=1)
        walks = [
            partial(_walk, function, case, background, ends, order, bars) for order in (places, bars.max() - places)
        ]
        (_, there), (_, back) = run_jobs(enumerate(walks), background.size * places.shape[1])
        rounds.append((there + back) / 2)
        if len(rounds) >= _LEAST_ROUNDS:
            variance = np.var(rounds, axis=0, ddof=1).mean(axis=0) / (len(rounds) * len(background))
            if variance.max() <= STANDARD_ERROR**2:
                break
    return np.asarray(np.mean(rounds, axis=0))


def _walk(
    function: Function, case: Array, background: Array, ends: tuple[Array, Array], places: Array, bars: Array
) -> Array:
    """Each bar's change on one walk from each background row. `places` says when each is switched."""
    (walks, count), turns = places.shape, places[:, None, bars]
    values = np.empty((walks, count + 1, ends[0].shape[1]))
    values[:, 0], values[:, -1] = ends
    at_once = max(_VALUES_AT_ONCE // background.size, 1)
    for first in range(1, count, at_once):
        steps = np.arange(first, min(first + at_once, count))
        rows = np.where(turns < steps[:, None], case, background[:, None, :])
        values[:, steps] = function(rows.reshape(-1, case.size)).reshape(walks, len(steps), -1)
    return np.take_along_axis(np.diff(values, axis=1), places[..., None], axis=1)
