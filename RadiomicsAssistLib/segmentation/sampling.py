"""Reading a volume at the voxel centres of another grid."""

import numpy as np
from scipy import ndimage

from RadiomicsAssistLib.images.volume import Array, Grid, Volume


def _index_mapping(volume: Volume, grid: Grid) -> Array:
    return np.linalg.solve(volume.grid.cropped(volume.box).affine, grid.affine)


def sampled(volume: Volume, grid: Grid) -> Array:
    """Linear interpolation, in float32. Beyond the volume its edge is repeated."""
    voxels = volume.voxels.astype(np.float32, copy=False)
    mapping = _index_mapping(volume, grid)
    return np.asarray(ndimage.affine_transform(voxels, mapping, output_shape=grid.shape, order=1, mode="nearest"))


def covered(volume: Volume, grid: Grid) -> Array:
    """Which voxels of `grid` have their centre in a voxel of `volume`."""
    indices = np.indices(grid.shape, sparse=True)
    inside = np.ones(grid.shape, bool)
    for row, length in zip(_index_mapping(volume, grid), volume.voxels.shape, strict=False):
        position = sum(step * index for step, index in zip(row, indices, strict=False)) + row[3]
        # The allowance keeps rounding from deciding about centres that lie on the very edge.
        inside &= np.abs(position - (length - 1) / 2) <= length / 2 + 1e-3
    return inside
