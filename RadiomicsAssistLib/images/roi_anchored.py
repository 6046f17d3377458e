"""The resampling grid of models, which depends only on what is inside the ROI's box.

The box is cut out, turned to the LPS axes and covered by a grid centred on it. Padding, cropping and the order or
direction in which a file stores its axes therefore change nothing.
"""

from itertools import permutations

import numpy as np

from RadiomicsAssistLib.images.volume import Grid, Volume

# Keeps samples off voxel borders, and interpolated values off bin edges, where rounding would decide.
_TIE_BREAK_MM = 1e-3


def in_standard_frame(volume: Volume) -> Volume:
    """The voxels with their axes in the order and direction nearest to LPS, the first at the origin."""
    cosines = np.reshape(volume.grid.direction, (3, 3))[::-1, ::-1]
    order = max(permutations(range(3)), key=lambda order: np.abs(cosines[range(3), order]).sum().round(6))
    reversed_axes = tuple(np.flatnonzero(cosines[range(3), order] < 0).tolist())
    voxels = np.flip(volume.voxels.transpose(order), reversed_axes)
    # NIfTI keeps spacing in single precision; the same scan in another format must give the same grid.
    spacing = tuple(float(np.float32(volume.grid.spacing[axis])) for axis in order)
    return Volume(voxels, Grid(voxels.shape, spacing, dimensions=volume.grid.dimensions))


def roi_anchored_grid(box_grid: Grid, requested: tuple[float, ...]) -> Grid:
    """A grid of the requested spacing (0 keeps an axis as it is), centred on a grid in the standard frame."""
    old_spacing = np.array(box_grid.spacing)
    spacing = np.where(np.equal(requested, 0), old_spacing, requested)
    extent = old_spacing * box_grid.shape
    shape = np.maximum(np.floor((extent + _TIE_BREAK_MM) / spacing + 0.5), 1)
    first_centre = (extent - old_spacing - (shape - 1) * spacing) / 2 + _TIE_BREAK_MM * (spacing != old_spacing)
    return Grid(
        tuple(int(n) for n in shape),
        tuple(spacing.tolist()),
        tuple(first_centre[::-1].tolist()),
        dimensions=box_grid.dimensions,
    )
