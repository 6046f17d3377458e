"""Unpenalised logistic regression, with Wald tests."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import NORMAL_QUANTILE, two_sided_p

ONE_CLASS, MISSING, COLLINEARITY, SEPARATION = "one class", "missing values", "collinearity", "separation"
_MOST_STEPS = 60
# Less information than this along any direction of the standardised columns leaves the estimate undetermined.
_LEAST_INFORMATION = 1e-9


@dataclass(frozen=True)
class LogisticFit:
    """The arrays have an entry for each column. With a `problem`, every number is NaN."""

    intercept: float
    coefficients: Array
    standard_errors: Array
    problem: str | None = None

    @property
    def p_values(self) -> Array:
        return two_sided_p(self.coefficients / self.standard_errors)

    @property
    def odds_ratios(self) -> Array:
        return _odds(self.coefficients)

    @property
    def intervals(self) -> Array:
        """Columns x 2: the 95% limits of the odds ratios."""
        return _odds(self.coefficients[:, None] + np.outer(self.standard_errors, [-NORMAL_QUANTILE, NORMAL_QUANTILE]))


def _odds(log_odds: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(log_odds))


def fit_logistic(columns: Array, outcomes: Array, offset: Array | float = 0.0) -> LogisticFit:
    """`columns` is cases x columns, or one column. An intercept is added. `offset` is a fixed part of the log-odds."""
    columns, positive = np.column_stack([np.asarray(columns, dtype=float)]), np.asarray(outcomes, dtype=bool)

    def failed(problem: str) -> LogisticFit:
        return LogisticFit(np.nan, np.full(columns.shape[1], np.nan), np.full(columns.shape[1], np.nan), problem)

    if positive.all() or not positive.any():
        return failed(ONE_CLASS)
    if not np.isfinite(columns).all():
        return failed(MISSING)
    if (np.ptp(columns, axis=0) == 0).any():
        return failed(COLLINEARITY)
    means, scales = columns.mean(axis=0), columns.std(axis=0)
    design = np.column_stack([np.ones(len(columns)), (columns - means) / scales])
    if np.linalg.eigvalsh(design.T @ design)[0] < _LEAST_INFORMATION * len(design):
        return failed(COLLINEARITY)
    if (solution := _newton(design, np.where(positive, 1.0, -1.0), offset)) is None:
        return failed(SEPARATION)
    estimate, information = solution
    coefficients, errors = estimate[1:] / scales, np.sqrt(np.diag(np.linalg.inv(information)))[1:] / scales
    return LogisticFit(float(estimate[0] - coefficients @ means), coefficients, errors)


def _newton(design: Array, signs: Array, offset: Array | float) -> tuple[Array, Array] | None:
    """The estimate and its information, or None where the likelihood has no maximum."""

    def loss(estimate: Array) -> float:
        return float(np.logaddexp(0, -signs * (design @ estimate + offset)).sum())

    estimate = np.zeros(design.shape[1])
    estimate[0] = -np.mean(offset)
    for _ in range(_MOST_STEPS):
        misfit = expit(-signs * (design @ estimate + offset))
        information = (design.T * (misfit * (1 - misfit))) @ design
        if np.linalg.eigvalsh(information)[0] < _LEAST_INFORMATION:
            return None
        step = np.linalg.solve(information, design.T @ (signs * misfit))
        if np.abs(step).max() < 1e-8:
            return estimate + step, information
        # A full step can overshoot. The slack keeps rounding from stalling the last, tiny steps.
        ceiling = loss(estimate) * (1 + 1e-12)
        while loss(estimate + step) > ceiling:
            step /= 2
        estimate = estimate + step
    return None
