"""Neighbouring grey-tone difference matrix: how far voxels of each level are from the mean of their neighbours."""

import numpy as np

from RadiomicsAssistLib.features.discretization import Levels
from RadiomicsAssistLib.features.lattice import BLOCK, next_block
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

NAMES = ("Coarseness", "Contrast", "Busyness", "Complexity", "Strength")
_COARSENESS_OF_FLAT_REGION = 1e6


@kernel
def statistics(levels: Levels, steps: Array) -> Array:
    voxels = levels.positions.size
    shares = np.empty(levels.counts.size)
    for i, count in enumerate(levels.counts):
        shares[i] = count / voxels
    # Sixteen bits are twice as fast, and nearly always enough.
    if 2 * steps.size * levels.highest < 2**16:
        differences = _sum_differences(levels, steps, np.empty(BLOCK, np.uint16))
    else:
        differences = _sum_differences(levels, steps, np.empty(BLOCK, np.uint32))
    return np.array(_statistics(levels.grey, shares, differences, voxels))


@kernel
def _sum_differences(levels: Levels, steps: Array, totals: Array) -> Array:
    cells, ranks, positions = levels.cells, levels.ranks, levels.positions
    reciprocals = np.zeros(2 * steps.size + 1)
    for count in range(1, reciprocals.size):
        reciprocals[count] = 1 / count
    differences = np.zeros(levels.grey.size)
    neighbours = np.empty(BLOCK, np.uint16)
    done = 0
    while done < positions.size:
        first, length, stop = next_block(positions, done)
        totals[:length], neighbours[:length] = 0, 0
        for step in steps:
            for i in range(length):
                ahead, behind = cells[unsigned(first + step + i)], cells[unsigned(first - step + i)]
                totals[i] += np.uint16(ahead + behind)
                neighbours[i] += (ahead > 0) + (behind > 0)
        for voxel in range(done, stop):
            position = positions[unsigned(voxel)]
            i = unsigned(position - first)
            gap = abs(cells[position] * np.int64(neighbours[i]) - np.int64(totals[i]))
            differences[unsigned(ranks[position] - 1)] += gap * reciprocals[neighbours[i]]
        done = stop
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
