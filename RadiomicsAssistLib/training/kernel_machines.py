"""An SVM and a Gaussian process whose probabilities are a softmax of one score for each class."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.svm import SVC

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.vote import softmax


class OneAgainstRest(ClassifierMixin, BaseEstimator):
    """They need no probability model of their own, which would be fitted five times over: every vote is calibrated."""

    gamma: float | str

    def fit(self, values: Array, outcomes: Array, sample_weight: Array | None = None) -> Self:
        values, self.classes_ = np.asarray(values, float), np.unique(outcomes)
        spread = values.shape[1] * (values.var() if self.gamma == "scale" else 1)
        self.gamma_ = 1 / (spread or 1) if self.gamma in ("scale", "auto") else float(self.gamma)
        scored = self.classes_[int(len(self.classes_) == 2) :]
        self.machines_ = [self.fit_one(values, outcomes == one, sample_weight) for one in scored]
        return self

    def predict_proba(self, values: Array) -> Array:
        scores = [self.score_one(machine, np.asarray(values, float)) for machine in self.machines_]
        return softmax(np.column_stack([np.zeros(len(values))] * (len(scores) == 1) + scores))

    def fit_one(self, values: Array, is_member: Array, weights: Array | None) -> Any:
        raise NotImplementedError

    def score_one(self, machine: Any, values: Array) -> Array:
        raise NotImplementedError


class Svm(OneAgainstRest):
    def __init__(self, C: float = 1.0, kernel: str = "rbf", gamma: float | str = "scale") -> None:
        self.C, self.kernel, self.gamma = C, kernel, gamma

    def fit_one(self, values: Array, is_member: Array, weights: Array | None) -> Any:
        if self.kernel not in ("linear", "rbf"):
            raise ValueError("the kernel is linear or rbf")
        # On unscaled features the solver would otherwise run for hours.
        return SVC(C=self.C, kernel=self.kernel, gamma=self.gamma_, max_iter=1_000_000).fit(values, is_member, weights)

    def score_one(self, machine: Any, values: Array) -> Array:
        return np.asarray(machine.decision_function(values))


class GaussianProcess(OneAgainstRest):
    def __init__(self, gamma: float | str = "scale") -> None:
        self.gamma = gamma

    def fit_one(self, values: Array, is_member: Array, weights: Array | None) -> Any:
        return GaussianProcessClassifier(RBF(math.sqrt(0.5 / self.gamma_)), optimizer=None).fit(values, is_member)

    def score_one(self, machine: Any, values: Array) -> Array:
        """MacKay's approximation of the log-odds, averaged over the latent value."""
        mean, variance = machine.latent_mean_and_variance(values)
        return np.asarray(mean / np.sqrt(1 + math.pi / 8 * variance))
