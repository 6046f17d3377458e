"""Grey-level co-occurrence matrix: how often level i has level j next to it, in each direction.

A matrix is a square of counts with a list of its cells that are not zero, so that a few voxels cost little however many
levels there are. A symmetric one fills only its upper triangle.
"""

import math
from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.classes.entropy import entropy, entropy_term, log2
from RadiomicsAssistLib.features.classes.singular_value import largest_singular_value
from RadiomicsAssistLib.features.discretization import Levels
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import inline_kernel, kernel, unsigned

MAX_LEVELS = 4096
_AT_ONCE = 13
_EPSILON = float(np.spacing(1))

# The features in the order of `statistics`, grouped by the work that they share.
_GROUPS = (
    ("JointEnergy", "JointEntropy", "MaximumProbability", "Contrast"),
    ("JointAverage", "SumSquares", "Autocorrelation", "Correlation", "Imc1", "Imc2"),
    ("SumAverage", "SumEntropy", "ClusterTendency", "ClusterShade", "ClusterProminence"),
    ("DifferenceAverage", "DifferenceEntropy", "DifferenceVariance", "Id", "Idn", "Idm", "Idmn", "InverseVariance"),
    ("MCC",),
)
NAMES = tuple(name for group in _GROUPS for name in group)
_COUNT = len(NAMES)
_MARGINS, _SUMS, _DIFFERENCES, _MCC = (sum(map(len, _GROUPS[:number])) for number in range(1, 5))


def needed(wanted: Collection[str]) -> Array:
    """For each feature, whether its group has to be computed."""
    return np.array(
        [is_needed for group in _GROUPS for is_needed in [any(name in wanted for name in group)] * len(group)]
    )


@kernel
def statistics(levels: Levels, steps: Array, weights: Array, symmetric: bool, is_needed: Array) -> Array:
    """The mean over directions; or, given `weights`, the features of the directions' weighted sum."""
    ranks, positions, grey = levels.ranks, levels.positions, levels.grey
    size = grey.size
    matrix = np.zeros((size, size))
    cells = np.empty((min(size * size, positions.size * (steps.size if weights.size else 1)) + 1, 2), np.uint16)
    needs_more = is_needed[_MARGINS] or is_needed[_SUMS] or is_needed[_DIFFERENCES] or is_needed[_MCC]
    tally = np.zeros(needs_more * (2 * levels.highest + 1))
    features, matrices, filled = np.zeros(_COUNT), 0, 0
    is_dense = positions.size > max(size * size, 200)
    counts = np.empty(is_dense * min(steps.size, _AT_ONCE) * (size + 1) ** 2, np.uint32)
    for direction, step in enumerate(steps):
        weight = weights[direction] if weights.size else 1.0
        if is_dense:
            if direction % _AT_ONCE == 0:
                _count_pairs(counts, ranks, positions, steps[direction : direction + _AT_ONCE], size)
            for i in range(size):
                for j in range(size):
                    count = weight * counts[unsigned((direction % _AT_ONCE * (size + 1) + i + 1) * (size + 1) + j + 1)]
                    if count:
                        filled = _add(matrix, cells, filled, i, j, count, symmetric)
        elif weight:
            for position in positions:
                neighbour = ranks[unsigned(position + step)]
                if neighbour:
                    filled = _add(matrix, cells, filled, ranks[position] - 1, neighbour - 1, weight, symmetric)
        if filled and (not weights.size or direction == steps.size - 1):
            joint = _add_joint_features(features, matrix, cells, filled, grey, symmetric)
            if needs_more:
                _add_other_features(features, matrix, cells[:filled], levels, symmetric, is_needed, tally, joint)
            for cell in range(filled):
                matrix[cells[cell, 0], cells[cell, 1]] = 0
            matrices, filled = matrices + 1, 0
    for feature in range(_COUNT):
        features[feature] /= matrices
    if levels.is_flat:
        features[_MCC] = 1
    return features


