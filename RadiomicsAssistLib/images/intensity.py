"""Normalising intensities, and narrowing an ROI by them."""

from typing import Literal

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.volume import Volume

ResegmentMode = Literal["absolute", "relative", "sigma"]


def normalize(image: Volume, scale: float, outlier_limit: float | None) -> Volume:
    """Z-scores over the whole image, clipped at `outlier_limit` standard deviations, times `scale`."""
    scores = sitk.GetArrayFromImage(sitk.Normalize(to_itk(image)))
    if outlier_limit is not None:
        scores.clip(-outlier_limit, outlier_limit, out=scores)
    scores *= scale
    return Volume(scores, image.grid)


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
