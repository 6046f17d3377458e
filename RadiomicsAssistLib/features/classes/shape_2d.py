"""Size and shape of an ROI in one plane, from its marching-squares outline and its principal axes."""

import math
from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.classes.diameters import maximum_diameters
from RadiomicsAssistLib.features.classes.shape import axis_lengths, padded_mask, tally_cubes
from RadiomicsAssistLib.images.volume import Array, Volume


def compute(roi: Volume, wanted: Collection[str], flat_axis: int | None) -> dict[str, float]:
    normal = flat_axis or 0 if roi.grid.dimensions == 3 else 0
    height, width = (length for axis, length in enumerate(roi.grid.spacing) if axis != normal)
    padded, spacing = padded_mask(np.moveaxis(roi.voxels, normal, 0)), (1.0, height, width)

    # The cubes that have the plane as their first face give its squares. Corners on a diagonal count as separate.
    area = perimeter = 0.0
    corner_cut = math.hypot(height, width) / 2
    for case, count in enumerate(tally_cubes(padded)[:16, 0].tolist()):
        inside = case.bit_count()
        if case in (0b0011, 0b1100, 0b0101, 0b1010):
            area, perimeter = area + count / 2, perimeter + count * (width if case % 3 == 0 else height)
        elif inside < 3:
            area, perimeter = area + count * inside / 8, perimeter + count * inside * corner_cut
        else:
            area, perimeter = area + count * (4 + inside) / 8, perimeter + count * (4 - inside) * corner_cut
    area *= height * width
    pixels, (_, minor, major) = axis_lengths(padded, spacing)
    sphericity = 2 * math.sqrt(math.pi * area) / perimeter
    return {
        "MeshSurface": area,
        "PixelSurface": pixels * height * width,
        "Perimeter": perimeter,
        "PerimeterSurfaceRatio": perimeter / area,
        "Sphericity": sphericity,
        "SphericalDisproportion": 1 / sphericity,
        "MajorAxisLength": major,
        "MinorAxisLength": minor,
        "Elongation": minor / major,
        "MaximumDiameter": maximum_diameters(_rim(padded), spacing)[0] if "MaximumDiameter" in wanted else math.nan,
    }


def _rim(padded: Array) -> Array:
    """Only the first and last pixel of each row can be on the hull."""
    plane, rim = padded[1], np.zeros_like(padded)
    rows = np.flatnonzero(plane.any(axis=1))
    rim[1, rows, plane.argmax(axis=1)[rows]] = rim[1, rows, -1 - plane[:, ::-1].argmax(axis=1)[rows]] = 1
    return rim
