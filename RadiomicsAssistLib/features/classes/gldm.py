"""Grey-level dependence matrix: for each voxel, how many neighbours are within `gldm_a` levels of it."""

import numpy as np

from RadiomicsAssistLib.features.classes.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.features.discretization import Levels
from RadiomicsAssistLib.features.lattice import BLOCK, next_block
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

NAMES = feature_names("SmallDependence", "LargeDependence", "Emphasis", "Dependence", "Dependence")


@kernel
def statistics(levels: Levels, steps: Array, tolerance: int) -> Array:
    cells, positions, tolerance = levels.cells, levels.positions, min(tolerance, levels.highest)
    counts = np.zeros((2 * steps.size + 1, levels.grey.size))
    dependent, lows, widths = np.empty(BLOCK, np.uint16), np.empty(BLOCK, np.uint16), np.empty(BLOCK, np.uint16)
    done = 0
    while done < positions.size:
        first, length, stop = next_block(positions, done)
        for i in range(length):
            level = cells[unsigned(first + i)]
            low = max(level - tolerance, 1)
            dependent[i], lows[i], widths[i] = 0, low, level + tolerance - low
        for step in steps:
            for i in range(length):
                # A level below the lowest wraps round to a large number, so one comparison tests both limits.
                ahead, behind = cells[unsigned(first + step + i)], cells[unsigned(first - step + i)]
                dependent[i] += (np.uint16(ahead - lows[i]) <= widths[i]) + (np.uint16(behind - lows[i]) <= widths[i])
        for voxel in range(done, stop):
            position = positions[unsigned(voxel)]
            counts[dependent[unsigned(position - first)], unsigned(levels.ranks[position] - 1)] += 1
        done = stop
    return size_statistics(counts, levels.grey, np.arange(1.0, len(counts) + 1))
