"""Cubic B-spline interpolation on a grid parallel to the image's, one axis at a time and only near the samples.

ITK fits the spline to the whole image and mixes 64 coefficients for each sample, which takes longer than all of the
features. This gives its values to about 1e-13 of the intensities.
"""

import math

import numpy as np

from RadiomicsAssistLib.images.taps import cubic_taps, mirrored, weighted_sums
from RadiomicsAssistLib.images.volume import Array, Box, Volume
from RadiomicsAssistLib.jit import kernel

_POLE = math.sqrt(3) - 2
# A voxel this far away changes a coefficient by less than the rounding of a double.
REACH = 28
# ITK starts its recursion from only this many voxels, if the axis has more.
_ITK_HORIZON = 18


def interpolate(volume: Volume, positions: list[Array]) -> Array:
    """The spline at every combination of these continuous indices along z, y and x."""
    taps = [cubic_taps(along) for along in positions]
    touched = Box.between([sources.min() for sources, _ in taps], [sources.max() + 1 for sources, _ in taps])
    crop = volume.cropped(touched.grown(REACH))
    data = crop.voxels
    # The recursion runs along the leading axis. Slices come last: they are few, and become many.
    for axis in (1, 2, 0):
        (sources, weights), length = taps[axis], volume.grid.shape[axis]
        lines = np.array(np.moveaxis(data, axis, 0), np.float64, order="C")
        horizon = _ITK_HORIZON if length > _ITK_HORIZON else 2 * REACH
        _fit(lines.reshape(len(lines), -1), mirrored(np.arange(horizon), len(lines)))
        sources = (mirrored(sources, length) - crop.start[axis]).clip(0, len(lines) - 1)
        data = np.moveaxis(weighted_sums(lines, 0, sources, weights), 0, axis)
    return data


@kernel
def _fit(lines: Array, first_sources: Array) -> None:
    """Replaces samples along the leading axis by spline coefficients (Unser's recursion, with mirrored ends)."""
    length, width = lines.shape
    if length == 1:
        return
    start = np.zeros(width)
    for k, source in enumerate(first_sources):
        weight = 6 * _POLE**k
        for i in range(width):
            start[i] += weight * lines[source, i]
    for i in range(width):
        lines[0, i] = start[i]
    for n in range(1, length):
        for i in range(width):
            lines[n, i] = 6 * lines[n, i] + _POLE * lines[n - 1, i]
    for i in range(width):
        lines[-1, i] = _POLE / (_POLE**2 - 1) * (_POLE * lines[-2, i] + lines[-1, i])
    for n in range(length - 2, -1, -1):
        for i in range(width):
            lines[n, i] = _POLE * (lines[n + 1, i] - lines[n, i])
