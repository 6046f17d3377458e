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
        # The farthest first, since the label of the voxel just before is still being written.
        first = count - 1
        while not matches >> first & 1:
            first -= 1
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
    # Labels are needed only one slice back, so they go round a ring that stays in the cache.
    ring = 1
    while steps.size and ring < steps[-1] + BLOCK:
        ring = 2 * ring + 1
    labels, matches = np.empty(ring + 1, np.uint32), np.empty(BLOCK, np.uint16)
    parents, sizes = np.empty(positions.size + 1, np.uint32), np.zeros(positions.size + 1, np.uint32)
    sources, own, remaining = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint16)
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
        # Four short loops outrun one long one, in which each load waits for the addresses of the stores before it.
        for i in range(stop - done):
            position = positions[unsigned(done + i)]
            match = matches[unsigned(position - first)]
            sources[i], remaining[i] = position - back[links[match, 0]] & ring, links[match, 1]
            # A new label is always made ready, and kept only if no neighbour matches.
            own[i] = count
            count += match == 0
        for label in range(own[0], count):
            parents[unsigned(label)] = label
        for i in range(stop - done):
            slot = unsigned(positions[unsigned(done + i)] & ring)
            labels[slot] = own[i]
            labels[slot] = own[i] = parents[labels[sources[i]]]
        for i in range(stop - done):
            label_ranks[own[i]] = ranks[positions[unsigned(done + i)]]
            sizes[own[i]] += 1
        for i in range(stop - done):
            match = remaining[i]
            while match:
                _join(parents, own[i], labels[unsigned(positions[unsigned(done + i)] - back[links[match, 0]] & ring)])
                match = links[match, 1]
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
