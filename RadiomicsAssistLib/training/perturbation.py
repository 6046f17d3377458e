"""Stand-ins for a second reader's outline."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from RadiomicsAssistLib.images.volume import Box, Volume

_WAVELENGTH_VOXELS = 4


def perturbed(roi: Volume, seed: int) -> Volume:
    """Its border moved smoothly in and out by about one voxel. `roi` is on the image's grid."""
    grid, random = roi.grid, np.random.default_rng(seed)
    if roi.box == grid.box and roi.voxels.all():
        # A whole image has no outline. Its field of view is what varies, here by up to a twentieth on each side.
        before, after = (random.random((2, 3)) * grid.shape / 20).astype(int)
        return roi.cropped(Box.between(before, grid.shape - after))
    box = roi.box.grown(3).within(grid.box)
    inside = np.pad(roi.padded_to(box, bool), [(int(size > 1),) * 2 for size in box.shape])
    steps = np.divide(grid.spacing, min(grid.spacing[-grid.dimensions :]))
    depths = np.where(inside, distance_transform_edt(inside, steps) - 0.5, 0.5 - distance_transform_edt(~inside, steps))
    depths = depths[tuple(slice(1, -1) if size > 1 else slice(None) for size in box.shape)]
    noise = gaussian_filter(random.normal(size=box.shape), _WAVELENGTH_VOXELS / steps)
    moved = Volume(depths + (noise - noise.mean()) / (noise.std() or 1) > 0, grid, box.start).trimmed()
    return moved if moved.voxels.sum() > roi.voxels.sum() / 2 else roi
