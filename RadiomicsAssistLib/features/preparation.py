"""From an image and an ROI as given to the voxels that features are computed on."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.preprocessing import preprocess
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.alignment import Alignment, align
from RadiomicsAssistLib.images.image_anchored import image_anchored_grid, target_spacing
from RadiomicsAssistLib.images.intensity import resegment
from RadiomicsAssistLib.images.resampling import resample, resample_roi
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame, roi_anchored_grid
from RadiomicsAssistLib.images.volume import Volume


@dataclass(frozen=True)
class Prepared:
    """An image and its ROIs on one grid. For a filter, the edges of `image` are the edges of the world."""

    image: Volume
    intensity_roi: Volume
    shape_roi: Volume
    alignment: Alignment
    # For a grid that is centred on the ROI: the part of the image whose standard frame it lies in.
    framed: Volume | None = None


def whole_image(image: Volume) -> Volume:
    return Volume(np.ones(image.grid.shape, bool), image.grid)


def prepare(image: Volume, given_roi: Volume | None, recipe: Recipe, *, surroundings: bool = False) -> Prepared:
    """With `surroundings`, voxels around the ROI's box are kept even where no filter needs them."""
    settings = recipe.params.setting
    given_roi = given_roi or whole_image(image)
    _check_dimensions(image, given_roi, settings)
    alignment = align(given_roi, image.grid, as_pyradiomics=settings.correctMask and not recipe.is_centred)
    roi = alignment.roi
    _check_extent(roi, settings.minimumROIDimensions, "The ROI")
    _check_finite(image, roi, "The image has NaN or infinite voxels in the ROI")

    reach = None if surroundings else recipe.reach(image.grid.spacing)
    # PyRadiomics lays its grid out from the mask's own geometry, but only accepts an ROI inside the image.
    anchor = roi if alignment.fraction_outside else given_roi
    if reach is not None and alignment.resampled and not recipe.is_centred:
        reach = None
    image = preprocess(image, recipe.params, image.box if reach is None else roi.box.grown(reach))
    framed = image.cropped(roi.box) if recipe.anchor == "roi" else image if recipe.is_centred else None
    if framed:
        is_padded = recipe.anchor != "roi" and (surroundings or recipe.params.has_filters)
        image, roi = _resample_on_roi(framed, roi, settings, settings.padDistance * is_padded)
    elif (requested := settings.resampled_spacing) and not np.allclose(
        image.grid.spacing, spacing := target_spacing(anchor, requested)
    ):
        grid = image_anchored_grid(anchor, spacing, settings.padDistance)
        roi = resample_roi(anchor, grid)
        _check_extent(roi, settings.minimumROIDimensions, "After resampling, the ROI")
        image = resample(
            image, grid, settings.itk_interpolator, None if surroundings or recipe.params.has_filters else roi.box
        )
    elif requested or settings.preCrop:
        image = image.cropped(roi.box.grown(settings.padDistance))
    if roi is not alignment.roi:
        _check_finite(image, roi, "Resampling carries NaN or infinite voxels of the image into the ROI")

    shape_roi = roi
    if settings.resegmentRange is not None:
        roi = resegment(image, roi, settings.resegmentRange, settings.resegmentMode)
        _check_extent(roi, settings.minimumROIDimensions, "After resegmentation, the ROI")
        # PyRadiomics measures shape inside the resegmented ROI's box even when it keeps the original outline.
        shape_roi = roi if settings.resegmentShape else shape_roi.cropped(roi.box)
    if settings.minimumROISize is not None and (size := np.count_nonzero(roi.voxels)) <= settings.minimumROISize:
        raise Refusal(f"The ROI has {size} voxels, and minimumROISize asks for more than {settings.minimumROISize}.")
    return Prepared(image, roi, shape_roi, alignment, framed)


def _resample_on_roi(image: Volume, roi: Volume, settings: Settings, padding: int) -> tuple[Volume, Volume]:
    roi = in_standard_frame(Volume(roi.padded_to(image.box, bool), image.grid)).trimmed()
    # Floating point, so that the type a file stores its voxels in does not round the interpolation.
    image = in_standard_frame(Volume(image.voxels.astype(np.float64), image.grid))
    if settings.resampled_spacing is None:
        return image, roi
    grid = roi_anchored_grid(roi, settings.resampled_spacing, padding)
    roi = resample_roi(roi, grid)
    _check_extent(roi, settings.minimumROIDimensions, "After resampling, the ROI")
    return resample(image, grid, settings.itk_interpolator), roi


def _check_dimensions(image: Volume, roi: Volume, settings: Settings) -> None:
    dimensions, spacing = image.grid.dimensions, settings.resampledPixelSpacing
    if roi.voxels.size and roi.grid.dimensions != dimensions:
        raise Refusal(
            f"The image is {dimensions}D and the mask is {roi.grid.dimensions}D. Give a mask made for this image."
        )
    if settings.resampled_spacing and spacing and len(spacing) != dimensions:
        raise Refusal(
            f"The image is {dimensions}D, but the model or resampledPixelSpacing is for {len(spacing)}D images."
        )


def _check_extent(roi: Volume, least_dimensions: int, subject: str) -> None:
    dimensions = sum(length > 1 for length in roi.voxels.shape)
    if dimensions < least_dimensions:
        state = ["is a single voxel", "is a single line of voxels", "lies in a single plane"][dimensions]
        raise Refusal(f"{subject} {state if roi.voxels.size else 'is empty'}. Outline more of the lesion.")


def _check_finite(image: Volume, roi: Volume, complaint: str) -> None:
    if image.voxels.dtype.kind == "f" and not np.isfinite(image.cropped(roi.box).voxels[roi.voxels]).all():
        raise Refusal(f"{complaint}. Repair the image, or keep the ROI clear of such voxels.")
