"""First-order statistics of the ROI's intensities."""

import math
from itertools import pairwise

import numpy as np

from RadiomicsAssistLib.features.classes.entropy import entropy
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

NAMES = (
    *("Minimum", "10Percentile", "Median", "90Percentile", "Maximum", "InterquartileRange", "Range"),
    *("Mean", "MeanAbsoluteDeviation", "RobustMeanAbsoluteDeviation", "Variance", "StandardDeviation"),
    *("Skewness", "Kurtosis", "RootMeanSquared", "Energy", "TotalEnergy", "Entropy", "Uniformity"),
)
OF_LEVELS = {"Entropy", "Uniformity"}
# Sums are kept in this many separate parts, which vectorises them in a fixed order.
_LANES = 128


def ordered(values: Array) -> Array:
    """A copy in which at least those places that `statistics` reads hold what they would after sorting."""
    # numpy is fastest with 32-bit numbers.
    copy = values.astype(np.result_type(values.dtype, np.float32))
    if copy.size < 5000:
        copy.sort()
        return copy.astype(np.float64, copy=False)
    p10, p25, median, p75, p90 = (int((copy.size - 1) * fraction) for fraction in (0.1, 0.25, 0.5, 0.75, 0.9))
    for first, place, stop in (
        (0, median, None),
        (0, p25, median),
        (0, p10, p25),
        (median + 1, p75, None),
        (p75 + 1, p90, None),
    ):
        copy[first:stop].partition(place - first)
    for first, stop in pairwise([-1, p10, p25, median, p75, p90, copy.size]):
        part = copy[first + 1 : stop]
        least = part.argmin()
        part[0], part[least] = part[least], part[0]
    most = part[1:].argmax() + 1
    part[-1], part[most] = part[most], part[-1]
    return copy.astype(np.float64, copy=False)


@kernel
def statistics(ascending: Array, level_counts: Array, shift: float, voxel_volume: float) -> Array:
    count = ascending.size
    p10, p90 = _quantile(ascending, 0.1), _quantile(ascending, 0.9)
    mean, deviation, variance, third_moment, fourth_moment = _moments(ascending)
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
            _deviation_between(ascending, p10, p90),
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


@kernel
def _moments(ascending: Array) -> tuple[float, float, float, float, float]:
    """The mean, the mean absolute deviation, and the second to fourth central moments."""
    count = ascending.size
    mean = _mean_between(ascending, ascending[0], ascending[-1])[0]
    sums = np.zeros((4, min(count, _LANES)))
    for first in range(0, count, _LANES):
        for lane in range(min(_LANES, count - first)):
            deviation = ascending[unsigned(first + lane)] - mean
            sums[0, lane] += abs(deviation)
            sums[1, lane] += deviation**2
            sums[2, lane] += deviation**3
            sums[3, lane] += deviation**4
    return mean, _total(sums[0]) / count, _total(sums[1]) / count, _total(sums[2]) / count, _total(sums[3]) / count


@kernel
def _mean_between(values: Array, low: float, high: float) -> tuple[float, float]:
    """The mean and the number of the values within the limits."""
    sums = np.zeros((2, min(values.size, _LANES)))
    for first in range(0, values.size, _LANES):
        for lane in range(min(_LANES, values.size - first)):
            value = values[unsigned(first + lane)]
            is_inside = (value >= low) & (value <= high)
            sums[0, lane] += value if is_inside else 0.0
            sums[1, lane] += 1.0 if is_inside else 0.0
    count = _total(sums[1])
    return low if low == high else _total(sums[0]) / count, count


@kernel
def _deviation_between(values: Array, low: float, high: float) -> float:
    """The mean absolute deviation of the values within the limits; NaN if there are none."""
    mean, count = _mean_between(values, low, high)
    sums = np.zeros(min(values.size, _LANES))
    for first in range(0, values.size, _LANES):
        for lane in range(min(_LANES, values.size - first)):
            value = values[unsigned(first + lane)]
            sums[lane] += abs(value - mean) if (value >= low) & (value <= high) else 0.0
    return float(_total(sums) / count)


@kernel
def _total(values: Array) -> float:
    """A kernel that uses numba's `sum` imports SciPy's linear algebra when it is loaded, which slows every start."""
    total = 0.0
    for value in values:
        total += value
    return total
