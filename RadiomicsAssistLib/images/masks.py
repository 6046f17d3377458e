"""What all kinds of mask file have in common: segments that can be turned into voxels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from RadiomicsAssistLib.images.limits import check_voxels
from RadiomicsAssistLib.images.scan import Facts, Scan
from RadiomicsAssistLib.images.volume import Box, Grid, Volume
from RadiomicsAssistLib.memory import require_memory


@dataclass(frozen=True)
class Segment:
    name: str
    label: int
    layer: int = 0

    def __str__(self) -> str:
        return self.name if self.name == str(self.label) else f"{self.name} ({self.label})"


class Mask(Protocol):
    @property
    def facts(self) -> Facts:
        """The patient, frame and series that it was drawn on."""

    @property
    def grid(self) -> Grid | None:
        """Where the file has one of its own for the whole image."""

    @property
    def segments(self) -> Sequence[Segment]: ...

    def voxels(self, segment: Segment, image: Scan | None) -> Volume:
        """True or false, trimmed, and on the same grid for every segment. Contours need the image for their grid."""


def union(rois: Sequence[Volume], grid: Grid) -> Volume:
    """Of ROIs that are all on `grid`."""
    rois = [roi for roi in rois if roi.voxels.size]
    if not rois:
        return Volume(np.zeros((0, 0, 0), bool), grid)
    box = Box.between(np.min([roi.box.start for roi in rois], axis=0), np.max([roi.box.stop for roi in rois], axis=0))
    require_memory(check_voxels(box.shape, "The ROI"), "The ROI")
    voxels = np.zeros(box.shape, bool)
    for roi in rois:
        voxels[roi.box.slices(box.start)] |= roi.voxels
    return Volume(voxels, grid, box.start).trimmed()
