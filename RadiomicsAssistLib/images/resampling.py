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


def resample(image: Volume, grid: Grid, interpolator: int, box: Box | None = None) -> Volume:
    """`image` on `grid`, or on just `box` of it, in the same voxel type."""
    _check_size(grid)
    box = box or grid.box
    if interpolator == sitk.sitkBSpline and image.grid.direction == grid.direction:
        positions = [along[part] for along, part in zip(_positions(image.grid, grid), box.slices(), strict=True)]
        inside = [(along >= -0.5) & (along < n - 0.5) for along, n in zip(positions, image.grid.shape, strict=True)]
        on_edge = any(
            np.abs(along + 0.5 - n).min() < 1e-9 for along, n in zip(positions, image.grid.shape, strict=True)
        )
        if on_edge and _are_separable(image.grid, grid):
            exact = _itk_positions(image.grid, grid)
            inside, on_edge = [~np.isnan(along[part]) for along, part in zip(exact, box.slices(), strict=True)], False
        values = _zero_outside(b_spline.interpolate(image, positions), inside)
        if not on_edge and not _hinges_on_rounding(values, image.voxels.dtype):
            return Volume(_cast(values, image.voxels.dtype), grid, box.start)
    elif interpolator in (sitk.sitkNearestNeighbor, sitk.sitkLinear) and _are_separable(image.grid, grid):
        return Volume(_nearest_or_linear(image, grid, box, interpolator == sitk.sitkLinear), grid, box.start)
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


def _are_separable(source: Grid, target: Grid) -> bool:
    """Whether ITK's arithmetic for one axis involves no other."""
    return source.direction == target.direction and source.direction.count(0) == 6


@lru_cache(maxsize=4)
def _itk_positions(source: Grid, target: Grid) -> list[Array]:
    """ITK's continuous indices to the last bit, by letting it resample a ramp along each axis; NaN outside the image.

    That bit picks the slice for a sample that lies between two, and decides how a whole-numbered result is truncated.
    """
    positions = []
    for axis in range(3):
        shapes = [tuple(grid.shape[axis] if other == axis else 1 for other in range(3)) for grid in (source, target)]
        ramp = Volume(
            np.arange(float(source.shape[axis])).reshape(shapes[0]), replace(source, shape=shapes[0], dimensions=3)
        )
        origin = np.where(source.affine[:3, axis], target.origin, source.origin)
        line = Grid(shapes[1], target.spacing, tuple(origin.tolist()), target.direction)
        positions.append(itk.resample(ramp, line, sitk.sitkLinear, outside=math.nan).voxels.flatten())
    return positions


def _nearest_or_linear(image: Volume, grid: Grid, box: Box, is_linear: bool) -> Array:
    positions = [along[part] for along, part in zip(_itk_positions(image.grid, grid), box.slices(), strict=True)]
    below = [np.floor(np.nan_to_num(along, nan=-1) + (0 if is_linear else 0.5)).astype(int) for along in positions]
    inside = [(index >= a) & (index < b) for index, a, b in zip(below, image.box.start, image.box.stop, strict=True)]
    crop = image.cropped(Box.between([index.min() for index in below], [index.max() + 2 for index in below]))
    if not crop.voxels.size:
        return np.zeros(box.shape, image.voxels.dtype)
    values = crop.voxels.astype(np.float64) if is_linear else crop.voxels
    for axis in (2, 1, 0):
        index = below[axis] - crop.start[axis]
        low = values.take(index, axis, mode="clip")
        if is_linear:
            share = np.where(inside[axis], positions[axis] - below[axis], 0)
            step = values.take(index + (share > 0), axis, mode="clip")
            step -= low
            step *= share.reshape(-1, *[1] * (2 - axis))
            low += step
        values = low
    return _zero_outside(_cast(values, image.voxels.dtype) if is_linear else values, inside)


def _zero_outside(values: Array, inside: list[Array]) -> Array:
    for axis, is_inside in enumerate(inside):
        np.moveaxis(values, axis, 0)[~is_inside] = 0
    return values


def _hinges_on_rounding(values: Array, voxel_type: np.dtype) -> bool:
    """Whether a value is a whole number but for rounding, so that only ITK can say which way it falls."""
    if voxel_type == np.float32:
        return False
    nearest = np.rint(values)
    gaps = np.abs(values - nearest)
    doubtful = gaps < 1e-13 * (np.abs(nearest).max() + 1000)
    # Around zero, truncation goes the same way from both sides.
    return bool((nearest[doubtful] if voxel_type.kind != "f" else gaps[doubtful]).any())


def _cast(values: Array, voxel_type: np.dtype) -> Array:
    if voxel_type.kind != "f":
        values.clip(np.iinfo(voxel_type).min, np.iinfo(voxel_type).max, out=values)
    return values.astype(voxel_type, copy=False)
