"""The lattice that a whole-scan network works on: reoriented, cropped to the foreground and resampled.

It is the lattice of the Auto3DSeg extension's chain of MONAI transforms. Its axes are parallel to the image's, so going
there and back takes one table for each axis and no field of coordinates.
"""

from dataclasses import dataclass

import numpy as np
import torch
from monai.networks.layers.spatial_transforms import AffineTransform
from nibabel.orientations import io_orientation

from RadiomicsAssistLib.images.volume import Array, Box, Grid
from RadiomicsAssistLib.segmentation.config import Config
from RadiomicsAssistLib.segmentation.foreground import Foreground
from RadiomicsAssistLib.segmentation.view import LPS_TO_RAS

_MARGIN_VOXELS = 10
# A spacing this close to the network's is kept.
_SPACING_TOLERANCE, _ROUNDING_MM = 0.25, 1e-3


@dataclass(frozen=True, eq=False)
class _Axis:
    source: int  # The image's axis.
    positions: Array  # Of the samples, as continuous indices of the image.
    first: int  # The first voxel of the image that gets a label.
    nearest: Array  # The sample that labels each voxel from there on.


class Lattice:
    def __init__(self, grid: Grid, foreground: Foreground, config: Config, crops_as_stored: bool) -> None:
        """With `crops_as_stored`, the crop is the extension's: found before reorienting, and applied after.

        That mirrors it on most scans. It is followed all the same, since another crop means other samples and windows,
        but is widened wherever it would cut into the patient.
        """
        self._axes = []
        for axis, (source, flipped) in enumerate(_network_axes(grid, bool(config.orientation_ras))):
            length, step = grid.shape[source], 1.0
            if config.resample_resolution:
                spacing, wanted = grid.spacing[source], config.resample_resolution[axis]
                step = 1.0 if abs(spacing - wanted) <= _SPACING_TOLERANCE * wanted + _ROUNDING_MM else wanted / spacing
            needed = _span(foreground.solid, source, length, flipped)
            crop = _span(foreground.box, source, length, flipped)
            if crops_as_stored:
                crop = _span(foreground.box, 2 - axis, length, False)
            positions, first, nearest = _samples(length, step, crop, needed)
            if flipped:
                positions, first, nearest = length - 1 - positions, length - first - len(nearest), nearest[::-1]
            self._axes.append(_Axis(source, positions, first, nearest))
        self.shape = tuple(len(axis.positions) for axis in self._axes)

    def sample(self, voxels: Array) -> Array:
        """Linear interpolation of an image, in float32 and the network's axis order."""
        for axis in sorted(self._axes, key=lambda axis: axis.source):
            below = np.floor(axis.positions).astype(int)
            fraction = (axis.positions - below).astype(np.float32).reshape(-1, *[1] * (2 - axis.source))
            result = voxels.take(below, axis.source).astype(np.float32, copy=False)
            if fraction.any():
                rise = voxels.take(below + 1, axis.source, mode="clip").astype(np.float32, copy=False)
                rise -= result
                rise *= fraction
                result += rise
            voxels = result
        return voxels.transpose([axis.source for axis in self._axes])

    def restore(self, labels: Array) -> tuple[Array, tuple[int, ...]]:
        """The labels on the image's voxels, and the index at which they start."""
        labels = labels.transpose(np.argsort([axis.source for axis in self._axes]))
        axes = sorted(self._axes, key=lambda axis: axis.source)
        for axis in reversed(axes):
            labels = labels.take(axis.nearest, axis.source)
        return labels, tuple(axis.first for axis in axes)


def _network_axes(grid: Grid, to_ras: bool) -> list[tuple[int, bool]]:
    """For each axis of the network, the image's axis and whether it runs the other way."""
    if not to_ras:
        return [(2, False), (1, False), (0, False)]
    affine = np.eye(4)
    affine[:3, :3] = LPS_TO_RAS @ grid.affine[:3, 2::-1]
    towards, signs = io_orientation(affine).T
    return [(2 - int(axis), bool(signs[axis] < 0)) for axis in np.argsort(towards)]


def _span(box: Box, axis: int, length: int, flipped: bool) -> tuple[int, int]:
    return (length - box.stop[axis], length - box.start[axis]) if flipped else (box.start[axis], box.stop[axis])


def _samples(length: int, step: float, crop: tuple[int, int], needed: tuple[int, int]) -> tuple[Array, int, Array]:
    """Positions, first voxel and nearest samples of the crop, carried on wherever it would cut off `needed`."""
    start = min(max(crop[0] - _MARGIN_VOXELS, 0), length - 1)
    stop = min(crop[1] + _MARGIN_VOXELS, length)
    first = start if start <= needed[0] else max(needed[0] - _MARGIN_VOXELS, 0)
    last = stop - 1 if stop >= needed[1] else min(needed[1] + _MARGIN_VOXELS, length) - 1
    earlier = round((start - first) / step)
    steps = np.arange(-earlier, round((last - start) / step + 1))
    before = np.maximum(np.round(np.arange(first - start, 0) / step) + earlier, 0)
    nearest = np.append(before, earlier + _nearest_as_monai(len(steps) - earlier, last + 1 - start, step))
    return np.clip(start + steps * step, first, last), first, nearest.astype(int)


def _nearest_as_monai(samples: int, voxels: int, step: float) -> Array:
    """Many voxels lie exactly between two samples, where MONAI's rounding in float32 decides. So it is asked."""
    numbers = torch.arange(samples, dtype=torch.float32)[:, None, None].expand(1, 1, -1, 8, 8)
    resample = AffineTransform(mode="nearest", padding_mode="border", align_corners=False)
    return np.asarray(resample(numbers, torch.diag(torch.tensor([1 / step, 1, 1, 1])), (voxels, 8, 8))[0, 0, :, 0, 0])
