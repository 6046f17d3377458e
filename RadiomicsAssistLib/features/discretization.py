"""Intensities to grey levels, with PyRadiomics' bin edges."""

import math
from typing import NamedTuple

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

MAX_BINS = 32_000  # Levels are held in 16 bits.
_SUITABLE_BINS = 64


class Levels(NamedTuple):
    """What the texture kernels work on. Cells outside the ROI are 0."""

    cells: Array  # The lattice of grey levels, which count from 1.
    ranks: Array  # The same, with the levels that occur numbered 1, 2, 3 and so on. Matrices have a row for each.
    positions: Array
    grey: Array  # The level of each rank, from rank 1.
    counts: Array  # The number of voxels of each rank.
    # Of the whole ROI, also where the rest describes one window of a voxel map.
    highest: int
    is_flat: bool


def suitable_width(values: Array) -> str:
    return f"{float(f'{(float(values.max()) - float(values.min())) / _SUITABLE_BINS:.1g}'):g}"


def discretize(values: Array, lattice: Lattice, settings: Settings) -> Levels:
    edges = np.append(_edges(values, settings.binWidth, settings.binCount), np.inf)
    cells = np.zeros(math.prod(lattice.shape), np.int16)
    histogram = _digitize(values.astype(np.float64, copy=False), edges, lattice.positions, cells)
    present = np.flatnonzero(histogram)
    ranks = cells if present[-1] == present.size else _ranked(cells, np.cumsum(histogram > 0, dtype=np.int16))
    grey, counts = present.astype(np.float64), histogram[present]
    return Levels(cells, ranks, lattice.positions, grey, counts, int(present[-1]), present.size == 1)


def _edges(values: Array, width: float, count: int | None) -> Array:
    """The lower edge of each bin. Single-precision images have theirs rounded in single precision."""
    low, high = extremes = np.array([values.min(), values.max()], values.dtype if values.dtype.kind == "f" else float)
    if (bins := count or (float(high) - float(low)) / width) > MAX_BINS:
        raise Refusal(
            f"The ROI's intensities, {low:.4g} to {high:.4g}, would make {bins:,.0f} bins, above the limit of "
            f"{MAX_BINS:,}. A binWidth of {suitable_width(values)} suits them."
        )
    if count is None:
        return np.arange(low - low % width, high + 2 * width, width).astype(np.float64)
    if low == high:
        low, high = extremes + np.array([-0.5, 0.5], extremes.dtype)
    return np.linspace(low, high, count + 1, dtype=extremes.dtype)[:-1].astype(np.float64)


@kernel
def _digitize(values: Array, edges: Array, positions: Array, cells: Array) -> Array:
    """Writes for each value the number of edges at or below it, and returns the histogram of those numbers."""
    histogram = np.zeros(edges.size, np.int64)
    last = edges.size - 1
    per_unit = (last - 1) / (edges[last - 1] - edges[0]) if edges[last - 1] > edges[0] else 0.0
    origin = edges[0]
    for i in range(values.size):
        # Division finds the bin but for rounding, which the edges themselves then settle.
        value = values[i]
        level = min(max(int((value - origin) * per_unit) + 1, 1), last)
        while value >= edges[unsigned(level)]:
            level += 1
        while value < edges[unsigned(level - 1)] and level > 1:
            level -= 1
        cells[positions[i]] = level
        histogram[unsigned(level)] += 1
    return histogram


@kernel
def _ranked(cells: Array, rank_of: Array) -> Array:
    ranks = np.empty_like(cells)
    for i in range(cells.size):
        ranks[i] = rank_of[unsigned(cells[i])]
    return ranks
