"""Neighbouring grey-tone difference matrix: how far voxels of each level are from the mean of their neighbours."""

from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.features.region import BLOCK, Region
from RadiomicsAssistLib.images.volume import Array

_NAMES = ("Coarseness", "Contrast", "Busyness", "Complexity", "Strength")
_COARSENESS_OF_FLAT_REGION = 1e6


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    levels = region.levels
    steps = region.steps(region.directions(region.settings.distances))
    differences = _sum_differences(region.lattice, region.positions, steps, levels.row_of, levels.present.size)
    voxels = region.positions.size
    return dict(zip(_NAMES, _statistics(levels.present, levels.counts / voxels, differences, voxels), strict=True))


@kernel
def _sum_differences(lattice: Array, positions: Array, steps: Array, row_of: Array, size: int) -> Array:
    differences = np.zeros(size)
    totals, neighbours = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint16)
    done = 0
    while done < positions.size:
        first = positions[done]
        length = min(BLOCK, positions[-1] + 1 - first)
        totals[:], neighbours[:] = 0, 0
        for step in steps:
            ahead, behind = lattice[first + step :], lattice[first - step :]
            for i in range(length):
                totals[i] += np.uint16(ahead[i] + behind[i])
                neighbours[i] += np.uint16(ahead[i] > 0) + np.uint16(behind[i] > 0)
        while done < positions.size and positions[done] < first + length:
            i, level = unsigned(positions[done] - first), lattice[unsigned(positions[done])]
            if neighbours[i]:
                differences[row_of[unsigned(level)]] += abs(level - totals[i] / neighbours[i])
            done += 1
    return differences


@kernel
def _statistics(grey: Array, shares: Array, differences: Array, voxels: int) -> tuple[float, ...]:
    total = weighted = spread = imbalance = complexity = strength = 0.0
    for i in range(grey.size):
        total += differences[i]
        weighted += shares[i] * differences[i]
        for j in range(grey.size):
            gap, both = abs(grey[i] - grey[j]), shares[i] + shares[j]
            spread += shares[i] * shares[j] * gap**2
            imbalance += abs(grey[i] * shares[i] - grey[j] * shares[j])
            complexity += gap * (shares[i] * differences[i] + shares[j] * differences[j]) / both
            strength += both * gap**2
    pairs = grey.size * (grey.size - 1)
    return (
        1 / weighted if weighted else _COARSENESS_OF_FLAT_REGION,
        spread / pairs * total / voxels if pairs else 0.0,
        weighted / imbalance if imbalance else 0.0,
        complexity / voxels,
        strength / total if total else 0.0,
    )
