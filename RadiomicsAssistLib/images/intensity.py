"""Normalising intensities, and narrowing an ROI by them."""

import math
from typing import Literal

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.volume import Box, Volume

ResegmentMode = Literal["absolute", "relative", "sigma"]

_CANNOT_SCALE = "The image cannot be normalised: it is constant, or has NaN or infinite voxels. Repair the image."


def normalize(image: Volume, scale: float, outlier_limit: float | None, needed: Box) -> Volume:
    """Z-scores over the whole image, clipped at `outlier_limit` standard deviations, times `scale`; within `needed`."""
    statistics = sitk.StatisticsImageFilter()
    if image.voxels.dtype.kind == "f":  # Sums of fractions depend on how they are split between threads.
        statistics.SetNumberOfWorkUnits(1)
    statistics.Execute(to_itk(image))
    if not 0 < statistics.GetSigma() < math.inf or statistics.GetMinimum() == statistics.GetMaximum():
        raise Refusal(_CANNOT_SCALE)
    crop = image.cropped(needed)
    scores = (crop.voxels.astype(np.float64) - statistics.GetMean()) * (1 / statistics.GetSigma())
    if outlier_limit is not None:
        scores.clip(-outlier_limit, outlier_limit, out=scores)
    scores *= scale
    return Volume(scores, image.grid, crop.start)


def rescale(image: Volume, lowest: float, highest: float, needed: Box) -> Volume:
    """The whole image's range mapped linearly onto `lowest` to `highest`; within `needed`."""
    low, high = float(image.voxels.min()), float(image.voxels.max())
    if not 0 < high - low < math.inf:
        raise Refusal(_CANNOT_SCALE)
    crop = image.cropped(needed)
    return Volume(
        (crop.voxels.astype(np.float64) - low) / (high - low) * (highest - lowest) + lowest, image.grid, crop.start
    )


def resegment(image: Volume, roi: Volume, limits: list[float], mode: ResegmentMode) -> Volume:
    """The voxels of `roi` from the lower limit up to the upper one, if there is one."""
    values = image.cropped(roi.box).voxels[roi.voxels]
    limits = sorted(limits)
    if mode == "relative":
        limits = [values.max() * limit for limit in limits]
    elif mode == "sigma":
        limits = [values.mean() + values.std() * limit for limit in limits]
    kept = np.zeros_like(roi.voxels)
    kept[roi.voxels] = (values >= limits[0]) & (values <= (limits[1] if len(limits) == 2 else np.inf))
    return Volume(kept, roi.grid, roi.start).trimmed()
