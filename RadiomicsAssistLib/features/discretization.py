"""Intensities to grey levels, with PyRadiomics' bin edges."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.images.volume import Array

MAX_BINS = 32_000  # Levels are held in 16 bits.


@dataclass(frozen=True)
class GreyLevels:
    of_voxels: Array  # The level of each ROI voxel, from 1.
    present: Array  # The levels that occur, ascending. Matrices have one row for each.
    counts: Array  # Voxels in each row.
    row_of: Array  # From level to row.


def discretize(values: Array, stored_type: np.dtype, width: float, count: int | None) -> GreyLevels:
    low, high = values.min(), values.max()
    if (bins := count or (high - low) / width) > MAX_BINS:
        raise Refusal(
            f"The ROI's intensities, {low:.4g} to {high:.4g}, would make {bins:,.0f} bins, above the limit of "
            f"{MAX_BINS:,}. A binWidth of {(high - low) / 64:.2g} suits them."
        )
    # Single-precision images have their edges rounded in single precision.
    low, high = extremes = np.array([low, high], dtype=stored_type if stored_type.kind == "f" else np.float64)
    if count is None:
        edges = np.arange(low - low % width, high + 2 * width, width)
    else:
        edges = np.histogram_bin_edges(extremes, count)[:-1]
    of_voxels, histogram = _digitize(values, np.append(edges.astype(np.float64), np.inf))
    present = np.flatnonzero(histogram)
    row_of = np.zeros(histogram.size, np.uint16)
    row_of[present] = np.arange(present.size)
    return GreyLevels(of_voxels, present.astype(np.float64), histogram[present], row_of)


@kernel
def _digitize(values: Array, edges: Array) -> tuple[Array, Array]:
    """For each value the number of edges at or below it, and the histogram of those numbers."""
    levels = np.empty(values.size, np.int16)
    histogram = np.zeros(edges.size, np.int64)
    last = edges.size - 1
    per_unit = (last - 1) / (edges[last - 1] - edges[0]) if last > 1 else 0.0
    for i, value in enumerate(values):
        # Division finds the bin but for rounding, which the edges themselves then settle.
        level = min(max(int((value - edges[0]) * per_unit) + 1, 1), last)
        while value >= edges[unsigned(level)]:
            level += 1
        while level > 1 and value < edges[unsigned(level - 1)]:
            level -= 1
        levels[i] = level
        histogram[unsigned(level)] += 1
    return levels, histogram
