"""Whether each of many columns differs between classes."""

import warnings

import numpy as np
from scipy import stats

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import SIGNIFICANCE, ratio, two_sided_p

# D'Agostino and Pearson's test is not defined for fewer.
_LEAST_FOR_NORMALITY = 8


def two_group_p(values: Array, outcomes: Array) -> Array:
    """A two-sided p for each column of `values`, which is cases x columns.

    Where every class passes D'Agostino and Pearson's test of normality at 0.05: Welch's t, or one-way ANOVA for more
    classes. Otherwise Mann-Whitney or Kruskal-Wallis, asymptotic and corrected for ties. Missing values are left out.
    A column that cannot be tested, such as a constant one, gets 1, so that it sorts last.
    """
    values, outcomes = np.asarray(values, dtype=float), np.asarray(outcomes)
    known = np.isfinite(values)
    if known.all():
        return _complete_p(values, outcomes)
    p_values = np.ones(values.shape[1])
    patterns, pattern_of = np.unique(known, axis=1, return_inverse=True)
    for index, rows in enumerate(patterns.T):
        alike = pattern_of.ravel() == index
        p_values[alike] = _complete_p(values[np.ix_(rows, alike)], outcomes[rows])
    return p_values


def _complete_p(values: Array, outcomes: Array) -> Array:
    members = [outcomes == outcome for outcome in np.unique(outcomes)]
    p_values = np.ones(values.shape[1])
    if len(members) < 2:
        return p_values
    normal = np.full(values.shape[1], min(map(np.count_nonzero, members)) >= _LEAST_FOR_NORMALITY)
    # scipy warns of small samples and of constant columns. The latter come out as NaN, and so as not normal.
    with warnings.catch_warnings(action="ignore"):
        for rows in members:
            if normal.any():
                normal[normal] = stats.normaltest(values[np.ix_(rows, normal)]).pvalue >= SIGNIFICANCE
        if normal.any():
            p_values[normal] = means_p([values[np.ix_(rows, normal)] for rows in members])
    if not normal.all():
        p_values[~normal] = _ranks_p(values[:, ~normal], members)
    return np.nan_to_num(p_values, nan=1.0)


def means_p(groups: list[Array]) -> Array:
    """Welch's t for two groups, one-way ANOVA for more."""
    test = stats.ttest_ind(*groups, equal_var=False) if len(groups) == 2 else stats.f_oneway(*groups)
    return np.asarray(test.pvalue)


def _ranks_p(values: Array, members: list[Array]) -> Array:
    """From the variance of the mid-ranks, which holds the correction for ties. scipy's Kruskal-Wallis loops."""
    cases, sizes = len(values), np.sum(members, axis=1)
    ranks = stats.rankdata(values, axis=0) - (cases + 1) / 2
    variance, sums = (ranks**2).sum(axis=0) / (cases - 1), np.array(members) @ ranks
    if len(members) == 2:
        return two_sided_p(ratio(np.maximum(np.abs(sums[0]) - 0.5, 0), np.sqrt(variance * sizes.prod() / cases)))
    return np.asarray(stats.chi2.sf(ratio((sums**2 / sizes[:, None]).sum(axis=0), variance), len(members) - 1))
