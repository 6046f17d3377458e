"""First-order statistics of the ROI's intensities."""

import math
from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.entropy import entropy
from RadiomicsAssistLib.features.jit import summing_kernel
from RadiomicsAssistLib.features.region import Region
from RadiomicsAssistLib.images.volume import Array


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    values = np.sort(region.values)
    p10, p25, median, p75, p90 = (_quantile(values, fraction) for fraction in (0.1, 0.25, 0.5, 0.75, 0.9))
    mean, deviation, variance, third_moment, fourth_moment = _moments(values)
    core = values[values.searchsorted(p10) : values.searchsorted(p90, side="right")]
    mean_square = variance + (mean + region.settings.voxelArrayShift) ** 2
    features = {
        "10Percentile": p10,
        "90Percentile": p90,
        "Energy": mean_square * values.size,
        "InterquartileRange": p75 - p25,
        "Kurtosis": fourth_moment / variance**2 if variance else 0.0,
        "Maximum": values[-1],
        "Mean": mean,
        "MeanAbsoluteDeviation": deviation,
        "Median": median,
        "Minimum": values[0],
        "Range": values[-1] - values[0],
        "RobustMeanAbsoluteDeviation": _moments(core)[1] if core.size else math.nan,
        "RootMeanSquared": math.sqrt(mean_square),
        "Skewness": third_moment / variance**1.5 if variance else 0.0,
        "StandardDeviation": math.sqrt(variance),
        "TotalEnergy": mean_square * values.size * math.prod(region.spacing),
        "Variance": variance,
    }
    if "Entropy" in wanted or "Uniformity" in wanted:
        shares = region.levels.counts / values.size
        features.update(Entropy=entropy(shares), Uniformity=shares @ shares)
    return features


def _quantile(ascending: Array, fraction: float) -> float:
    """numpy's linear quantile to the last bit, which decides whether a voxel at the limit counts as inside it."""
    below, share = divmod((ascending.size - 1) * fraction, 1)
    low, high = float(ascending[int(below)]), float(ascending[min(int(below) + 1, ascending.size - 1)])
    return low + (high - low) * share if share < 0.5 else high - (high - low) * (1 - share)


@summing_kernel
def _moments(ascending: Array) -> tuple[float, float, float, float, float]:
    """The mean, the mean absolute deviation, and the second to fourth central moments."""
    count = ascending.size
    total = absolute = second = third = fourth = 0.0
    for i in range(count):
        total += ascending[i]
    mean = ascending[0] if ascending[0] == ascending[-1] else total / count
    for i in range(count):
        deviation = ascending[i] - mean
        absolute += abs(deviation)
        second += deviation**2
        third += deviation**3
        fourth += deviation**4
    return mean, absolute / count, second / count, third / count, fourth / count
