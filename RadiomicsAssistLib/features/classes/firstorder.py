"""First-order statistics of the ROI's intensities."""

import math

import numpy as np

from RadiomicsAssistLib.features.classes.entropy import entropy
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, summing_kernel

NAMES = (
    *("Minimum", "10Percentile", "Median", "90Percentile", "Maximum", "InterquartileRange", "Range"),
    *("Mean", "MeanAbsoluteDeviation", "RobustMeanAbsoluteDeviation", "Variance", "StandardDeviation"),
    *("Skewness", "Kurtosis", "RootMeanSquared", "Energy", "TotalEnergy", "Entropy", "Uniformity"),
)
OF_LEVELS = {"Entropy", "Uniformity"}


@kernel
def statistics(ascending: Array, level_counts: Array, shift: float, voxel_volume: float) -> Array:
    count = ascending.size
    p10, p90 = _quantile(ascending, 0.1), _quantile(ascending, 0.9)
    mean, deviation, variance, third_moment, fourth_moment = _moments(ascending)
    first, stop = int(0.1 * (count - 1)), min(int(0.9 * (count - 1)) + 1, count - 1)
    # From the voxels at the two percentiles to the first and last that lie between them.
    first += ascending[first] < p10
    stop += ascending[stop] <= p90
    while first > 0 and ascending[first - 1] >= p10:
        first -= 1
    while stop < count and ascending[stop] <= p90:
        stop += 1
    mean_square = variance + (mean + shift) ** 2
    uniformity = 0.0
    for level_count in level_counts:
        uniformity += (level_count / count) ** 2
    return np.array(
        (
            ascending[0],
            p10,
            _quantile(ascending, 0.5),
            p90,
            ascending[-1],
            _quantile(ascending, 0.75) - _quantile(ascending, 0.25),
            ascending[-1] - ascending[0],
            mean,
            deviation,
            _moments(ascending[first:stop])[1] if stop > first else math.nan,
            variance,
            math.sqrt(variance),
            third_moment / variance**1.5 if variance else 0.0,
            fourth_moment / variance**2 if variance else 0.0,
            math.sqrt(mean_square),
            mean_square * count,
            mean_square * count * voxel_volume,
            entropy(level_counts, float(count)),
            uniformity,
        )
    )


@kernel
def _quantile(ascending: Array, fraction: float) -> float:
    """numpy's linear quantile to the last bit, which decides whether a voxel at the limit counts as inside it."""
    below = int((ascending.size - 1) * fraction)
    share = (ascending.size - 1) * fraction - below
    low, high = ascending[below], ascending[min(below + 1, ascending.size - 1)]
    return float(low + (high - low) * share if share < 0.5 else high - (high - low) * (1 - share))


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
