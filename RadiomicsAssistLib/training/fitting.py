"""Fitting many pipelines to one set of cases. Each step that they have in common is fitted once."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.vote import encoded, encoded_choices, encoded_sources, filled
from RadiomicsAssistLib.stats.agreement import icc
from RadiomicsAssistLib.training.combat import fit_combat
from RadiomicsAssistLib.training.dataset import CLINICAL, Dataset
from RadiomicsAssistLib.training.pipelines import Pipeline
from RadiomicsAssistLib.training.steps.base import COLUMN, Sample, Step
from RadiomicsAssistLib.training.transforms import applied

_LEAST_REPEATS = 5


@dataclass(frozen=True)
class Method:
    """All that is done to a training set."""

    pipelines: list[Pipeline]
    impute: Literal["median", "mean"] = "median"
    # With ComBat, how many centres there are. The next number is any other centre.
    harmonised_centres: int = 0
    seed: int = 0


@contextmanager
def steady() -> Iterator[None]:
    """One thread, so that sums have one order whatever the machine; and no checks that tiny fits would mostly be."""
    with threadpool_limits(1), sklearn.config_context(assume_finite=True), warnings.catch_warnings(action="ignore"):
        yield


class Front:
    """What precedes the steps: imputation, harmonisation and one-hot columns."""

    def __init__(self, training: Dataset, method: Method) -> None:
        self._levels, values = training.levels, training.values.astype(float)
        self.fill = np.median(values, axis=0) if method.impute == "median" else values.mean(axis=0)
        for column in np.flatnonzero(np.isnan(self.fill) | (training.levels > 0)):
            known = values[:, column][~np.isnan(values[:, column])]
            usual = np.median if method.impute == "median" else np.mean
            self.fill[column] = (
                0
                if not known.size
                else np.bincount(known.astype(int)).argmax()
                if training.levels[column]
                else usual(known)
            )
        self.fill = self.fill.astype(np.float32)
        shape = method.harmonised_centres + 1, len(self.fill)
        self.scales, self.shifts = np.ones(shape), np.zeros(shape)
        if method.harmonised_centres and training.centres is not None:
            measured, known = training.sources != CLINICAL, filled(values, self.fill)
            lines = fit_combat(known[:, measured], training.centres, method.harmonised_centres)
            self.scales[:-1, measured], self.shifts[:-1, measured] = lines

    def prepared(self, values: Array, centres: Array | None) -> Array:
        rows = filled(values, self.fill)
        if len(self.scales) > 1 and centres is not None:
            rows = (rows * self.scales[centres] + self.shifts[centres]).astype(np.float32)
        return rows

    def __call__(self, values: Array, centres: Array | None) -> Array:
        return encoded(self.prepared(values, centres), self._levels).astype(float)


def first_sample(training: Dataset, front: Front, seed: int) -> Sample:
    sources, choices = encoded_sources(training.levels), encoded_choices(training.levels)
    columns = np.empty(len(sources), COLUMN)
    columns["name"] = [
        training.features[s] + f" #{c + 1}" * bool(c >= 0) for s, c in zip(sources, choices, strict=True)
    ]
    columns["kind"], columns["icc"] = training.kinds[sources], np.nan
    if (
        training.repeats is not None
        and (is_repeated := ~np.isnan(training.repeats).all(axis=(1, 2))).sum() >= _LEAST_REPEATS
    ):
        ratings = np.concatenate([training.values[is_repeated, None], training.repeats[is_repeated]], axis=1)
        # A feature that some outline leaves undefined is not reproducible.
        columns["icc"] = np.where(
            columns["kind"] == "clinical", np.nan, np.nan_to_num(icc(ratings.astype(float), "2,1"))[sources]
        )
    return Sample(front(training.values, training.centres), training.outcomes, training.patients, columns, seed)


@dataclass(frozen=True)
class Fitted:
    sample: Sample
    classifier: Any
    # The number of columns after each step.
    widths: tuple[int, ...]
    # For the rows that were held out: rows x classes.
    probabilities: Array


def fit_all(sample: Sample, pipelines: list[Pipeline], held_out: Array) -> Iterator[tuple[int, Fitted]]:
    """Each pipeline's index with its fit, in the order that keeps only one branch of steps in memory."""

    def descend(
        sample: Sample, held_out: Array, indices: list[int], widths: tuple[int, ...]
    ) -> Iterator[tuple[int, Fitted]]:
        branches: dict[Step | None, list[int]] = defaultdict(list)
        for index in indices:
            branches[next(iter(pipelines[index].steps[len(widths) :]), None)].append(index)
        for index in branches.pop(None, []):
            classifier = pipelines[index].classifier.fit(sample)
            rows = held_out.astype(np.float32).clip(-1e30, 1e30)
            scores = classifier.predict_proba(rows) if len(rows) else np.empty((0, sample.outcomes.max() + 1))
            yield index, Fitted(sample, classifier, widths, np.nan_to_num(scores, nan=1 / scores.shape[1]))
        for step, members in branches.items():
            after = step.fit(sample) if step else sample
            moved = applied(after.transforms[len(sample.transforms) :], held_out)
            yield from descend(after, moved, members, (*widths, len(after.columns)))

    return descend(sample, held_out, list(range(len(pipelines))), ())
