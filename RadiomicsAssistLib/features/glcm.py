"""Grey-level co-occurrence matrix: how often level i has level j next to it, in each direction."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.entropy import entropy, entropy_term
from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.features.region import Region
from RadiomicsAssistLib.images.volume import Array

MAX_LEVELS = 4096
_CELLS_AT_ONCE = 2**22

# The order in which `_statistics` returns them.
_NAMES = (
    *("Autocorrelation", "JointAverage", "SumSquares", "Correlation", "JointEnergy", "JointEntropy"),
    *("MaximumProbability", "Imc1", "Imc2"),
    *("SumAverage", "SumEntropy", "ClusterTendency", "ClusterShade", "ClusterProminence"),
    *("DifferenceAverage", "DifferenceEntropy", "DifferenceVariance", "Contrast"),
    *("Id", "Idn", "Idm", "Idmn", "InverseVariance"),
)


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    grey, symmetric = region.levels.present, region.settings.symmetricalGLCM
    if grey.size > MAX_LEVELS:
        raise Refusal(
            f"The ROI has {grey.size:,} grey levels, above the GLCM's limit of {MAX_LEVELS:,}. "
            f"A binWidth of {np.ptp(region.values) / 64:.2g} suits its intensities."
        )
    rows: list[tuple[float, ...]] = []
    correlations: list[float] = []
    for matrices in _probability_matrices(region):
        rows += [_statistics(matrix, grey, symmetric) for matrix in matrices]
        if "MCC" in wanted and grey.size > 1:
            correlations.extend(_maximal_correlations(matrices, symmetric))
    features = dict(zip(_NAMES, np.mean(rows, axis=0) if rows else [math.nan] * len(_NAMES), strict=True))
    features["MCC"] = 1.0 if grey.size == 1 else sum(correlations) / len(correlations) if correlations else math.nan
    return features


def _probability_matrices(region: Region) -> Iterator[Array]:
    """Stacks of matrices: one for each direction that has a pair of voxels, or their weighted sum."""
    settings, levels = region.settings, region.levels
    directions = region.directions(settings.distances)
    size = levels.present.size
    at_once = max(_CELLS_AT_ONCE // size**2, 1)
    merged = np.zeros((1, size, size))
    for first in range(0, len(directions), at_once):
        batch = directions[first : first + at_once]
        counts = _count_pairs(region.lattice, region.positions, region.steps(batch), levels.row_of, size)
        if settings.weightingNorm is None:
            yield _normalized(counts, settings.symmetricalGLCM)
        elif settings.weightingNorm == "no_weighting":
            merged += counts.sum(axis=0)
        else:
            merged += np.tensordot(np.exp(-(region.lengths(batch, settings.weightingNorm) ** 2)), counts, 1)
    if settings.weightingNorm is not None:
        yield _normalized(merged, settings.symmetricalGLCM)


@kernel
def _count_pairs(lattice: Array, positions: Array, steps: Array, row_of: Array, size: int) -> Array:
    # Neighbours outside the ROI are counted in a spare column, which is cheaper than a branch.
    column_of = row_of.copy()
    column_of[0] = size
    row_starts = np.empty(positions.size, np.uint32)
    for i, position in enumerate(positions):
        row_starts[i] = row_of[unsigned(lattice[unsigned(position)])] * (size + 1)
    counts = np.empty((steps.size, size, size))
    cells = np.empty(size * (size + 1), np.uint32)
    for direction, step in enumerate(steps):
        cells[:] = 0
        for i, position in enumerate(positions):
            cells[row_starts[i] + column_of[unsigned(lattice[unsigned(position + step)])]] += 1
        for row in range(size):
            for column in range(size):
                counts[direction, row, column] = cells[unsigned(row * (size + 1) + column)]
    return counts


def _normalized(counts: Array, symmetric: bool) -> Array:
    if symmetric:
        counts = counts + counts.transpose(0, 2, 1)
    totals = counts.sum(axis=(1, 2))
    return np.asarray(counts[totals > 0] / totals[totals > 0, None, None])


def _maximal_correlations(matrices: Array, symmetric: bool) -> Array:
    """The second singular value of p(i, j) / sqrt(px(i) py(j)): the root of the second eigenvalue of Haralick's Q."""
    margins = np.sqrt(matrices.sum(axis=2, keepdims=True) * matrices.sum(axis=1, keepdims=True))
    scaled = np.divide(matrices, margins, out=np.zeros_like(matrices), where=margins > 0)
    return np.asarray(np.linalg.svd(scaled, compute_uv=False, hermitian=symmetric)[:, 1])


