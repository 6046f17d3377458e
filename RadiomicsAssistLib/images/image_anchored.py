"""PyRadiomics' resampling grid, which is anchored at the corner of the mask image."""

import numpy as np

from RadiomicsAssistLib.images.itk import frame
from RadiomicsAssistLib.images.volume import Array, Grid, Volume


def target_spacing(roi: Volume, requested: tuple[float, ...]) -> Array:
    """An axis keeps its spacing where 0 is requested, and where the ROI is one voxel thick."""
    keeps = np.equal(requested, 0) | np.equal(roi.voxels.shape, 1)
    return np.where(keeps, roi.grid.spacing, requested)


def image_anchored_grid(roi: Volume, spacing: Array, padding: int) -> Grid:
    """The part of the resampled mask image that holds the ROI and `padding` voxels around it."""
    old_spacing = np.array(roi.grid.spacing)
    scale = old_spacing / spacing
    first = np.maximum(np.floor((np.array(roi.box.start) - 0.5) * scale - padding), 0)
    last = np.minimum(np.ceil((np.array(roi.box.stop) - 0.5) * scale + padding), np.ceil(roi.grid.shape * scale) - 1)
    first_centre = 0.5 * (spacing - old_spacing) / old_spacing + first / scale

    # ITK turns the index into a point, because the last bit of the origin decides ties between slices.
    n = roi.grid.dimensions
    origin = (*frame(roi.grid).TransformContinuousIndexToPhysicalPoint(first_centre[::-1][:n].tolist()), 0.0)[:3]
    return Grid(tuple(int(size) for size in last - first + 1), tuple(spacing.tolist()), origin, roi.grid.direction, n)
