"""The test that fits one variable of a baseline table."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import SIGNIFICANCE
from RadiomicsAssistLib.stats.comparisons import means_p

RANDOM_TABLES = 9999


@dataclass(frozen=True)
class Comparison:
    test: str = ""
    p: float = np.nan
    normal: bool = False


def compare_numbers(groups: list[Array]) -> Comparison:
    """By their means if every group passes Shapiro-Wilk, else by ranks. Empty groups are left out."""
    groups = [group for group in groups if len(group)]
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return Comparison()
    # scipy warns that Shapiro-Wilk's p is approximate above 5,000 cases.
    with warnings.catch_warnings(action="ignore"):
        normal = all(
            len(group) > 2 and np.ptp(group) and stats.shapiro(group).pvalue >= SIGNIFICANCE for group in groups
        )
    if normal:
        return Comparison("Welch's t" if len(groups) == 2 else "ANOVA", float(means_p(groups)), normal=True)
    if len(groups) == 2:
        return Comparison("Mann-Whitney", float(stats.mannwhitneyu(*groups).pvalue))
    return Comparison("Kruskal-Wallis", float(stats.kruskal(*groups).pvalue))


def compare_counts(counts: Array, seed: int) -> Comparison:
    """Pearson's chi-squared without continuity correction, or Fisher's test where an expected count is below 5."""
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2:
        return Comparison()
    pearson = stats.chi2_contingency(counts, correction=False)
    if pearson.expected_freq.min() >= 5:
        return Comparison("Chi-squared", float(pearson.pvalue))
    if counts.shape == (2, 2):
        return Comparison("Fisher's exact", float(stats.fisher_exact(counts).pvalue))
    method = stats.MonteCarloMethod(n_resamples=RANDOM_TABLES, rng=np.random.default_rng(seed))
    return Comparison("Fisher's (Monte Carlo)", stats.fisher_exact(counts, method=method).pvalue.item())
