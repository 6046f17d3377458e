"""Grey-level size-zone matrix: connected zones of one level.

One pass labels each voxel like an earlier neighbour of its level, and joins labels that turn out to touch.
"""

import numpy as np

from RadiomicsAssistLib.features.classes.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.features.discretization import Levels
from RadiomicsAssistLib.features.lattice import BLOCK, next_block
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import inline_kernel, kernel, unsigned

NAMES = feature_names("SmallArea", "LargeArea", "ZoneEmphasis", "SizeZone", "Zone")


@kernel
def link_table(directions: Array) -> Array:
    """Which earlier neighbours a voxel must be joined to, for each set of them that share its level.

    Neighbours that touch one another are joined already, so one of each touching group is enough. A row holds the first
    such direction (one past the last if there is none) and the set of those that remain to be looked at.
    """
    count = len(directions)
    touching = np.zeros(count, np.int64)
    for a in range(count):
        for b in range(count):
            gap = 0
            for axis in range(3):
                gap = max(gap, abs(directions[a, axis] - directions[b, axis]))
            touching[a] |= (gap <= 1) << b
    table = np.zeros((1 << count, 2), np.uint16)
    table[0, 0] = count
    for matches in range(1, 1 << count):
        first = 0
        while not matches >> first & 1:
            first += 1
        group, before = 1 << first, 0
        while group != before:
            before = group
            for a in range(count):
                group |= (group >> a & 1) * touching[a] & matches
        table[matches, 0], table[matches, 1] = first, matches & ~group
    return table


@kernel
def statistics(levels: Levels, steps: Array, links: Array) -> Array:
    ranks, sizes = _find_zones(levels.ranks, levels.positions, steps, links)
    # The matrix has a row for only those sizes that occur.
    row_of, found = np.zeros(levels.positions.size + 1, np.int32), np.empty(sizes.size)
    rows = 0
    for size in sizes:
        if size and not row_of[size]:
            found[rows] = size
            rows += 1
            row_of[size] = rows
    counts = np.zeros((rows + 1, levels.grey.size))
    for zone, size in enumerate(sizes):
        counts[unsigned(row_of[size]), unsigned(ranks[zone] - 1)] += 1
    return size_statistics(counts[1:], levels.grey, found[:rows])


@kernel
def _find_zones(ranks: Array, positions: Array, steps: Array, links: Array) -> tuple[Array, Array]:
    """The rank and size of each label. A label that was joined to another has size 0."""
    labels, matches = np.empty(ranks.size, np.uint32), np.empty(BLOCK, np.uint16)
    parents, sizes = np.empty(positions.size + 1, np.uint32), np.zeros(positions.size + 1, np.uint32)
    label_ranks = np.empty(positions.size + 1, np.int16)
    back = np.zeros(steps.size + 1, np.int64)
    for direction, step in enumerate(steps):
        back[direction] = step
    count = done = 0
    while done < positions.size:
        first, length, stop = next_block(positions, done)
        matches[:length] = 0
        for direction, step in enumerate(steps):
            bit = np.uint16(1 << direction)
            for i in range(length):
                matches[i] |= bit if ranks[unsigned(first + i)] == ranks[unsigned(first - step + i)] else np.uint16(0)
        for voxel in range(done, stop):
            position = positions[unsigned(voxel)]
            match = matches[unsigned(position - first)]
            # A new label is always made ready, and kept only if no neighbour matches.
            labels[position] = parents[unsigned(count)] = count
            label_ranks[unsigned(count)] = ranks[position]
            count += match == 0
            label = labels[position] = parents[labels[unsigned(position - back[links[match, 0]])]]
            sizes[label] += 1
            while links[match, 1]:
                match = links[match, 1]
                _join(parents, label, labels[unsigned(position - back[links[match, 0]])])
        done = stop
    # A parent has a lower label than its children.
    for label in range(count - 1, -1, -1):
        size, sizes[label] = sizes[label], 0
        sizes[parents[label]] += size
    return label_ranks[:count], sizes[:count]


@inline_kernel
def _join(parents: Array, one: int, other: int) -> None:
    """Rem's union with splicing, which stops as soon as the two paths meet."""
    while parents[one] != parents[other]:
        if parents[one] < parents[other]:
            one, other = other, one
        above = parents[one]
        parents[one] = parents[other]
        one = above
