"""Steps that change values or cases, and drop no column."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.steps.base import COLUMN, Sample, Scoped, Step
from RadiomicsAssistLib.training.transforms import Project, Scale, Squash


def _scaled(sample: Sample, centres: Array, spreads: Array) -> Sample:
    # A column that is constant but for rounding stays so.
    return sample.through(Scale(centres, np.where(spreads > 1e-12 * np.abs(centres), spreads, 1)))


class Scaling(Step):
    words = "{method} normalisation"
    method: Literal["z-score", "min-max", "mean", "robust"] = "z-score"

    def fit(self, sample: Sample) -> Sample:
        if self.method == "robust":
            # Radiomic features have long tails, which would decide distances and linear fits.
            low, median, high = np.percentile(sample.values, [25, 50, 75], axis=0)
            spreads = np.where(high > low, (high - low) / 1.349, sample.values.std(axis=0))
            sample = _scaled(sample, median, spreads).through(Squash())
        values = sample.values
        if self.method in ("z-score", "robust"):
            return _scaled(sample, values.mean(axis=0), values.std(axis=0))
        return _scaled(
            sample, values.min(axis=0) if self.method == "min-max" else values.mean(axis=0), np.ptp(values, axis=0)
        )


class Pca(Scoped):
    words = "principal components"
    # By default all that the cases span.
    components: PositiveInt | None = None

    def fit(self, sample: Sample) -> Sample:
        subjects, others = self.split(sample)
        if not subjects.size:
            return sample
        centred = sample.through(Scale(sample.values.mean(axis=0), np.ones(len(sample.columns))))
        values = centred.values[:, subjects]
        # From the smaller of the two products, which for thousands of features is far quicker than an SVD.
        is_wide = len(values) < subjects.size
        variances, vectors = np.linalg.eigh(values @ values.T if is_wide else values.T @ values)
        kept = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1][: self.components]
        if not kept.size:
            return sample
        axes = values.T @ vectors[:, kept] / np.sqrt(variances[kept]) if is_wide else vectors[:, kept]
        weights = np.zeros((len(sample.columns), kept.size + others.size))
        weights[subjects, : kept.size] = axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(kept.size)])
        weights[others, kept.size + np.arange(others.size)] = 1
        kind = "radiomics" if self.only == "all" else self.only
        components = np.array([(f"PC{n + 1}", kind, np.nan) for n in range(kept.size)], COLUMN)
        return centred.through(Project(weights), np.concatenate([components, sample.columns[others]]))


class ClassWeights(Step):
    words = "class weights inverse to frequency"

    def fit(self, sample: Sample) -> Sample:
        return replace(sample, is_weighted=True)


class Smote(Step):
    words = "SMOTE with {neighbours} neighbours"
    neighbours: PositiveInt = 5

    def fit(self, sample: Sample) -> Sample:
        from imblearn.over_sampling import SMOTE

        if (neighbours := min(self.neighbours, np.bincount(sample.outcomes).min() - 1)) < 1:
            return replace(sample, is_weighted=True)
        values, outcomes = SMOTE(k_neighbors=neighbours, random_state=sample.seed).fit_resample(
            sample.values, sample.outcomes
        )
        invented = sample.patients.max() + 1 + np.arange(len(values) - len(sample.values))
        return replace(sample, values=values, outcomes=outcomes, patients=np.concatenate([sample.patients, invented]))