@kernel
def _statistics(matrix: Array, grey: Array, symmetric: bool) -> tuple[float, ...]:
    size, highest = grey.size, int(grey[-1])
    of_rows, of_columns = np.zeros(size), np.zeros(size)
    of_sums, of_differences = np.zeros(2 * highest + 1), np.zeros(highest)
    energy = joint_entropy = peak = 0.0
    for i in range(size):
        for j in range(size):
            p = matrix[i, j]
            of_rows[i] += p
            of_columns[j] += p
            energy += p * p
            peak = max(peak, p)
        # The logarithms dominate, and a symmetric matrix needs only half of them.
        for j in range(i if symmetric else 0, size):
            p = matrix[i, j]
            if p > 0:
                copies = 2 if symmetric and i != j else 1
                joint_entropy += copies * entropy_term(p)
                of_sums[int(grey[i] + grey[j])] += copies * p
                of_differences[int(abs(grey[i] - grey[j]))] += copies * p

    row_mean = column_mean = row_variance = column_variance = covariance = 0.0
    for i in range(size):
        row_mean += of_rows[i] * grey[i]
        column_mean += of_columns[i] * grey[i]
    for i in range(size):
        row_variance += of_rows[i] * (grey[i] - row_mean) ** 2
        column_variance += of_columns[i] * (grey[i] - column_mean) ** 2
        for j in range(size):
            covariance += matrix[i, j] * (grey[i] - row_mean) * (grey[j] - column_mean)
    spread = math.sqrt(row_variance * column_variance)

    row_entropy, column_entropy = entropy(of_rows), entropy(of_columns)
    information = max(row_entropy + column_entropy - joint_entropy, 0.0)
    largest_entropy = max(row_entropy, column_entropy)
    joint = (
        covariance + row_mean * column_mean,
        row_mean,
        row_variance,
        covariance / spread if spread > 0 else 1.0,
        energy,
        joint_entropy,
        peak,
        -information / largest_entropy if largest_entropy > 0 else 0.0,
        math.sqrt(1 - math.exp(-2 * information)),
    )
    return joint + _sum_statistics(of_sums, row_mean + column_mean) + _difference_statistics(of_differences)


@kernel
def _sum_statistics(of_sums: Array, mean: float) -> tuple[float, ...]:
    tendency = shade = prominence = 0.0
    for total, p in enumerate(of_sums):
        tendency += p * (total - mean) ** 2
        shade += p * (total - mean) ** 3
        prominence += p * (total - mean) ** 4
    return mean, entropy(of_sums), tendency, shade, prominence


@kernel
def _difference_statistics(of_differences: Array) -> tuple[float, ...]:
    highest = of_differences.size
    mean = variance = contrast = inverse = inverse_normalized = moment = moment_normalized = inverse_variance = 0.0
    for difference, p in enumerate(of_differences):
        mean += p * difference
        contrast += p * difference**2
        inverse += p / (1 + difference)
        inverse_normalized += p / (1 + difference / highest)
        moment += p / (1 + difference**2)
        moment_normalized += p / (1 + (difference / highest) ** 2)
        if difference:
            inverse_variance += p / difference**2
    for difference, p in enumerate(of_differences):
        variance += p * (difference - mean) ** 2
    homogeneity = (inverse, inverse_normalized, moment, moment_normalized, inverse_variance)
    return (mean, entropy(of_differences), variance, contrast) + homogeneity  # noqa: RUF005 (numba adds tuples)
