"""Obuchowski and Rockette's analysis of several readers and cases, with Hillis's degrees of freedom.

Cases are always random. With `random_readers` a conclusion extends to other readers, which takes at least two.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, fdtrc

from RadiomicsAssistLib.stats.arithmetic import defined_mean, ratio
from RadiomicsAssistLib.stats.inference import NO_VARIANCE, Inference, satterthwaite
from RadiomicsAssistLib.stats.performance import Performance


@dataclass(frozen=True)
class Components:
    """The mean squares, and the mean covariances of the errors."""

    ms_modality: float
    ms_reader: float
    ms_interaction: float
    error: float
    cov1: float  # The same reader in different modalities.
    cov2: float  # Different readers in the same modality.
    cov3: float  # Different readers in different modalities.
    # The variances of the readers' effects. As differences of estimates, they can be negative.
    reader: float
    interaction: float


@dataclass(frozen=True)
class Comparison:
    """The test that all modalities are equal. With fixed readers `df2` is infinite, and chi-squared is f * df1."""

    f: float
    df1: int
    df2: float
    p: float
    # By (modality, earlier modality): the first minus the second.
    differences: dict[tuple[int, int], Inference]


def components(table: Performance) -> Components:
    """`table` is modalities x readers, with at least two modalities and one reader."""
    modalities, readers = table.values.shape
    errors = table.errors.reshape(modalities * readers, -1)
    covariances = errors @ errors.T
    same_modality, same_reader = (axis.ravel() == axis.reshape(-1, 1) for axis in np.indices(table.values.shape))
    error, cov1, cov2, cov3 = (
        float(defined_mean(covariances[by_modality & by_reader]))
        for by_reader in (same_reader, ~same_reader)
        for by_modality in (same_modality, ~same_modality)
    )
    centred = table.values - table.values.mean()
    of_modality, of_reader = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    ms_modality = float(readers * np.sum(of_modality**2) / (modalities - 1))
    ms_reader = float(ratio(modalities * np.sum(of_reader**2), readers - 1))
    ms_interaction = float(ratio(np.sum((centred - of_modality - of_reader) ** 2), (modalities - 1) * (readers - 1)))
    reader = (ms_reader - ms_interaction) / modalities - cov1 + cov3
    interaction = ms_interaction - error + cov1 + cov2 - cov3
    return Components(ms_modality, ms_reader, ms_interaction, error, cov1, cov2, cov3, reader, interaction)


def compare_modalities(table: Performance, random_readers: bool) -> Comparison:
    """`table` is as for `components`. All differences share the global test's error term."""
    modalities, readers = table.values.shape
    parts, df1 = components(table), modalities - 1
    if random_readers:
        denominator = parts.ms_interaction + readers * max(parts.cov2 - parts.cov3, 0)
        df2 = satterthwaite(denominator, [(parts.ms_interaction, df1 * (readers - 1))])
    else:
        # This is the variance of a contrast, never negative, so Cov2 - Cov3 needs no cut at zero.
        denominator = parts.error - parts.cov1 + (readers - 1) * float(np.nan_to_num(parts.cov2 - parts.cov3))
        df2 = np.inf
    f = parts.ms_modality / denominator if denominator > NO_VARIANCE else np.nan
    averages = table.values.mean(axis=1)
    differences = {
        (later, earlier): Inference(float(averages[later] - averages[earlier]), 2 * denominator / readers, df2)
        for earlier, later in combinations(range(modalities), 2)
    }
    return Comparison(f, df1, df2, float(chdtrc(df1, f * df1) if df2 == np.inf else fdtrc(df1, df2, f)), differences)


def reader_mean(readers: Performance, random_readers: bool) -> Inference:
    """Of one value for each reader: a figure of merit, or a difference of two."""
    return _contrast([(1, readers)], random_readers)


def compare_groups(first: Performance, second: Performance, random_readers: bool) -> Inference:
    """The first group's mean minus the second's. The groups share cases but no reader, and may differ in spread."""
    return _contrast([(1, first), (-1, second)], random_readers)


def _contrast(groups: list[tuple[int, Performance]], random_readers: bool) -> Inference:
    sizes = [len(group.values) for _, group in groups]
    if not min(sizes):
        return Inference(np.nan, df=np.nan)
    estimate = float(sum(sign * group.values.mean() for sign, group in groups))
    from_cases = float(np.sum(sum(sign * group.errors.mean(axis=0) for sign, group in groups) ** 2))
    if not random_readers:
        return Inference(estimate, from_cases)
    if min(sizes) < 2:
        return Inference(estimate, df=np.nan)
    # The spread between readers already holds the case error that they do not share. What is left is Cov2.
    unshared = sum(group.errors.var(axis=0, ddof=1).sum() / len(group.values) for _, group in groups)
    spreads = [(float(group.values.var(ddof=1)) / len(group.values), len(group.values) - 1.0) for _, group in groups]
    variance = sum(spread for spread, _ in spreads) + max(from_cases - float(unshared), 0)
    return Inference(estimate, variance, satterthwaite(variance, spreads))
