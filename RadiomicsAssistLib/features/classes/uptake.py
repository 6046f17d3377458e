"""The standard PET measures. They are taken on the voxels as acquired, before any preprocessing, as in the clinic."""

import math

import numpy as np

from RadiomicsAssistLib.images.volume import Volume

_PEAK_RADIUS_MM = (3 * 1000 / (4 * math.pi)) ** (1 / 3)  # A sphere of 1 ml.


def reach(spacing: tuple[float, ...]) -> int:
    """How many voxels beyond the ROI the peak's sphere can read."""
    return int(_PEAK_RADIUS_MM / min(spacing))


def compute(image: Volume, roi: Volume, wanted: list[str]) -> dict[str, float]:
    values = image.cropped(roi.box).voxels[roi.voxels].astype(np.float64)
    millilitres = values.size * math.prod(image.grid.spacing) / 1000
    result = {"SUVmax": values.max(), "SUVmean": values.mean(), "MTV": millilitres, "TLG": values.mean() * millilitres}
    return result | ({"SUVpeak": _peak(image, roi)} if "SUVpeak" in wanted else {})


def _peak(image: Volume, roi: Volume) -> float:
    """IBSI's global intensity peak: the highest mean of a sphere centred in the ROI. It may reach beyond the ROI."""
    reaches = (_PEAK_RADIUS_MM / np.array(image.grid.spacing)).astype(int)
    box = roi.box.grown(reaches)
    around = image.cropped(box)
    is_known = np.isfinite(around.voxels)
    layers = [Volume(layer, around.grid, around.start) for layer in (np.where(is_known, around.voxels, 0), is_known)]
    # Running sums along x make each row of the sphere one subtraction.
    running = np.pad([layer.padded_to(box, np.float64) for layer in layers], [(0, 0)] * 3 + [(1, 0)]).cumsum(axis=3)
    (depth, height, width), (dz, dy, dx) = roi.voxels.shape, image.grid.spacing
    sums = np.zeros((2, depth, height, width))
    for z, y in np.ndindex(2 * reaches[0] + 1, 2 * reaches[1] + 1):
        if (left := _PEAK_RADIUS_MM**2 - ((z - reaches[0]) * dz) ** 2 - ((y - reaches[1]) * dy) ** 2) >= 0:
            half, rows = int(math.sqrt(left) / dx), running[:, z : z + depth, y : y + height]
            sums += rows[..., reaches[2] + half + 1 :][..., :width]
            sums -= rows[..., reaches[2] - half :][..., :width]
    return float((sums[0][roi.voxels] / sums[1][roi.voxels]).max())
