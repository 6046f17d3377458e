"""Putting an ROI on its image's grid, by world coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.resampling import resample_roi
from RadiomicsAssistLib.images.volume import Grid, Volume

# Decides samples that lie exactly between two mask voxels, the same way for any crop or axis order.
_TIE_BREAK_MM = np.array([1.0, 1.3, 1.7]) * 1e-4


@dataclass(frozen=True)
class Alignment:
    roi: Volume
    fraction_outside: float = 0.0
    resampled: bool = False

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.resampled:
            warnings.append("The ROI is on another grid than the image and was resampled to it by world coordinates.")
        if self.fraction_outside:
            warnings.append(f"{self.fraction_outside:.1%} of the ROI lies outside the image and was left out.")
        return warnings


def align(roi: Volume, grid: Grid, *, as_pyradiomics: bool = False) -> Alignment:
    """`roi` on `grid`. With `as_pyradiomics`, resampling leaves ties to ITK, as PyRadiomics' `correctMask` does."""
    if not roi.voxels.size:
        raise Refusal("The ROI is empty. Outline the lesion first.")
    if roi.grid == grid and roi.box == roi.box.within(grid.box):
        return Alignment(roi)

    centres = roi.grid.indices_on(grid, np.argwhere(roi.voxels) + roi.start)
    outside = float(((centres < -0.5) | (centres > np.subtract(grid.shape, 0.5))).any(axis=1).mean())
    if outside == 1:
        raise Refusal("The ROI lies outside the image. Check that it was drawn on this image and has not been moved.")

    box = roi.grid.box_on(grid, roi.box)
    if roi.grid.shares_lattice(grid, roi.box):
        return Alignment(Volume(roi.voxels, grid, box.start).cropped(grid.box).trimmed(), outside)

    box = grid.box if as_pyradiomics else box.grown(1).within(grid.box)
    target = grid.cropped(box)
    if not as_pyradiomics:
        roi, target = (
            roi.detached(),
            replace(target, origin=tuple(target.origin + _TIE_BREAK_MM * (np.arange(3) < grid.dimensions))),
        )
    resampled = resample_roi(roi, target)
    if not resampled.voxels.size:
        raise Refusal("The ROI is too small to cover the centre of any image voxel. Outline more of the lesion.")
    start = tuple(np.add(box.start, resampled.start).tolist())
    return Alignment(Volume(resampled.voxels, grid, start), outside, resampled=True)
