"""Least squares on the classes' indicators with an RBF kernel. One solve serves all classes, and nothing iterates."""

from typing import Self

import numpy as np
from scipy.linalg import solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import rbf_kernel

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.vote import softmax

# Makes scores about as large as log-odds, so that it has its due say in a vote.
_SHARPNESS = 5
_KEPT_BITS = 8


class KernelRidge(ClassifierMixin, BaseEstimator):
    """`reach` is the kernel's squared width, in units of the features' total variance."""

    def __init__(self, alpha: float = 0.1, reach: float = 1.0) -> None:
        self.alpha, self.reach = alpha, reach

    def fit(self, values: Array, outcomes: Array, sample_weight: Array | None = None) -> Self:
        if not (self.alpha > 0 and self.reach > 0):
            raise ValueError("alpha and reach must be above 0")
        self.classes_, self.centre_ = np.unique(outcomes), values.mean(axis=0, dtype=float)
        # Rounded, the rows pack to under half the size in the model's file.
        fractions, exponents = np.frexp(values - self.centre_)
        self.rows_ = np.ldexp(np.round(fractions * 2**_KEPT_BITS), exponents - _KEPT_BITS)
        self.gamma_ = 1 / (self.reach * self.rows_.var(axis=0).sum())
        is_member = outcomes[:, None] == self.classes_
        shares = is_member.mean(axis=0)
        # Without the division, a rare class's scores would hardly vary beside a common one's.
        targets = _SHARPNESS * (is_member - shares) / np.sqrt(shares * len(shares))
        penalties = self.alpha / (np.ones(len(values)) if sample_weight is None else sample_weight)
        self.weights_ = solve(rbf_kernel(self.rows_, gamma=self.gamma_) + np.diag(penalties), targets, assume_a="pos")
        return self

    def predict_proba(self, values: Array) -> Array:
        return softmax(rbf_kernel(values - self.centre_, self.rows_, gamma=self.gamma_) @ self.weights_)
