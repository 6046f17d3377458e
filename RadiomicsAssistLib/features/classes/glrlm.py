"""Grey-level run-length matrix: straight runs of one level, in each direction."""

import numpy as np

from RadiomicsAssistLib.features.classes.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.features.discretization import Levels
from RadiomicsAssistLib.features.lattice import BLOCK, next_block
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

NAMES = feature_names("ShortRun", "LongRun", "RunEmphasis", "RunLength", "Run")
_COUNT = len(NAMES)
_VECTOR_CELLS = 64


@kernel
def statistics(levels: Levels, shape: tuple[int, int, int], directions: Array, steps: Array, weights: Array) -> Array:
    """The mean over directions; or, given `weights`, the features of the directions' weighted sum."""
    size, longest = levels.grey.size, max(shape)
    at_least = np.zeros((longest + 1) * size + 1, np.uint32)
    # Sixteen bits are twice as fast, and nearly always enough.
    is_narrow = at_least.size <= 2**16
    narrow, wide = (
        np.empty(levels.ranks.size * is_narrow, np.uint16),
        np.empty(levels.ranks.size * (not is_narrow), np.uint32),
    )
    runs, lengths = np.zeros((longest, size)), np.arange(1.0, longest + 1)
    features, matrices, found = np.zeros(_COUNT), 0, 0
    for direction, step in enumerate(steps):
        if _meets_twice(levels.ranks, levels.positions, shape, directions[direction], step):
            if is_narrow:
                _count_places(at_least, narrow, levels.ranks, levels.positions, step, size)
            else:
                _count_places(at_least, wide, levels.ranks, levels.positions, step, size)
            found = max(found, _move_runs(at_least[1:], runs, weights[direction] if weights.size else 1.0))
        if found and (not weights.size or direction == steps.size - 1):
            for feature, value in enumerate(size_statistics(runs[:found], levels.grey, lengths[:found])):
                features[feature] += value
            runs[:found] = 0
            matrices, found = matrices + 1, 0
    for feature in range(_COUNT):
        features[feature] /= matrices
    return features


@kernel
def _meets_twice(ranks: Array, positions: Array, shape: tuple[int, int, int], direction: Array, step: int) -> bool:
    """Whether some line of this direction holds two ROI voxels. PyRadiomics leaves out the other directions."""
    depth, height, width = shape
    for position in positions:
        z, y, x, cell = position // (height * width), position // width % height, position % width, position + step
        z, y, x = z + direction[0], y + direction[1], x + direction[2]
        while z < depth and 0 <= y < height and 0 <= x < width:
            if ranks[cell]:
                return True
            z, y, x, cell = z + direction[0], y + direction[1], x + direction[2], cell + step
    return False


@kernel
def _count_places(at_least: Array, slots: Array, ranks: Array, positions: Array, step: int, size: int) -> None:
    """Counts each voxel by its rank and its place in its run, which needs no branch.

    As many runs are at least n long as there are voxels in place n.
    """
    same = np.empty(BLOCK, slots.dtype)
    done = 0
    while done < positions.size:
        first, length, stop = next_block(positions, done)
        if step >= _VECTOR_CELLS:
            for i in range(length):
                here, before = unsigned(first + i), unsigned(first - step + i)
                continued = slots[before] + size
                slots[here] = continued if ranks[here] == ranks[before] else ranks[here]
            for voxel in range(done, stop):
                at_least[slots[positions[unsigned(voxel)]]] += 1
        else:
            # Vectors cannot reach back into themselves. Masks keep the compiler from making a branch of the choice.
            for i in range(length):
                same[i] = -1 if ranks[unsigned(first + i)] == ranks[unsigned(first - step + i)] else 0
            for voxel in range(done, stop):
                here = positions[unsigned(voxel)]
                slot = slots[here] = ranks[here] + (
                    slots[unsigned(here - step)] + size - ranks[here] & same[unsigned(here - first)]
                )
                at_least[unsigned(slot)] += 1
        done = stop


@kernel
def _move_runs(at_least: Array, runs: Array, weight: float) -> int:
    """Adds the runs of each exact length to `runs`, empties `at_least`, and returns the longest length."""
    size = runs.shape[1]
    for length in range(len(runs)):
        longer = 0
        for row in range(size):
            here, following = unsigned(length * size + row), unsigned((length + 1) * size + row)
            runs[length, row] += weight * (at_least[here] - at_least[following])
            at_least[here] = 0
            longer += at_least[following]
        if not longer:
            break
    return length + 1