@kernel
def _count_pairs(counts: Array, ranks: Array, positions: Array, steps: Array, size: int) -> None:
    """Neighbours outside the ROI are counted in column 0, which is cheaper than a branch."""
    counts[:] = 0
    # The compiler unrolls the usual numbers of directions, in 3D and in 2D, when it sees them as constants.
    if steps.size == _AT_ONCE:
        _count_directions(counts, ranks, positions, steps, _AT_ONCE, size + 1)
    elif steps.size == 4:
        _count_directions(counts, ranks, positions, steps, 4, size + 1)
    else:
        _count_directions(counts, ranks, positions, steps, steps.size, size + 1)


@inline_kernel
def _count_directions(counts: Array, ranks: Array, positions: Array, steps: Array, directions: int, side: int) -> None:
    for voxel in range(positions.size):
        position = positions[voxel]
        row = ranks[position] * side
        for direction in range(directions):
            counts[unsigned(row + ranks[unsigned(position + steps[direction])])] += 1
            row += side * side


@inline_kernel
def _add(matrix: Array, cells: Array, filled: int, i: int, j: int, count: float, symmetric: bool) -> int:
    row, column = unsigned(min(i, j) if symmetric else i), unsigned(max(i, j) if symmetric else j)
    cells[unsigned(filled), 0], cells[unsigned(filled), 1] = row, column
    is_new = matrix[row, column] == 0
    matrix[row, column] += count * (1 + (symmetric & (i == j)))
    return int(filled + is_new)


@inline_kernel
def _add_joint_features(
    features: Array, matrix: Array, cells: Array, filled: int, grey: Array, symmetric: bool
) -> tuple[float, float, float]:
    """Returns what the other groups need too: the total count, the joint entropy and the contrast."""
    total = 0.0
    for cell in range(filled):
        i, j = cells[cell, 0], cells[cell, 1]
        total += matrix[i, j] * (1 + (symmetric & (i != j)))
    per_count, log2_total = 1 / total, log2(total)
    energy = joint_entropy = peak = contrast = 0.0
    for cell in range(filled):
        i, j = cells[cell, 0], cells[cell, 1]
        p, copies = matrix[i, j] * per_count, 1 + (symmetric & (i != j))
        energy += copies * p * p
        joint_entropy += copies * entropy_term(matrix[i, j], per_count, log2_total)
        peak = max(peak, p)
        contrast += copies * p * (grey[i] - grey[j]) ** 2
    for number, value in enumerate((energy, joint_entropy, peak, contrast)):
        features[number] += value
    return total, joint_entropy, contrast


@kernel
def _add_other_features(
    features: Array,
    matrix: Array,
    cells: Array,
    levels: Levels,
    symmetric: bool,
    is_needed: Array,
    tally: Array,
    joint: tuple[float, float, float],
) -> None:
    total, joint_entropy, contrast = joint
    grey, highest, margins = levels.grey, levels.highest, np.empty((2, levels.grey.size))
    if is_needed[_MARGINS] or is_needed[_MCC]:
        _add_margin_features(
            features[_MARGINS:], matrix, cells, grey, symmetric, margins, total, joint_entropy, contrast
        )
    if is_needed[_SUMS]:
        _add_sum_features(features[_SUMS:], _tallied(tally, matrix, cells, grey, symmetric, 1), total)
    if is_needed[_DIFFERENCES]:
        _add_difference_features(
            features[_DIFFERENCES:], _tallied(tally, matrix, cells, grey, symmetric, -1), total, highest
        )
    if is_needed[_MCC]:
        features[_MCC] += _maximal_correlation(matrix, symmetric, margins, total)


@kernel
def _add_margin_features(
    features: Array,
    matrix: Array,
    cells: Array,
    grey: Array,
    symmetric: bool,
    margins: Array,
    total: float,
    joint_entropy: float,
    contrast: float,
) -> None:
    margins[:] = 0
    for cell in range(len(cells)):
        i, j = cells[cell, 0], cells[cell, 1]
        mirrored = matrix[i, j] * (symmetric & (i != j))
        margins[0, i] += matrix[i, j]
        margins[1, j] += matrix[i, j]
        margins[0, j] += mirrored
        margins[1, i] += mirrored
    (row_mean, row_variance), (column_mean, column_variance) = _spread(margins[0], grey), _spread(margins[1], grey)
    covariance = (row_variance + column_variance + (row_mean - column_mean) ** 2 - contrast) / 2
    deviations = math.sqrt(row_variance * column_variance)
    row_entropy, column_entropy = entropy(margins[0], total), entropy(margins[1], total)
    information, largest_entropy = row_entropy + column_entropy - joint_entropy, max(row_entropy, column_entropy)
    features[0] += row_mean
    features[1] += row_variance
    features[2] += covariance + row_mean * column_mean
    features[3] += covariance / deviations if deviations > 0 else 1.0
    if information > 1e-13:  # Less is rounding, which the root would magnify.
        features[4] -= information / largest_entropy
        features[5] += math.sqrt(1 - math.exp(-2 * information))


