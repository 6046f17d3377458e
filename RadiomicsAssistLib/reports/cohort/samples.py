"""The cases that measures are taken on, and a ranking of them with its AUCs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.cohort.results import APPARENT, CROSS_VALIDATION, Cohort, TrainingResult
from RadiomicsAssistLib.stats import delong
from RadiomicsAssistLib.stats.arithmetic import defined_mean
from RadiomicsAssistLib.stats.bootstrap import patient_weights, percentile_interval
from RadiomicsAssistLib.stats.roc import scored_classes, weighted_aucs

Measures = dict[str, Any]
_OWN_KEYS = {CROSS_VALIDATION: "cross_validation", APPARENT: "apparent"}


def training_cohort(result: TrainingResult) -> Cohort:
    return next(iter(result.cohorts.values()))


def scored_cohorts(result: TrainingResult) -> dict[str, Cohort]:
    """By the keys of a model's scores, in the report's order: the optimistic one last."""
    training, tests = training_cohort(result), dict(list(result.cohorts.items())[1:])
    return {CROSS_VALIDATION: training, **tests, APPARENT: training}


def nested(measures: dict[str, Measures]) -> Measures:
    tests = {name: block for name, block in measures.items() if name not in _OWN_KEYS}
    return {key: measures.get(name) for name, key in _OWN_KEYS.items()} | {"tests": tests}


def by_cohort(block: Measures) -> dict[str, Measures]:
    """A model's measures by the keys of its scores, in the report's order."""
    flat = {CROSS_VALIDATION: block["cross_validation"], **block["tests"], APPARENT: block["apparent"]}
    return {name: measures for name, measures in flat.items() if measures}


def side_by_side(blocks: dict[str, Measures]) -> dict[str, dict[str, Measures]]:
    """The measures of several models or classifiers: by cohort in the report's order, then by name."""
    cohorts: dict[str, dict[str, Measures]] = {}
    for name, block in blocks.items():
        for cohort, measures in by_cohort(block).items():
            cohorts.setdefault(cohort, {})[name] = measures
    return dict(sorted(cohorts.items(), key=lambda item: item[0] == APPARENT))


@dataclass(frozen=True)
class Sample:
    outcomes: Array
    patients: Array
    seed: int

    @cached_property
    def weights(self) -> Array:
        """The first row is the cases as they are. The rest are resamples, the same ones for every model."""
        return np.asfortranarray(np.vstack([np.ones(len(self.outcomes)), patient_weights(self.patients, self.seed)]))

    def within(self, kept: Array) -> Self:
        return type(self)(self.outcomes[kept], self.patients[kept], self.seed)


@dataclass(frozen=True)
class Ranking:
    """Its arrays of AUCs have a row for each row of the weights."""

    sample: Sample
    scores: Array  # Cases x classes.
    folds: Array | None = None
    resampled: bool = True

    @property
    def binary(self) -> bool:
        return bool(self.scores.shape[1] == 2)

    @property
    def weights(self) -> Array:
        return self.sample.weights if self.resampled else np.ones((1, len(self.scores)))

    def within(self, kept: Array) -> Self:
        if kept.all():
            return self
        folds = None if self.folds is None else self.folds[kept]
        return type(self)(self.sample.within(kept), self.scores[kept], folds, self.resampled)

    def _class_aucs(self, kept: Array | slice) -> Array:
        outcomes, scores, weights = self.sample.outcomes[kept], self.scores[kept], self.weights[:, kept]
        classes = scored_classes(scores.shape[1])
        return np.column_stack([weighted_aucs(outcomes == index, scores[:, index], weights) for index in classes])

    @cached_property
    def class_aucs(self) -> Array:
        return self._class_aucs(slice(None))

    @cached_property
    def pooled_aucs(self) -> Array:
        return defined_mean(self.class_aucs)

    def measures(self) -> Measures:
        outcomes, aucs = self.sample.outcomes, self.pooled_aucs
        by_fold: Measures = {}
        if self.folds is not None:
            folds = np.column_stack([defined_mean(self._class_aucs(self.folds == f)) for f in np.unique(self.folds)])
            aucs, by_fold = defined_mean(folds), {"fold_aucs": folds[0]}
        return {
            "cases": len(outcomes),
            "patients": len(np.unique(self.sample.patients)),
            "class_counts": np.bincount(outcomes, minlength=self.scores.shape[1]),
            "auc": aucs[0],
            **by_fold,
            "pooled_auc": self.pooled_aucs[0],
            "delong_interval": delong.auc_interval(outcomes, self.scores[:, 1]) if self.binary else (np.nan, np.nan),
            "intervals": intervals_of({"auc": aucs, "pooled_auc": self.pooled_aucs}),
        }


Rankings = dict[str, Ranking]  # By the keys of a model's scores.


def intervals_of(draws: dict[str, Array]) -> dict[str, tuple[float, float]]:
    return {name: percentile_interval(values[1:]) for name, values in draws.items()}


def compare(first: Ranking, second: Ranking) -> Measures:
    """Of the pooled AUCs of the same cases. DeLong's test needs two classes."""
    differences = first.pooled_aucs - second.pooled_aucs
    test = delong.Difference(np.nan, (np.nan, np.nan), np.nan, np.nan)
    if first.binary:
        test = delong.compare_aucs(first.sample.outcomes, first.scores[:, 1], second.scores[:, 1])
    return {
        "cases": len(first.scores),
        "difference": differences[0],
        "intervals": intervals_of({"difference": differences}),
        "delong_interval": test.interval,
        "z": test.z,
        "p": test.p,
    }
