"""The lattice that a whole-scan network works on: reoriented, cropped to the foreground and resampled.

It is the lattice of the Auto3DSeg extension's chain of MONAI transforms. Its axes are parallel to the image's, so going
there and back takes one table for each axis and no field of coordinates.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from monai.data.utils import compute_shape_offset, zoom_affine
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


class _Extent(NamedTuple):
    first: int
    anchor: int  # The voxel on which a sample lies exactly.
    stop: int


class Lattice:
    def __init__(self, grid: Grid, foreground: Foreground, config: Config, crops_as_stored: bool) -> None:
        """With `crops_as_stored`, the crop is the extension's: found before reorienting, and applied after.

        That mirrors it on most scans. It is followed all the same, since another crop means other samples and windows,
        but is widened wherever it would cut into the patient.
        """
        order = _network_axes(grid, bool(config.orientation_ras))
        spacings, extents = [], []
        for axis, (source, flipped) in enumerate(order):
            length, spacing = grid.shape[source], grid.spacing[source]
            wanted = config.resample_resolution[axis] if config.resample_resolution else spacing
            spacings.append(spacing if abs(spacing - wanted) <= _SPACING_TOLERANCE * wanted + _ROUNDING_MM else wanted)
            crop = _span(foreground.box, source, length, flipped)
            if crops_as_stored:
                crop = _span(foreground.box, 2 - axis, length, False)
            extents.append(_extent(length, crop, _span(foreground.solid, source, length, flipped)))

        self._axes = []
        counts = _counts_as_monai(grid, order, extents, spacings)
        for (source, flipped), extent, spacing, count in zip(order, extents, spacings, counts, strict=True):
            length, first = grid.shape[source], extent.first
            positions, nearest = _samples(extent, spacing / grid.spacing[source], count)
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


def _extent(length: int, crop: tuple[int, int], needed: tuple[int, int]) -> _Extent:
    """The crop with its margin, carried on wherever it would cut off `needed`."""
    start = min(max(crop[0] - _MARGIN_VOXELS, 0), length - 1)
    stop = min(crop[1] + _MARGIN_VOXELS, length)
    first = start if start <= needed[0] else max(needed[0] - _MARGIN_VOXELS, 0)
    return _Extent(first, start, stop if stop >= needed[1] else min(needed[1] + _MARGIN_VOXELS, length))


def _samples(extent: _Extent, step: float, count: int) -> tuple[Array, Array]:
    """The samples' positions, and the nearest sample of each voxel. `count` of them lie from the anchor on."""
    first, anchor, stop = extent
    earlier = round((anchor - first) / step)
    before = np.maximum(np.round(np.arange(first - anchor, 0) / step) + earlier, 0)
    nearest = np.append(before, earlier + _nearest_as_monai(count, stop - anchor, step))
    return np.clip(anchor + np.arange(-earlier, count) * step, first, stop - 1), nearest.astype(int)


def _counts_as_monai(
    grid: Grid, order: list[tuple[int, bool]], extents: list[_Extent], spacings: list[float]
) -> list[int]:
    """A length often ends on exactly half a sample, where the rounding of MONAI's coordinates decides."""
    turn, shift = np.diag([0.0, 0, 0, 1]), np.eye(4)
    for axis, (source, flipped) in enumerate(order):
        turn[source, [axis, 3]] = (-1, grid.shape[source] - 1) if flipped else (1, 0)
        shift[axis, 3] = extents[axis].anchor
    affine = np.diag([*LPS_TO_RAS.diagonal(), 1]) @ grid.affine @ turn @ shift
    shape = [extent.stop - extent.anchor for extent in extents]
    return list(map(int, compute_shape_offset(shape, affine, zoom_affine(affine, spacings, diagonal=False))[0]))


def _nearest_as_monai(samples: int, voxels: int, step: float) -> Array:
    """Many voxels lie exactly between two samples, where MONAI's rounding in float32 decides. So it is asked."""
    numbers = torch.arange(samples, dtype=torch.float32)[:, None, None].expand(1, 1, -1, 8, 8)
    resample = AffineTransform(mode="nearest", padding_mode="border", align_corners=False)
    return np.asarray(resample(numbers, torch.diag(torch.tensor([1 / step, 1, 1, 1])), (voxels, 8, 8))[0, 0, :, 0, 0])
