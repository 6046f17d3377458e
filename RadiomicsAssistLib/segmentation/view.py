"""The cube around a nodule that a prompted network looks at, in training and in use."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.segmentation.normalization import Mode, normalized
from RadiomicsAssistLib.segmentation.sampling import covered, sampled

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0])
SMALLEST_SIDE_MM, LARGEST_SIDE_MM = 20.0, 120.0
_SIDE_PER_DIAMETER = 1.5


@dataclass(frozen=True, eq=False)
class View:
    centre: Array
    side: float

    @classmethod
    def around(cls, low: Array, high: Array) -> "View":
        side = np.clip(_SIDE_PER_DIAMETER * np.max(high - low), SMALLEST_SIDE_MM, LARGEST_SIDE_MM)
        return cls((low + high) / 2, float(side))

    def grid(self, shape: tuple[int, ...], axes: Array = LPS_TO_RAS) -> Grid:
        """Array axes run along the columns of `axes`, whatever the order in the image's file."""
        affine = np.eye(4)
        affine[:3, :3] = axes * self.side / shape
        affine[:3, 3] = self.centre - affine[:3, :3] @ np.subtract(shape, 1) / 2
        return Grid.from_affine(shape, affine)


def network_input(image: Volume, grid: Grid, mode: Mode, bounds: tuple[float, ...]) -> Array:
    """Zero stands for what lies beyond the image, as in Auto3DSeg's padding."""
    return np.asarray(normalized(sampled(image, grid), mode, bounds) * covered(image, grid))


def points_of(grid: Grid, indices: Array) -> Array:
    return np.asarray(indices @ grid.affine[:3, :3].T + grid.affine[:3, 3])


def world_bounds(volume: Volume) -> tuple[Array, Array]:
    """The lowest and the highest corner of the voxels, in millimetres."""
    corners = points_of(volume.grid, volume.box.corners())
    return corners.min(axis=0), corners.max(axis=0)
