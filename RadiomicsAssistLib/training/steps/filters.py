"""Steps that keep the columns which pass a test."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.comparisons import two_group_p
from RadiomicsAssistLib.stats.logistic import fit_logistic
from RadiomicsAssistLib.training.steps.base import Filter, Sample, Step, best_first
from RadiomicsAssistLib.training.steps.rankings import anova_f, unit_columns

Fraction = Annotated[float, Field(gt=0, le=1)]

_BLOCK = 512
# Of features that say the same, the waterfall should show the one a radiologist already knows.
_FAMILIAR = ("original_shape_MeshVolume", "original_shape_Maximum3DDiameter", "original_firstorder_Mean")


def _passing(passes: Array, merits: Array) -> Array:
    return np.flatnonzero(passes) if passes.any() else best_first(merits)[:1]


class Keep(Step):
    """Lets the members of a vote each read one kind of feature. A model that has none of that kind keeps its own."""

    words = "keeping the {kind} features"
    kind: Literal["radiomics", "deep", "clinical"]

    def fit(self, sample: Sample) -> Sample:
        columns = np.flatnonzero(sample.columns["kind"] == self.kind)
        return sample.keeping(columns) if columns.size else sample


class Variance(Filter):
    words = "dropping features with a variance of at most {minimum:g}"
    minimum: NonNegativeFloat = 0

    def keep(self, sample: Sample) -> Array:
        variances = np.where(np.ptp(sample.values, axis=0) > 0, sample.values.var(axis=0), 0)
        return _passing(variances > self.minimum, variances)


class Icc(Filter):
    words = "keeping features with an ICC(2,1) of at least {minimum:g} between outlines"
    minimum: Fraction = 0.75

    def keep(self, sample: Sample) -> Array:
        # What was not measured twice, such as a clinical value, passes.
        return _passing(~(sample.columns["icc"] < self.minimum), sample.columns["icc"])


class Pearson(Filter):
    words = "dropping features with a Pearson correlation above {maximum:g} to a better one"
    maximum: Fraction = 0.9

    def compared(self, values: Array) -> Array:
        return values

    def keep(self, sample: Sample) -> Array:
        values = self.compared(sample.values)
        familiarity = [np.char.endswith(sample.columns["name"].astype(str), name) for name in reversed(_FAMILIAR)]
        order = np.lexsort([-anova_f(values, sample.outcomes), *np.logical_not(familiarity)])
        units, kept = unit_columns(values[:, order]).T.astype(np.float32), np.zeros(len(order), bool)
        for start in range(0, len(order), _BLOCK):
            block = units[start : start + _BLOCK]
            is_new = np.abs(units[kept] @ block.T).max(axis=0, initial=0) <= self.maximum
            repeats = np.triu(np.abs(block @ block.T) > self.maximum, 1)
            for place in np.flatnonzero(repeats.any(axis=1)):
                if is_new[place]:
                    is_new &= ~repeats[place]
            kept[start : start + _BLOCK] = is_new
        return np.sort(order[kept])


class Spearman(Pearson):
    words = "dropping features with a Spearman correlation above {maximum:g} to a better one"

    def compared(self, values: Array) -> Array:
        return np.asarray(rankdata(values, axis=0))


class Significance(Filter):
    words = "keeping features with p < {p:g} in a t or Mann-Whitney test, as normality allows"
    p: Fraction = 0.05

    def keep(self, sample: Sample) -> Array:
        p_values = two_group_p(sample.values, sample.outcomes)
        return _passing(p_values < self.p, -p_values)


class LogisticScreen(Filter):
    words = "keeping variables with p < {p:g} in univariate and then in multivariate logistic regression"
    p: Fraction = 0.05

    def keep(self, sample: Sample) -> Array:
        alone = np.concatenate([self._p_values(column[:, None], sample.outcomes) for column in sample.values.T])
        # No estimate exists for a variable that separates the classes, which is no reason to drop it.
        alone = np.where(np.isnan(alone), two_group_p(sample.values, sample.outcomes), alone)
        candidates = _passing(alone < self.p, -alone)
        together = self._p_values(sample.values[:, candidates], sample.outcomes)
        return np.asarray(candidates[_passing(~(together >= self.p), -together)])

    @staticmethod
    def _p_values(values: Array, outcomes: Array) -> Array:
        """With several classes, the smallest of each against the rest, corrected for their number."""
        classes = range(1, 2) if outcomes.max() == 1 else range(outcomes.max() + 1)
        return np.asarray(
            np.fmin.reduce([fit_logistic(values, outcomes == one).p_values for one in classes]) * len(classes)
        )
