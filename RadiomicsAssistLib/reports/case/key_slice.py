"""The slice in which an ROI is largest, turned as radiologists read it."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.planes import PLANES, plane_across, reading_axis
from RadiomicsAssistLib.images.scan import HU, SUV
from RadiomicsAssistLib.images.volume import Array, Grid
from RadiomicsAssistLib.reports.case.analysis import Outlined
from RadiomicsAssistLib.study.hanging import WINDOWS

# The patient's axes, of x, y and z, that run down and across the page, and in which sense.
_DOWN_AND_ACROSS = dict(zip(PLANES, [((1, 1), (0, 1)), ((2, -1), (0, 1)), ((2, -1), (1, 1))], strict=True))
_TOP_AND_LEFT = dict(zip(PLANES, ["AR", "SR", "SA"], strict=True))
_LUNG_BELOW_HU, _BONE_ABOVE_HU = -500, 200


@dataclass(frozen=True)
class KeySlice:
    pixels: Array
    inside: Array
    # Of rows and of columns.
    spacing: tuple[float, float]
    # Both empty for a picture.
    plane: str
    top_and_left: str


def key_slice(image: Outlined) -> KeySlice:
    """Without an ROI, the middle one."""
    volume, roi, grid = image.scan.volume, image.roi, image.scan.volume.grid
    axis = reading_axis(grid)
    others = tuple(other for other in range(3) if other != axis)
    index = volume.voxels.shape[axis] // 2
    inside = np.zeros(np.take(volume.voxels.shape, others), bool)
    if roi:
        largest = int(roi.voxels.sum(axis=others).argmax())
        index, box = roi.start[axis] + largest - volume.start[axis], roi.box.slices(volume.start)
        inside[box[others[0]], box[others[1]]] = np.moveaxis(roi.voxels, axis, 0)[largest]
    layers = np.stack([np.moveaxis(volume.voxels, axis, 0)[index].astype(float), inside])
    if image.scan.facts.is_picture or grid.dimensions == 2:
        return KeySlice(layers[0], inside, (grid.spacing[1], grid.spacing[2]), "", "")
    return _turned(layers, grid, others, plane_across(grid, axis))


def _turned(layers: Array, grid: Grid, axes: tuple[int, ...], plane: str) -> KeySlice:
    cosines = grid.affine[:3, :3] / grid.spacing
    (down, down_sense), (across, across_sense) = _DOWN_AND_ACROSS[plane]
    rows, columns = axes
    if abs(cosines[down, columns]) > abs(cosines[down, rows]):
        layers, rows, columns = layers.swapaxes(1, 2), columns, rows
    if cosines[down, rows] * down_sense < 0:
        layers = layers[:, ::-1]
    if cosines[across, columns] * across_sense < 0:
        layers = layers[:, :, ::-1]
    return KeySlice(layers[0], layers[1] > 0, (grid.spacing[rows], grid.spacing[columns]), plane, _TOP_AND_LEFT[plane])


def grey_range(shown: KeySlice, unit: str) -> tuple[float, float]:
    """CT gets the window of what is in and around the ROI."""
    from scipy.ndimage import binary_dilation

    pixels, inside = shown.pixels, shown.inside
    if unit == HU:
        around = pixels[binary_dilation(inside, iterations=4)] if inside.any() else np.zeros(1)
        if np.nanpercentile(around, 20) < _LUNG_BELOW_HU:
            return WINDOWS[HU]["lung"]
        return WINDOWS[HU]["bone" if np.nanpercentile(around, 75) > _BONE_ABOVE_HU else "soft-tissue"]
    finite = pixels[np.isfinite(pixels)]
    if unit == SUV:
        return 0, float((pixels[inside] if inside.any() else finite).max())
    low, high = np.percentile(finite, [0.5, 99.5])
    return low, pixels[inside].max(initial=high)
