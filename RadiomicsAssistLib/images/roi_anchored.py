"""The resampling grid of models and presets, which is placed by the ROI alone.

The image is turned to the LPS axes and the grid is centred on the ROI's box. Padding, cropping and the order or
direction in which a file stores its axes therefore move no sample.
"""

from itertools import permutations

import numpy as np

from RadiomicsAssistLib.images.volume import Array, Grid, Volume

# Keeps samples off voxel borders, and interpolated values off bin edges, where rounding would decide.
_TIE_BREAK_MM = 1e-3


def in_standard_frame(volume: Volume) -> Volume:
    """The voxels with their axes in the order and direction nearest to LPS, the first at the origin."""
    order, reversed_axes = _standard_axes(volume.grid)
    voxels = np.flip(volume.voxels.transpose(order), reversed_axes)
    # NIfTI keeps spacing in single precision; the same scan in another format must give the same grid.
    spacing = tuple(float(np.float32(volume.grid.spacing[axis])) for axis in order)
    return Volume(voxels, Grid(voxels.shape, spacing, dimensions=volume.grid.dimensions))


def out_of_standard_frame(volume: Volume) -> Array:
    """The 4x4 matrix that takes each point of `in_standard_frame(volume)` back to where it lay."""
    order, reversed_axes = _standard_axes(volume.grid)
    to_own_index = np.diag([0.0, 0.0, 0.0, 1.0])
    for axis, own in enumerate(order):
        step, first = (-1, volume.box.stop[own] - 1) if axis in reversed_axes else (1, volume.box.start[own])
        to_own_index[own, [axis, 3]] = step, first
    return np.asarray(volume.grid.affine @ to_own_index @ np.linalg.inv(in_standard_frame(volume).grid.affine))


def _standard_axes(grid: Grid) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The order of the axes, and which of them are then reversed."""
    cosines = np.reshape(grid.direction, (3, 3))[::-1, ::-1]
    order = max(permutations(range(3)), key=lambda order: np.abs(cosines[range(3), order]).sum().round(6))
    return order, tuple(np.flatnonzero(cosines[range(3), order] < 0).tolist())


def roi_anchored_grid(roi: Volume, requested: tuple[float, ...], padding: int) -> Grid:
    """A grid of the requested spacing (0 keeps an axis as it is), centred on an ROI in the standard frame.

    It has up to `padding` more voxels on each side, as far as the image goes.
    """
    old_spacing = np.array(roi.grid.spacing)
    spacing = np.where(np.equal(requested, 0), old_spacing, requested)
    extent = old_spacing * roi.voxels.shape
    shape = np.maximum(np.floor((extent + _TIE_BREAK_MM) / spacing + 0.5), 1)
    first = old_spacing * roi.start + (extent - old_spacing - (shape - 1) * spacing) / 2
    first += _TIE_BREAK_MM * (spacing != old_spacing)
    room = first + old_spacing / 2, old_spacing * roi.grid.shape - old_spacing / 2 - first - (shape - 1) * spacing
    before, after = np.floor(room / spacing).clip(0, padding)
    origin = tuple((first - before * spacing)[::-1].tolist())
    return Grid(
        tuple(map(int, before + shape + after)), tuple(spacing.tolist()), origin, dimensions=roi.grid.dimensions
    )
