"""Grey-level size-zone matrix: connected zones of one level."""

from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.jit import kernel, unsigned
from RadiomicsAssistLib.features.region import Region
from RadiomicsAssistLib.features.size_matrix import feature_names, size_statistics
from RadiomicsAssistLib.images.volume import Array

_NAMES = feature_names("SmallArea", "LargeArea", "ZoneEmphasis", "SizeZone", "Zone")


def compute(region: Region, wanted: Collection[str]) -> dict[str, float]:
    levels = region.levels
    steps = region.steps(region.directions([1]))
    zone_levels, zone_sizes = _find_zones(region.lattice, region.positions, np.concatenate([steps, -steps]))
    counts, sizes = _count_zones(levels.row_of[zone_levels], zone_sizes, levels.present.size)
    return dict(zip(_NAMES, size_statistics(counts, levels.present, sizes), strict=True))


@kernel
def _find_zones(lattice: Array, positions: Array, steps: Array) -> tuple[Array, Array]:
    """The level and size of each zone, by flooding."""
    unvisited = lattice.copy()
    queue = np.empty(positions.size + 1, np.int64)
    levels, sizes = np.empty(positions.size, np.int16), np.empty(positions.size, np.int64)
    zones = 0
    for seed in positions:
        level = unvisited[unsigned(seed)]
        if not level:
            continue
        unvisited[unsigned(seed)] = 0
        queue[0], done, size = seed, 0, 1
        while done < size:
            position = queue[unsigned(done)]
            done += 1
            for step in steps:
                neighbour = position + step
                if unvisited[unsigned(neighbour)] == level:
                    unvisited[unsigned(neighbour)] = 0
                    queue[unsigned(size)] = neighbour
                    size += 1
        levels[zones], sizes[zones] = level, size
        zones += 1
    return levels[:zones], sizes[:zones]


@kernel
def _count_zones(rows: Array, zone_sizes: Array, size: int) -> tuple[Array, Array]:
    """The matrix over only the sizes that occur, and those sizes."""
    slot_of = np.zeros(zone_sizes.max() + 1, np.int32)
    sizes = np.empty(zone_sizes.size)
    slots = 0
    for zone_size in zone_sizes:
        if not slot_of[zone_size]:
            sizes[slots] = zone_size
            slots += 1
            slot_of[zone_size] = slots
    counts = np.zeros((slots, size))
    for zone, zone_size in enumerate(zone_sizes):
        counts[slot_of[zone_size] - 1, rows[zone]] += 1
    return counts, sizes[:slots]
