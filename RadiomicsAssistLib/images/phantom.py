"""A synthetic chest CT for the demo and for tests. It shows no person. Needs only numpy."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array, Grid, Volume

LARGE_NODULE, SMALL_NODULE = 1, 2


def chest_phantom(seed: int = 7, slices: int = 72, radius: float = 8.5, spicules: float = 5.5) -> tuple[Volume, Volume]:
    """The image in HU, and a label map of two nodules: one of this radius and these spicules in mm, and a small one."""
    random = np.random.default_rng(seed)
    grid = Grid((slices, 200, 280), (1.5, 0.9, 0.9), (-125.55, -89.55, -0.75 * (slices - 1)))
    z, y, x = np.meshgrid(
        *((np.arange(n, dtype=np.float32) - (n - 1) / 2) * s for n, s in zip(grid.shape, grid.spacing, strict=True)),
        indexing="ij",
        sparse=True,
    )

    def filled(distance_inside: Array) -> Array:
        """The share of each voxel that a shape fills, for edges as soft as a scanner's."""
        return np.asarray(np.clip(distance_inside / 1.6 + 0.5, 0, 1))

    body = filled(84 * (1 - np.hypot(x / 121, y / 84)))
    lungs = filled(44 * (1 - np.sqrt(((np.abs(x) - 58) / 44) ** 2 + (y / 62) ** 2 + (z / 110) ** 2)))
    spine = filled(14 - np.hypot(x, y - 52))
    tissue = np.zeros(grid.shape, np.float32)
    for start_x, start_y, slope_x, slope_y in random.uniform(-1, 1, (36, 4)).astype(np.float32):
        across, along = x - 100 * start_x - slope_x * z, y - 55 * start_y - slope_y * z
        near = (np.abs(across) < 2) & (np.abs(along) < 2)
        vessel = np.hypot(*(np.broadcast_to(offsets, grid.shape)[near] for offsets in (across, along)))
        tissue[near] = np.maximum(tissue[near], 0.8 * filled(0.9 - vessel))

    dx, dy, dz = x + 60, y + 8, z - 0.4
    distance = np.sqrt(dx**2 + dy**2 + dz**2)
    outline, near = np.full(grid.shape, radius, np.float32), distance < radius + spicules + 2
    dx, dy, dz = (np.broadcast_to(offsets, grid.shape)[near] for offsets in (dx, dy, dz))
    for direction in random.normal(size=(40, 3)).astype(np.float32) * np.array([1, 1, 0.5], np.float32):
        cosine = (dx * direction[0] + dy * direction[1] + dz * direction[2]) / (
            distance[near] * np.linalg.norm(direction)
        )
        outline[near] = np.maximum(outline[near], radius + spicules * (1 - 45 * (1 - cosine)))
    large, small = filled(outline - distance), filled(3 - np.sqrt((x - 62) ** 2 + (y - 20) ** 2 + (z - 0.4) ** 2))

    air = lungs * (1 - np.maximum(tissue, np.maximum(large, small)))
    image = -1000 + 1035 * body - 880 * air + 450 * spine + random.normal(0, 22, grid.shape)
    labels = LARGE_NODULE * (large > 0.35) + SMALL_NODULE * (small > 0.35)
    return Volume(image.astype(np.int16), grid), Volume(labels.astype(np.uint8), grid)
