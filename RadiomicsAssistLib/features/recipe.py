"""Everything between an image and its features."""

import math
from typing import Literal

import SimpleITK as sitk

from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.validation import Schema

# Farther voxels leave no trace in the last bit of ITK's spline.
_SPLINE_REACH = 40


class Recipe(Schema):
    params: Params = Params()
    # "image" is PyRadiomics' resampling grid; "roi" is centred on the ROI's box, whatever surrounds it.
    anchor: Literal["image", "roi"] = "image"
    # Full names. Of all that `params` describes, only these are computed.
    only: list[str] | None = None

    @property
    def is_centred(self) -> bool:
        """Both kinds of grid on the ROI. Only `centreGridOnRoi` lets resampling and filters see beyond its box."""
        return self.anchor == "roi" or self.params.preprocessing.centreGridOnRoi

    def reach(self, spacing: tuple[float, ...]) -> int | None:
        """How many voxels beyond the ROI's box resampling and filters read; None if they read the whole image."""
        settings, padding = self.params.setting, self.params.setting.padDistance * self.params.has_filters
        if self.anchor == "roi":
            return 0
        if (requested := settings.resampled_spacing) is None:
            return None if self.params.has_filters and not settings.preCrop else padding
        coarsening = max(1, *(new / old for new, old in zip(requested, spacing, strict=True)))
        is_local = settings.itk_interpolator in (sitk.sitkNearestNeighbor, sitk.sitkLinear)
        return (2 if is_local else _SPLINE_REACH) + math.ceil((padding + 2) * coarsening) * self.params.has_filters

    def margin(self, spacing: tuple[float, ...]) -> int | None:
        """How many voxels beyond the ROI's box can affect the features; None if the whole image does."""
        steps = self.params.preprocessing
        return None if self.params.setting.normalize or steps.biasCorrection or steps.rescale else self.reach(spacing)
