"""How large an image may be. Checked on what its header states, before any voxel is read."""

import math
from collections.abc import Iterable

from RadiomicsAssistLib.errors import Refusal

MAX_VOXELS, MAX_SLICES = 4_000_000_000, 200_000
READING_REMEDY = "Close other programs, or crop the image."


def check_voxels(shape: Iterable[float], subject: str) -> float:
    """Returns their number."""
    sides = list(map(float, shape))
    if not (voxels := math.prod(sides)) <= MAX_VOXELS:
        raise Refusal(
            f"{subject} spans {' x '.join(f'{side:,.0f}' for side in sides)} voxels, above the limit of "
            f"{MAX_VOXELS:,}. Check that it is not damaged, then crop or downsample it."
        )
    return voxels


def check_slices(count: float, subject: str) -> None:
    if not count <= MAX_SLICES:
        raise Refusal(
            f"{subject} spans {count:,.0f} slices, above the limit of {MAX_SLICES:,}. Check that it is not damaged, "
            "then export a part of it."
        )
