"""Nested cross-validation of a search over pipelines.

The inner folds of each outer fold are the other outer folds. A fit that leaves out folds i and j so serves both the
search for i and that for j, and k folds need k(k+1)/2 fits of each pipeline in place of k(k+1).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.vote import calibrated, calls
from RadiomicsAssistLib.stats.roc import scored_classes
from RadiomicsAssistLib.training.calibration import fit_calibration, smoothed_youden
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.fitting import Front, Method, first_sample, fit_all, steady
from RadiomicsAssistLib.training.pipelines import Pipeline

Rule = Literal["best", "one-standard-error", "vote"]


@dataclass(frozen=True)
class Trial:
    """Every pipeline's result on one fold that it was not fitted on."""

    outcomes: Array
    probabilities: Array  # Pipelines x cases x classes.
    # The same, had the cases come from a centre that ComBat has not seen.
    unharmonised: Array
    widths: Array
    aucs: Array


@dataclass(frozen=True)
class Choice:
    """Which pipelines vote, and how their vote becomes a probability and a call."""

    members: list[int]
    weights: Array
    slope: float
    intercepts: Array
    threshold: float | None

    def apply(self, probabilities: Array) -> tuple[Array, Array]:
        vote = calibrated(
            np.average(probabilities[self.members], axis=0, weights=self.weights), self.slope, self.intercepts
        )
        return vote, calls(vote, self.threshold)


def left_out_sets(folds: int) -> list[tuple[int, ...]]:
    return [*combinations(range(folds), 1), *combinations(range(folds), 2)]


def try_pipelines(dataset: Dataset, method: Method, folds: Array, left_out: tuple[int, ...]) -> dict[int, Trial]:
    is_out = np.isin(folds, left_out)
    training, rest = dataset.rows(~is_out), dataset.rows(is_out)
    with steady():
        front = Front(training, method)
        views = [front(rest.values, rest.centres), *[front(rest.values, None)] * bool(method.harmonised_centres)]
        scores = np.empty((len(method.pipelines), len(views), len(rest.values), training.outcomes.max() + 1))
        widths = np.empty(len(scores))
        for index, fitted in fit_all(first_sample(training, front, method.seed), method.pipelines, np.vstack(views)):
            scores[index], widths[index] = fitted.probabilities.reshape(scores.shape[1:]), len(fitted.sample.columns)
    return {
        fold: Trial(
            rest.outcomes[rows],
            scores[:, 0, rows],
            scores[:, -1, rows],
            widths,
            _aucs(rest.outcomes[rows], scores[:, 0, rows]),
        )
        for fold, rows in ((fold, folds[is_out] == fold) for fold in left_out)
    }


def _aucs(outcomes: Array, probabilities: Array) -> Array:
    """The macro AUC of all pipelines at once; NaN for a fold of one class."""
    aucs = []
    for one in scored_classes(probabilities.shape[2]):
        if 0 < (members := (outcomes == one).sum()) < len(outcomes):
            ranks = rankdata(probabilities[..., one], axis=1)[:, outcomes == one]
            aucs.append((ranks.mean(axis=1) - (members + 1) / 2) / (len(outcomes) - members))
    return np.asarray(np.mean(aucs, axis=0)) if aucs else np.full(len(probabilities), np.nan)


class Ranking:
    """What some trials say of the pipelines."""

    def __init__(self, trials: list[Trial], pipelines: list[Pipeline]) -> None:
        self._trials, self._pipelines = trials, pipelines
        aucs = np.array(
            [trial.aucs for trial in trials if not np.isnan(trial.aucs[0])] or [np.full(len(pipelines), 0.5)]
        )
        # Rounded, so that equal scores tie, and the earlier pipeline wins.
        self.aucs = aucs.mean(axis=0).round(12)
        self.errors = aucs.std(axis=0, ddof=int(len(aucs) > 1)) / np.sqrt(len(aucs))
        self.widths = np.mean([trial.widths for trial in trials], axis=0)

    def winner(self, among: Iterable[int], rule: Rule) -> int:
        among = list(among)
        best = max(among, key=lambda index: self.aucs[index])
        if rule != "one-standard-error":
            return best
        near = [index for index in among if self.aucs[index] >= self.aucs[best] - self.errors[best]]
        family = self._pipelines[best].family
        return min((i for i in near if self._pipelines[i].family == family), key=lambda index: self.widths[index])

    def winners(self, rule: Rule) -> dict[str, int]:
        """Of each classifier."""
        names = [pipeline.classifier.name for pipeline in self._pipelines]
        return {
            name: self.winner(np.flatnonzero(np.equal(names, name)).tolist(), rule) for name in dict.fromkeys(names)
        }

    def choose(self, rule: Rule, vote_size: int | None) -> Choice:
        if rule != "vote":
            return self.settle([self.winner(range(len(self._pipelines)), rule)])
        return self.settle(sorted(sorted(self.winners(rule).values(), key=lambda index: -self.aucs[index])[:vote_size]))

    def settle(self, members: list[int]) -> Choice:
        weights = np.maximum(self.aucs[members], 0.01)
        outcomes = np.concatenate([trial.outcomes for trial in self._trials])
        votes = np.vstack([np.average(trial.probabilities[members], axis=0, weights=weights) for trial in self._trials])
        slope, intercepts = fit_calibration(votes, outcomes)
        positive = calibrated(votes, slope, intercepts)[:, 1]
        threshold = smoothed_youden(positive, outcomes == 1) if len(intercepts) == 2 else None
        return Choice(members, weights / weights.sum(), slope, intercepts, threshold)
