"""The anatomical planes of a grid. Needs only numpy."""

import numpy as np

from RadiomicsAssistLib.images.volume import Grid

PLANES = ("Axial", "Coronal", "Sagittal")
_THICK = 1.5


def reading_axis(grid: Grid) -> int:
    """Thick slices are read in the plane in which they were taken, and others axially."""
    if min(grid.shape) == 1:
        return int(np.argmin(grid.shape))
    if max(grid.spacing) >= _THICK * min(grid.spacing):
        return int(np.argmax(grid.spacing))
    return int(np.abs(grid.affine[2, :3] / grid.spacing).argmax())


def plane_across(grid: Grid, axis: int) -> str:
    return PLANES[::-1][int(np.abs(grid.affine[:3, axis]).argmax())]
