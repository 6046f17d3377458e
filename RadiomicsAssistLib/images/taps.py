"""Weighted sums along one axis: the step that interpolation and wavelets have in common."""

import math

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned


def weighted_sums(data: Array, axis: int, sources: Array, weights: Array) -> Array:
    """Along `axis`, `result[o]` is the sum over `j` of `weights[o, j] * data[sources[o, j]]`, added in that order."""
    lines = np.ascontiguousarray(data).reshape(math.prod(data.shape[:axis]), data.shape[axis], -1)
    sums = np.empty((len(lines), len(sources), lines.shape[2]), data.dtype)
    add_up = _sums_along_rows if lines.shape[2] == 1 else _weighted_sums
    add_up(lines, np.ascontiguousarray(sources, np.uint32), np.ascontiguousarray(weights, data.dtype), sums)
    return sums.reshape(*data.shape[:axis], len(sources), *data.shape[axis + 1 :])


def mirrored(indices: Array, length: int) -> Array:
    """Indices outside an axis, reflected about its first and last voxel."""
    period = max(2 * length - 2, 1)
    return np.asarray(np.minimum(indices % period, -indices % period))


def cubic_taps(positions: Array) -> tuple[Array, Array]:
    """The four coefficients that a cubic B-spline mixes at each position, and their weights."""
    below = np.floor(positions)
    t = (positions - below)[:, None]
    u = 1 - t
    weights = np.hstack([u**3, 4 - 6 * t**2 + 3 * t**3, 4 - 6 * u**2 + 3 * u**3, t**3]) / 6
    return below.astype(np.int64)[:, None] + np.arange(-1, 3), weights


@kernel
def _weighted_sums(lines: Array, sources: Array, weights: Array, sums: Array) -> None:
    outputs, taps = sources.shape
    inner = lines.shape[2]
    for line in range(len(lines)):
        for o in range(outputs):
            weight, source = weights[o, 0], sources[o, 0]
            for i in range(inner):
                sums[line, o, i] = weight * lines[line, source, i]
            for j in range(1, taps):
                weight, source = weights[o, j], sources[o, j]
                for i in range(inner):
                    sums[line, o, i] += weight * lines[line, source, i]


@kernel
def _sums_along_rows(lines: Array, sources: Array, weights: Array, sums: Array) -> None:
    """Outputs that apply the same weights one voxel further each are computed together, as vectors."""
    outputs, taps = sources.shape
    rows, results = lines.reshape(lines.shape[:2]), sums.reshape(sums.shape[:2])
    stretches = np.ones(outputs, np.int64)
    for o in range(outputs - 2, -1, -1):
        slides = True
        for j in range(taps):
            slides &= sources[o + 1, j] == sources[o, j] + 1 and weights[o + 1, j] == weights[o, j]
        stretches[o] += slides * stretches[o + 1]
    for row in range(len(rows)):
        o = 0
        while o < outputs:
            for i in range(stretches[o]):
                results[row, unsigned(o + i)] = 0
            for j in range(taps):
                weight, source = weights[o, j], sources[o, j]
                for i in range(stretches[o]):
                    results[row, unsigned(o + i)] += weight * rows[row, unsigned(source + i)]
            o += stretches[o]
