"""The part of a scan that a network is shown."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume

_PROBE_STEP_MM, _SOLID_MM = 2.0, 12.0


@dataclass(frozen=True)
class Foreground:
    # Every voxel above zero.
    box: Box
    # Leaves out what is thin, such as the table and cables. No crop may cut into this.
    solid: Box

    @classmethod
    def of(cls, positive: Array, grid: Grid) -> "Foreground":
        box = Volume(positive, grid).trimmed().box if positive.any() else grid.box
        steps = np.maximum(np.round(_PROBE_STEP_MM / np.array(grid.spacing)), 1).astype(int)
        probes = positive[tuple(slice(None, None, step) for step in steps)]
        sides = 2 * np.round(_SOLID_MM / 2 / steps / grid.spacing).astype(int) + 1
        thick = Volume(probes & (ndimage.uniform_filter(probes.astype(np.float32), sides) > 0.5), grid).trimmed()
        if not thick.voxels.size:
            return cls(box, box)
        return cls(box, Box.between(steps * thick.box.start, steps * thick.box.stop).within(box))
