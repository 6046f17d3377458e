"""Passing volumes to SimpleITK and back."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.volume import Array, Grid, Volume


def grid_of(image: sitk.Image | sitk.ImageFileReader, role: str = "image") -> Grid:
    if image.GetDimension() > 3:
        size = " x ".join(map(str, image.GetSize()))
        raise Refusal(f"The {role} is {image.GetDimension()}D ({size}). Give one 2D or 3D volume of it.")
    if image.GetDimension() == 3:
        return Grid(image.GetSize()[::-1], image.GetSpacing()[::-1], image.GetOrigin(), image.GetDirection())
    xx, xy, yx, yy = image.GetDirection()
    direction = (xx, xy, 0.0, yx, yy, 0.0, 0.0, 0.0, 1.0)
    return Grid((1, *image.GetSize()[::-1]), (1.0, *image.GetSpacing()[::-1]), (*image.GetOrigin(), 0.0), direction, 2)


def geometry_of(grid: Grid) -> tuple[Any, Any, Any, Any]:
    """Size, spacing, origin and direction as ITK wants them."""
    n = grid.dimensions
    direction = grid.direction if n == 3 else grid.direction[:2] + grid.direction[3:5]
    return grid.shape[::-1][:n], grid.spacing[::-1][:n], grid.origin[:n], direction


def placed(image: sitk.Image, grid: Grid) -> sitk.Image:
    _, spacing, origin, direction = geometry_of(grid)
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    image.SetDirection(direction)
    return image


def frame(grid: Grid) -> sitk.Image:
    """A single voxel with the grid's geometry, for ITK's own arithmetic between indices and points."""
    return placed(sitk.Image([1] * grid.dimensions, sitk.sitkUInt8), grid)


def from_itk(image: sitk.Image) -> Volume:
    grid = grid_of(image)
    return Volume(sitk.GetArrayViewFromImage(image).reshape(grid.shape), grid, source=image)


def to_itk(volume: Volume) -> sitk.Image:
    """The image from the grid's own origin on, with zeros wherever a crop has no voxels.

    A crop cannot simply get an origin of its own. New samples often lie exactly between two slices, where the rounding
    of ITK's coordinate arithmetic picks the slice, and that rounding depends on the origin.
    """
    if volume.source is not None:
        return volume.source  # type: ignore[no-any-return]
    n = volume.grid.dimensions
    voxels: Array = volume.voxels.view(np.uint8) if volume.voxels.dtype == bool else volume.voxels
    image = sitk.GetImageFromArray(voxels.reshape(voxels.shape[-n:]), isVector=False)
    if volume.box != volume.grid.box:
        # One more layer, so that samples just past the crop read zero and not its edge.
        after = np.less(volume.box.stop, volume.grid.shape).astype(int).tolist()
        image = sitk.ConstantPad(image, volume.start[::-1][:n], after[::-1][:n])
    return placed(image, volume.grid)


def write_volume(volume: Volume, path: Path) -> None:
    with replacing(path) as scratch:
        sitk.WriteImage(to_itk(volume), str(scratch), useCompression=True)


def resample(volume: Volume, grid: Grid, interpolator: int) -> Volume:
    if interpolator == sitk.sitkBSpline and 2 in volume.grid.shape:
        volume = _mirror_thin_axes(volume)
    size, spacing, origin, direction = geometry_of(grid)
    resampler = sitk.ResampleImageFilter()
    resampler.SetSize(size)
    resampler.SetOutputSpacing(spacing)
    resampler.SetOutputOrigin(origin)
    resampler.SetOutputDirection(direction)
    resampler.SetInterpolator(interpolator)
    if np.prod(size) < 50_000:  # Waking threads would take longer.
        resampler.SetNumberOfWorkUnits(1)
    return replace(from_itk(resampler.Execute(to_itk(volume))), grid=grid)


def _mirror_thin_axes(volume: Volume) -> Volume:
    """ITK's B-spline reads outside its memory along an axis of two voxels. A mirrored third gives the same spline."""
    extra = [int(length == 2) for length in volume.grid.shape]
    voxels = np.pad(volume.voxels, [(0, count) for count in extra], mode="reflect")
    return Volume(voxels, replace(volume.grid, shape=tuple(np.add(volume.grid.shape, extra).tolist())), volume.start)
