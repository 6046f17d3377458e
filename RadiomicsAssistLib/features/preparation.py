"""From an image and an ROI as given to the voxels that features are computed on."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.settings import Recipe, Settings
from RadiomicsAssistLib.images.alignment import Alignment, align
from RadiomicsAssistLib.images.image_anchored import image_anchored_grid, target_spacing
from RadiomicsAssistLib.images.intensity import normalize, resegment
from RadiomicsAssistLib.images.itk import resample, resample_roi
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame, roi_anchored_grid
from RadiomicsAssistLib.images.volume import Volume


@dataclass(frozen=True)
class Prepared:
    """An image and its ROIs on one grid."""

    image: Volume
    intensity_roi: Volume
    shape_roi: Volume
    alignment: Alignment


def prepare(image: Volume, given_roi: Volume, recipe: Recipe) -> Prepared:
    settings = recipe.params.setting
    alignment = align(given_roi, image.grid, as_pyradiomics=settings.correctMask and recipe.anchor == "image")
    roi = alignment.roi
    _check_extent(roi, settings.minimumROIDimensions, "The ROI")
    _check_finite(image, roi, "The image has NaN or infinite voxels in the ROI")

    if settings.normalize:
        image = normalize(image, settings.normalizeScale, settings.removeOutliers)
        _check_finite(image, roi, "The image cannot be normalised: it is constant or has NaN or infinite voxels")
    if recipe.anchor == "roi":
        image, roi = _resample_on_roi(image, roi, settings)
    elif settings.resampled_spacing is not None:
        # PyRadiomics lays the grid out from the mask's own geometry, but only accepts an ROI inside the image.
        anchor = roi if alignment.fraction_outside else given_roi
        spacing = target_spacing(anchor, settings.resampled_spacing)
        if not np.allclose(image.grid.spacing, spacing):
            grid = image_anchored_grid(anchor, spacing, settings.padDistance)
            image, roi = resample(image, grid, settings.itk_interpolator), resample_roi(anchor, grid)
    if roi is not alignment.roi:
        _check_extent(roi, settings.minimumROIDimensions, "After resampling, the ROI")
        _check_finite(image, roi, "Resampling carries NaN or infinite voxels of the image into the ROI")

    shape_roi = roi
    if settings.resegmentRange is not None:
        roi = resegment(image, roi, settings.resegmentRange, settings.resegmentMode)
        _check_extent(roi, settings.minimumROIDimensions, "After resegmentation, the ROI")
        # PyRadiomics measures shape inside the resegmented ROI's box even when it keeps the original outline.
        shape_roi = roi if settings.resegmentShape else shape_roi.cropped(roi.box)
    if settings.minimumROISize is not None and (size := np.count_nonzero(roi.voxels)) <= settings.minimumROISize:
        raise Refusal(f"The ROI has {size} voxels, and minimumROISize asks for more than {settings.minimumROISize}.")
    return Prepared(image, roi, shape_roi, alignment)


def _resample_on_roi(image: Volume, roi: Volume, settings: Settings) -> tuple[Volume, Volume]:
    # Floating point, so that the type a file stores its voxels in does not round the interpolation.
    image = in_standard_frame(Volume(image.cropped(roi.box).voxels.astype(np.float64), image.grid))
    roi = in_standard_frame(roi)
    if settings.resampled_spacing is None:
        return image, roi
    grid = roi_anchored_grid(roi.grid, settings.resampled_spacing)
    return resample(image, grid, settings.itk_interpolator), resample_roi(roi, grid)


def _check_extent(roi: Volume, least_dimensions: int, subject: str) -> None:
    dimensions = sum(length > 1 for length in roi.voxels.shape)
    if dimensions < least_dimensions:
        state = ["is a single voxel", "is a single line of voxels", "lies in a single plane"][dimensions]
        raise Refusal(f"{subject} {state if roi.voxels.size else 'is empty'}. Outline more of the lesion.")


def _check_finite(image: Volume, roi: Volume, complaint: str) -> None:
    if image.voxels.dtype.kind == "f" and not np.isfinite(image.cropped(roi.box).voxels[roi.voxels]).all():
        raise Refusal(f"{complaint}. Repair the image, or keep the ROI clear of such voxels.")
