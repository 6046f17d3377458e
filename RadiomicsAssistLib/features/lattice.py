"""The geometry of an ROI, worked out once for all of its filtered images."""

from functools import cache, cached_property
from itertools import product

import numpy as np

from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import kernel, unsigned

# Neighbourhood kernels sweep this many cells at a time, ROI or not, so that the compiler vectorises them.
BLOCK = 1024
_NORM_ORDERS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}


class Lattice:
    """The ROI's box, padded and flattened. A neighbour is a fixed step away in it and needs no bounds check."""

    def __init__(self, roi: Volume, padding: int) -> None:
        self.roi = roi
        # Nothing is ever a step away along an axis of one voxel.
        self.padding = tuple(min(padding, length - 1) for length in roi.voxels.shape)
        self.shape = tuple(length + 2 * pad for length, pad in zip(roi.voxels.shape, self.padding, strict=True))
        self._mask = np.array(roi.voxels, order="C")
        self.spans = _find_spans(self._mask)

    @cached_property
    def positions(self) -> Array:
        """Where the ROI's voxels are, ascending."""
        return _expand(self.spans, self.steps(self.spans[:, :3] + self.padding))

    def gather(self, image: Volume) -> Array:
        """The image's values in the ROI, in the order of `positions`."""
        return self.pick(image.cropped(self.roi.box).voxels)

    def pick(self, box_values: Array) -> Array:
        return np.asarray(box_values[self._mask])

    def directions(self, distances: tuple[int, ...], settings: Settings) -> Array:
        """One of each opposite pair of offsets at these Chebyshev distances, if it fits in the ROI's box."""
        flat = settings.flat_axis(self.roi.grid.dimensions)
        reach = tuple(0 if axis == flat else min(max(distances), pad) for axis, pad in enumerate(self.padding))
        return _directions(reach, frozenset(distances))

    def steps(self, directions: Array) -> Array:
        """Forward offsets as distances in the lattice; none is negative."""
        return np.asarray(directions @ (self.shape[1] * self.shape[2], self.shape[2], 1))

    def lengths(self, directions: Array, settings: Settings) -> Array | None:
        """Lengths in millimetres under the weighting norm, if it is one that weighs."""
        if (order := _NORM_ORDERS.get(settings.weightingNorm or "")) is None:
            return None
        return np.asarray(np.linalg.norm(directions * self.roi.grid.spacing, order, axis=1))


@cache
def _directions(reach: tuple[int, ...], distances: frozenset[int]) -> Array:
    offsets = product(*(range(-steps, steps + 1) for steps in reach))
    forward = [offset for offset in offsets if offset > (0, 0, 0) and max(map(abs, offset)) in distances]
    return np.array(forward, dtype=np.int64).reshape(-1, 3)


@kernel
def _find_spans(mask: Array) -> Array:
    """The unbroken stretches of the mask's rows: z, y, first x and length."""
    depth, height, width = mask.shape
    count = 0
    for z in range(depth):
        for y in range(height):
            count += mask[z, y, 0]
            for x in range(width - 1):
                count += mask[z, y, unsigned(x + 1)] > mask[z, y, x]
    spans = np.empty((count, 4), np.int64)
    count = 0
    for z in range(depth):
        for y in range(height):
            x = 0
            while x < width:
                first = x
                while x < width and mask[z, y, unsigned(x)]:
                    x += 1
                if x > first:
                    spans[count, 0], spans[count, 1], spans[count, 2], spans[count, 3] = z, y, first, x - first
                    count += 1
                x += 1
    return spans


@kernel
def _expand(spans: Array, starts: Array) -> Array:
    total = 0
    for length in spans[:, 3]:
        total += length
    positions = np.empty(total, np.uint32)
    done = 0
    for span, start in enumerate(starts):
        for i in range(spans[span, 3]):
            positions[unsigned(done + i)] = start + i
        done += spans[span, 3]
    return positions


@kernel
def next_block(positions: Array, done: int) -> tuple[int, int, int]:
    """The block that begins at voxel number `done`: its first cell, its length, and the voxel number after it."""
    first = int(positions[done])
    low, high = done, min(done + BLOCK, positions.size)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if positions[middle] < first + BLOCK else (low, middle)
    return first, int(positions[low]) + 1 - first, high
