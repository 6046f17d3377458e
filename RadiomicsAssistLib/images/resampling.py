"""Resampling with ITK's results, computed one axis at a time where the grids allow it."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images import b_spline, itk
from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume
from RadiomicsAssistLib.memory import require_memory

MAX_RESAMPLED_VOXELS = 500_000_000
_CHEAP_FOR_ITK_VOXELS = 30_000


def resample(image: Volume, grid: Grid, interpolator: int, box: Box | None = None) -> Volume:
    """`image` on `grid`, or on just `box` of it, in the same voxel type."""
    _check_size(grid)
    box = box or grid.box
    is_parallel = image.grid.direction == grid.direction
    # Then ITK's arithmetic for one axis involves no other.
    is_separable = is_parallel and grid.direction.count(0) == 6
    if is_separable or (is_parallel and interpolator == sitk.sitkBSpline):
        whole = (_itk_positions if is_separable else _positions)(image.grid, grid)
        positions = [along[part] for along, part in zip(whole, box.slices(), strict=True)]
        if interpolator in (sitk.sitkNearestNeighbor, sitk.sitkLinear):
            return Volume(_nearest_or_linear(image, positions, interpolator == sitk.sitkLinear), grid, box.start)
        may_be_outside = not is_separable and any(
            np.abs(along + 0.5 - length).min() < 1e-9 for along, length in zip(positions, image.grid.shape, strict=True)
        )
        # Double precision keeps the last bit, and in a small image one tie between mirrored samples shows in features.
        is_delicate = image.voxels.dtype == np.float64 and math.prod(image.grid.shape) < _CHEAP_FOR_ITK_VOXELS
        if interpolator == sitk.sitkBSpline and not may_be_outside and not is_delicate:
            values = _zero_outside(b_spline.interpolate(image, positions), _inside(positions, image.grid.box))
            if not _hinges_on_rounding(values, image.voxels.dtype):
                return Volume(_cast(values, image.voxels.dtype), grid, box.start)
    return itk.resample(image, grid, interpolator).cropped(box)


def resample_roi(roi: Volume, grid: Grid) -> Volume:
    return resample(roi, grid, sitk.sitkNearestNeighbor).where(1)


def _check_size(grid: Grid) -> None:
    if (voxels := math.prod(grid.shape)) > MAX_RESAMPLED_VOXELS:
        raise Refusal(
            f"Resampling would make {' x '.join(map(str, grid.shape[::-1]))} voxels, above the limit of "
            f"{MAX_RESAMPLED_VOXELS:,}. Check the image's spacing, or resample to a coarser one."
        )
    require_memory(28 * voxels, "Resampling")


def _positions(source: Grid, target: Grid) -> list[Array]:
    first = target.indices_on(source, np.zeros(3))
    return [
        first[axis] + np.arange(n) * (target.spacing[axis] / source.spacing[axis])
        for axis, n in enumerate(target.shape)
    ]


@lru_cache(maxsize=4)
def _itk_positions(source: Grid, target: Grid) -> list[Array]:
    """The continuous indices that ITK's resampler uses, to the last bit.

    That bit picks the slice for a sample that lies between two, and decides how a whole-numbered result is truncated.
    """
    to_point = itk.frame(replace(target, dimensions=3)).TransformIndexToPhysicalPoint
    to_index = itk.frame(replace(source, dimensions=3)).TransformPhysicalPointToContinuousIndex
    depth, height, width = target.shape
    # The axes are independent, so one walk along the diagonal serves both z and y. Along x, ITK interpolates.
    diagonal = np.array([to_index(to_point((width * bool(i), i, i))) for i in range(max(depth, height, 2))])
    first, after = diagonal[:2, 0]
    return [diagonal[:depth, 2], diagonal[:height, 1], first + np.arange(width) / width * (after - first)]


def _inside(positions: list[Array], box: Box) -> list[Array]:
    return [(along >= a - 0.5) & (along < b - 0.5) for along, a, b in zip(positions, box.start, box.stop, strict=True)]


def _nearest_or_linear(image: Volume, positions: list[Array], is_linear: bool) -> Array:
    inside, shape = _inside(positions, image.box), [along.size for along in positions]
    positions = [
        np.minimum(np.maximum(along, 0), length - 1) for along, length in zip(positions, image.grid.shape, strict=True)
    ]
    below = [(along if is_linear else along + 0.5).astype(int) for along in positions]
    crop = image.cropped(Box.between([index[0] for index in below], [index[-1] + 2 for index in below]))
    if not crop.voxels.size:
        return np.zeros(shape, image.voxels.dtype)
    values = crop.voxels.astype(np.float64) if is_linear else crop.voxels
    for axis in (2, 1, 0):
        index = below[axis] - crop.start[axis]
        low = values.take(index, axis, mode="clip")
        if is_linear:
            share = positions[axis] - below[axis]
            step = values.take(index + (share > 0), axis, mode="clip")
            step -= low
            step *= share.reshape(-1, *[1] * (2 - axis))
            low += step
        values = low
    return _zero_outside(_cast(values, image.voxels.dtype) if is_linear else values, inside)


def _zero_outside(values: Array, inside: list[Array]) -> Array:
    for axis, is_inside in enumerate(inside):
        values[(slice(None),) * axis + (~is_inside,)] = 0
    return values


def _hinges_on_rounding(values: Array, voxel_type: np.dtype) -> bool:
    """Whether a value is a whole number but for rounding, so that only ITK can say which way it falls."""
    if voxel_type == np.float32:
        return False
    nearest = np.rint(values)
    gaps = values - nearest
    doubtful = np.abs(gaps, out=gaps) < 1e-13 * (max(-nearest.min(), nearest.max()) + 1000)
    # Around zero, truncation goes the same way from both sides.
    return bool((nearest[doubtful] if voxel_type.kind != "f" else gaps[doubtful]).any())


def _cast(values: Array, voxel_type: np.dtype) -> Array:
    if voxel_type.kind != "f":
        values.clip(np.iinfo(voxel_type).min, np.iinfo(voxel_type).max, out=values)
    return values.astype(voxel_type, copy=False)
