"""Local binary patterns as scikit-image defines them: which points of a circle are as bright as its centre."""

import math

import numpy as np

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import kernel, unsigned

_METHODS = ("default", "ror", "uniform", "var")
_SMALLEST_ROTATION, _UNIFORM, _VARIANCE = range(1, len(_METHODS))


def lbp_2d(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    is_volume = image.grid.dimensions == 3
    normal = settings.force2Ddimension if is_volume else 0
    order = [normal if axis == 0 else 0 if axis == normal else axis for axis in range(3)]
    margin = np.where(np.arange(3) == normal, 0, math.ceil(settings.lbp2DRadius) + 1)
    box = lattice.roi.box.grown(margin)
    surroundings = image.cropped(box).padded_to(box, np.float64)

    angles = 2 * np.pi * np.arange(settings.lbp2DSamples, dtype=float) / settings.lbp2DSamples
    circle = np.round([-settings.lbp2DRadius * np.sin(angles), settings.lbp2DRadius * np.cos(angles)], 5)
    mask = np.array(lattice.roi.voxels.transpose(order), order="C")
    patterns = np.zeros(mask.shape)
    _patterns(
        np.ascontiguousarray(surroundings.transpose(order)),
        np.subtract(box.start, image.start)[order],
        int(margin.max()),
        mask,
        circle,
        _METHODS.index(settings.lbp2DMethod),
        patterns,
    )
    values = lattice.pick(patterns.transpose(order))
    # PyRadiomics writes a volume's patterns back into the image's own voxel type.
    voxel_type = image.voxels.dtype if is_volume else values.dtype
    return (values if voxel_type.kind == "f" else values.astype(np.int64)).astype(voxel_type)


@kernel
def _patterns(
    planes: Array, corner: Array, margin: int, mask: Array, circle: Array, method: int, patterns: Array
) -> None:
    """Interpolation uses the image's own indices, since their rounding settles comparisons between equal pixels."""
    count = circle.shape[1]
    for plane, y, x in np.ndindex(mask.shape):
        if not mask[plane, y, x]:
            continue
        centre = planes[plane, y + margin, x + margin]
        code = bright = changes = 0
        total = squares = 0.0
        for point in range(count):
            row, column = corner[1] + margin + y + circle[0, point], corner[2] + margin + x + circle[1, point]
            top, left = math.floor(row), math.floor(column)
            down, across = row - top, column - left
            upper, lower = unsigned(top - corner[1]), unsigned(math.ceil(row) - corner[1])
            before, after = unsigned(left - corner[2]), unsigned(math.ceil(column) - corner[2])
            above = (1 - across) * planes[plane, upper, before] + across * planes[plane, upper, after]
            below = (1 - across) * planes[plane, lower, before] + across * planes[plane, lower, after]
            value = (1 - down) * above + down * below
            bit = int(value - centre >= 0)
            changes += point > 0 and bit != code >> (point - 1) & 1
            code, bright, total, squares = code | bit << point, bright + bit, total + value, squares + value * value
        if method == _SMALLEST_ROTATION:
            rotated = code
            for _ in range(count - 1):
                rotated = rotated >> 1 | (rotated & 1) << (count - 1)
                code = min(code, rotated)
        elif method == _UNIFORM:
            code = bright if changes <= 2 else count + 1
        patterns[plane, y, x] = (squares - total * total / count) / count if method == _VARIANCE else code
