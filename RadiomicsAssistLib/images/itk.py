"""Passing volumes to SimpleITK and back."""

from dataclasses import replace

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Grid, Volume

MAX_RESAMPLED_VOXELS = 500_000_000


def grid_of(image: sitk.Image | sitk.ImageFileReader) -> Grid:
    return Grid(image.GetSize()[::-1], image.GetSpacing()[::-1], image.GetOrigin(), image.GetDirection())


def from_itk(image: sitk.Image) -> Volume:
    return Volume(sitk.GetArrayViewFromImage(image), grid_of(image), source=image)


def to_itk(volume: Volume) -> sitk.Image:
    """The image from the grid's own origin on, with zeros wherever a crop has no voxels.

    A crop cannot simply get an origin of its own. New samples often lie exactly between two slices, where the rounding
    of ITK's coordinate arithmetic picks the slice, and that rounding depends on the origin.
    """
    if volume.source is not None:
        return volume.source  # type: ignore[no-any-return]
    voxels = volume.voxels.view(np.uint8) if volume.voxels.dtype == bool else volume.voxels
    image = sitk.GetImageFromArray(voxels, isVector=False)
    if volume.box != volume.grid.box:
        # One more layer, so that samples just past the crop read zero and not its edge.
        after = np.less(volume.box.stop, volume.grid.shape).astype(int).tolist()
        image = sitk.ConstantPad(image, volume.start[::-1], after[::-1])
    image.SetSpacing(volume.grid.spacing[::-1])
    image.SetOrigin(volume.grid.origin)
    image.SetDirection(volume.grid.direction)
    return image


def resample(volume: Volume, grid: Grid, interpolator: int) -> Volume:
    """`volume` on `grid`, in the same voxel type."""
    if np.prod(grid.shape, dtype=float) > MAX_RESAMPLED_VOXELS:
        raise Refusal(
            f"Resampling would make {' x '.join(map(str, grid.shape[::-1]))} voxels, above the limit of "
            f"{MAX_RESAMPLED_VOXELS:,}. Check the image's spacing, or resample to a coarser one."
        )
    if interpolator == sitk.sitkBSpline and 2 in volume.grid.shape:
        volume = _mirror_thin_axes(volume)
    resampler = sitk.ResampleImageFilter()
    resampler.SetSize(grid.shape[::-1])
    resampler.SetOutputSpacing(grid.spacing[::-1])
    resampler.SetOutputOrigin(grid.origin)
    resampler.SetOutputDirection(grid.direction)
    resampler.SetInterpolator(interpolator)
    resampled = resampler.Execute(to_itk(volume))
    return Volume(sitk.GetArrayViewFromImage(resampled), grid, source=resampled)


def resample_roi(roi: Volume, grid: Grid) -> Volume:
    return resample(roi, grid, sitk.sitkNearestNeighbor).where(1)


def _mirror_thin_axes(volume: Volume) -> Volume:
    """ITK's B-spline reads outside its memory along an axis of two voxels. A mirrored third gives the same spline."""
    extra = [int(length == 2) for length in volume.grid.shape]
    voxels = np.pad(volume.voxels, [(0, count) for count in extra], mode="reflect")
    return Volume(voxels, replace(volume.grid, shape=tuple(np.add(volume.grid.shape, extra).tolist())), volume.start)
