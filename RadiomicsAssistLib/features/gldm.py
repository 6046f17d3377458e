"""Grey-level dependence matrix: for each voxel, how many neighbours are within `gldm_a` levels of it."""

from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.discretization import MAX_BINS
from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.features.region import BLOCK, Region
from RadiomicsAssistLib.features.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.images.volume import Array

_NAMES = feature_names("SmallDependence", "LargeDependence", "Emphasis", "Dependence", "Dependence")


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    levels, settings = region.levels, region.settings
    steps = region.steps(region.directions(settings.distances))
    tolerance = np.int16(min(settings.gldm_a, MAX_BINS + 2))
    counts = _count_dependences(region.lattice, region.positions, steps, tolerance, levels.row_of, levels.present.size)
    sizes = np.arange(1.0, len(counts) + 1)
    return dict(zip(_NAMES, size_statistics(counts, levels.present, sizes), strict=True))


@kernel
def _count_dependences(
    lattice: Array, positions: Array, steps: Array, tolerance: np.int16, row_of: Array, size: int
) -> Array:
    counts = np.zeros((2 * steps.size + 1, size))
    dependent = np.empty(BLOCK, np.uint16)
    done = 0
    while done < positions.size:
        first = positions[done]
        length = min(BLOCK, positions[-1] + 1 - first)
        here = lattice[first : first + length]
        dependent[:] = 0
        for step in steps:
            ahead, behind = lattice[first + step :], lattice[first - step :]
            for i in range(length):
                low = max(np.int16(here[i] - tolerance), np.int16(1))
                dependent[i] += np.uint16((ahead[i] >= low) & (np.int16(ahead[i] - here[i]) <= tolerance))
                dependent[i] += np.uint16((behind[i] >= low) & (np.int16(behind[i] - here[i]) <= tolerance))
        while done < positions.size and positions[done] < first + length:
            i = unsigned(positions[done] - first)
            counts[dependent[i], row_of[unsigned(here[i])]] += 1
            done += 1
    return counts
