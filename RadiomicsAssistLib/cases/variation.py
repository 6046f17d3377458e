"""The features again, under a slightly smaller outline.

It is taken inwards and on the prepared image. So no further voxel is read, padding and axis order change nothing, and
for the ROI's own features neither resampling nor bias correction is repeated.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from RadiomicsAssistLib.cases.further_features import further_features
from RadiomicsAssistLib.cases.measurement import Measurement
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.extraction import extract_prepared
from RadiomicsAssistLib.features.preparation import Prepared
from RadiomicsAssistLib.images.scan import SUV
from RadiomicsAssistLib.images.volume import Volume

_SHARE_OF_WIDTH = 0.05
# An outline that loses more has not changed slightly.
_LEAST_SHARE_KEPT = 1 / 3


def features_when_shaved(measurement: Measurement) -> dict[str, float]:
    """Only those that can be measured so: none of a whole image, or of an ROI that is too thin."""
    features: dict[str, float] = {}
    for name, extraction in measurement.extractions.items():
        region = measurement.regions[name]
        if region.roi is not None and (prepared := _with_shaved_rois(extraction.prepared)):
            with suppress(Refusal):
                is_suv = region.scan.facts.unit == SUV
                image, wanted = region.scan.volume, measurement.intake.inputs[name]
                again = extract_prepared(image, prepared, extraction.recipe, is_suv=is_suv).features
                again |= further_features(image, prepared.alignment.roi, wanted, measurement.networks.get(name))
                features |= {measurement.intake.feature_name(name, key): value for key, value in again.items()}
    return {name: value for name, value in features.items() if math.isfinite(value)}


def shaved(roi: Volume) -> Volume:
    """With its border on one side moved in by a voxel, or by a twentieth of its width if that is more."""
    grid = roi.grid
    cosines = (grid.affine[:3, :3] / grid.spacing).round(4)
    # The finest axis, and of equals the one nearest to left-right, however the file orders them.
    axis = min(
        range(3 - grid.dimensions, 3), key=lambda axis: (round(grid.spacing[axis], 4), *-np.abs(cosines[:, axis]))
    )
    sign = 1 if max(cosines[:, axis], key=abs) > 0 else -1
    kept = roi.voxels.copy()
    lines = np.moveaxis(kept, axis, 0)[::sign]
    for _ in range(max(round(_SHARE_OF_WIDTH * len(lines)), 1)):
        lines[:-1] &= lines[1:]
        lines[-1] = False
    return Volume(kept, grid, roi.start)


def _with_shaved_rois(prepared: Prepared) -> Prepared | None:
    outline, before = shaved(prepared.shape_roi), prepared.intensity_roi
    # Holes that resegmentation has left are no part of the border.
    after = Volume(before.voxels & outline.cropped(before.box).padded_to(before.box, bool), before.grid, before.start)
    if np.count_nonzero(after.voxels) < max(_LEAST_SHARE_KEPT * np.count_nonzero(before.voxels), 2):
        return None
    # SUV statistics, zones and deep features are taken on the image's own grid.
    given = shaved(prepared.alignment.roi).trimmed()
    alignment = replace(prepared.alignment, roi=given) if given.voxels.size else prepared.alignment
    return Prepared(prepared.image, after.trimmed(), outline.trimmed(), alignment)
