"""Grey-level run-length matrix: straight runs of one level, in each direction."""

import math
from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.features.region import Region
from RadiomicsAssistLib.features.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.images.volume import Array

_NAMES = feature_names("ShortRun", "LongRun", "RunEmphasis", "RunLength", "Run")


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    levels, norm = region.levels, region.settings.weightingNorm
    directions = region.directions([1])
    directions = directions[_meets_twice(np.ascontiguousarray(region.mask), directions)]
    if not len(directions):
        return dict.fromkeys(_NAMES, math.nan)
    steps, longest = region.steps(directions), max(region.mask.shape)
    counts = _count_runs(region.lattice, region.positions, steps, levels.row_of, levels.present.size, longest)
    if norm is not None:
        weights = np.ones(len(directions)) if norm == "no_weighting" else region.lengths(directions, norm)
        counts = np.tensordot(weights, counts, 1)[None]
    lengths = np.arange(1.0, counts.shape[1] + 1)
    rows = [size_statistics(matrix, levels.present, lengths) for matrix in counts]
    return dict(zip(_NAMES, np.mean(rows, axis=0), strict=True))


@kernel
def _meets_twice(mask: Array, directions: Array) -> Array:
    """For each direction, whether some line holds two ROI voxels. PyRadiomics leaves out the other directions."""
    meets = np.zeros(len(directions), np.bool_)
    depth, height, width = mask.shape
    for d in range(len(directions)):
        dz, dy, dx = directions[d]
        for first_z, first_y, first_x in np.ndindex(depth, height, width):
            if mask[first_z, first_y, first_x]:
                z, y, x = first_z + dz, first_y + dy, first_x + dx
                while z < depth and 0 <= y < height and 0 <= x < width and not meets[d]:
                    meets[d] = mask[z, y, x]
                    z, y, x = z + dz, y + dy, x + dx
                if meets[d]:
                    break
    return meets


@kernel
def _count_runs(lattice: Array, positions: Array, steps: Array, row_of: Array, size: int, longest: int) -> Array:
    """Runs by direction, length and row.

    Each voxel is counted by its place in its run, which needs no branch. As many runs are at least n long as there are
    voxels in place n.
    """
    place = np.zeros(lattice.size, np.int32)
    at_least = np.zeros((steps.size, longest + 1, size), np.uint32)
    longest_found = 0
    for direction, step in enumerate(steps):
        cells = at_least[direction].reshape(-1)
        for position in positions:
            here, before = unsigned(position), unsigned(position - step)
            level = lattice[here]
            earlier = place[before] * (lattice[before] == level)
            place[here] = earlier + 1
            cells[unsigned(earlier * size + row_of[unsigned(level)])] += 1
            longest_found = max(longest_found, earlier + 1)
    counts = np.empty((steps.size, longest_found, size))
    for direction, length, row in np.ndindex(counts.shape):
        counts[direction, length, row] = at_least[direction, length, row] - at_least[direction, length + 1, row]
    return counts