@kernel
def _spread(counts: Array, values: Array) -> tuple[float, float]:
    total = mean = variance = 0.0
    for i, count in enumerate(counts):
        total += count
        mean += count * values[i]
    mean /= total
    for i, count in enumerate(counts):
        variance += count * (values[i] - mean) ** 2
    # Weighted counts of a single value can leave a trace of rounding.
    return mean, variance / total if variance > 1e-20 * total else 0.0


@kernel
def _tallied(tally: Array, matrix: Array, cells: Array, grey: Array, symmetric: bool, sign: int) -> Array:
    """The counts by the sum or the difference of the two levels: a row of values and a row of their counts."""
    found, values = 0, np.empty((2, min(len(cells), tally.size) + 1))
    for cell in range(len(cells)):
        i, j = cells[cell, 0], cells[cell, 1]
        value = values[0, unsigned(found)] = abs(grey[i] + sign * grey[j])
        found += tally[unsigned(int(value))] == 0
        tally[unsigned(int(value))] += matrix[i, j] * (1 + (symmetric & (i != j)))
    for number in range(found):
        place = unsigned(int(values[0, number]))
        values[1, number], tally[place] = tally[place], 0
    return values[:, :found]


@kernel
def _add_mean_entropy_variance(features: Array, values: Array, counts: Array, total: float) -> float:
    """Adds to the first three features, and returns the mean."""
    mean, variance = _spread(counts, values)
    features[0] += mean
    features[1] += entropy(counts, total)
    features[2] += variance
    return mean


@kernel
def _add_sum_features(features: Array, tallied: Array, total: float) -> None:
    sums, counts = tallied[0], tallied[1]
    mean = _add_mean_entropy_variance(features, sums, counts, total)
    for number, count in enumerate(counts):
        features[3] += count / total * (sums[number] - mean) ** 3
        features[4] += count / total * (sums[number] - mean) ** 4


@kernel
def _add_difference_features(features: Array, tallied: Array, total: float, highest: int) -> None:
    differences, counts = tallied[0], tallied[1]
    _add_mean_entropy_variance(features, differences, counts, total)
    for number, difference in enumerate(differences):
        p = counts[number] / total
        features[3] += p / (1 + difference)
        features[4] += p / (1 + difference / highest)
        features[5] += p / (1 + difference**2)
        features[6] += p / (1 + (difference / highest) ** 2)
        features[7] += p / difference**2 if difference else 0.0


@kernel
def _maximal_correlation(matrix: Array, symmetric: bool, margins: Array, total: float) -> float:
    """The root of the second eigenvalue of Haralick's Q.

    That is the largest singular value of p(i, j) / sqrt(px(i) py(j)), less the part that independence would give.
    """
    size = len(matrix)
    scales = np.zeros((2, size))
    for side in range(2):
        for i in range(size):
            if margins[side, i]:
                scales[side, i] = 1 / math.sqrt(margins[side, i])
    residuals = np.empty((size, size))
    for i in range(size):
        share = margins[0, i] / total
        for j in range(size):
            count = matrix[j, i] if symmetric and j < i else matrix[i, j]
            # PyRadiomics adds epsilon to px(i) py(j), which tells for the rarest levels of a large ROI.
            if share * margins[1, j] < 1e-6 * total and count:
                count /= math.sqrt(1 + _EPSILON * total / (share * margins[1, j]))
            residuals[i, j] = (count - share * margins[1, j]) * scales[0, i] * scales[1, j]
    return largest_singular_value(residuals)
