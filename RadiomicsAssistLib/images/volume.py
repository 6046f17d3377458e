"""Voxels with their place in space. Needs only numpy, so Slicer's side uses it too.

Indices, sizes and spacings are in array order (z, y, x). Points are in millimetres, LPS.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

# Lattices that agree to this fraction of a voxel differ only by how their files round numbers.
_SAME_LATTICE_VOXELS = 1e-3


@dataclass(frozen=True)
class Box:
    """The voxels from `start` up to, but not including, `stop`."""

    start: tuple[int, ...]
    stop: tuple[int, ...]

    @classmethod
    def between(cls, start: Iterable[Any], stop: Iterable[Any]) -> Box:
        first = tuple(map(int, start))
        return cls(first, tuple(map(max, first, map(int, stop))))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(stop - start for start, stop in zip(self.start, self.stop, strict=True))

    def corners(self) -> Array:
        """The eight outer corners, as continuous indices."""
        return np.array(list(product(*((a - 0.5, b - 0.5) for a, b in zip(self.start, self.stop, strict=True)))))

    def grown(self, margin: ArrayLike) -> Box:
        return Box.between(np.subtract(self.start, margin), np.add(self.stop, margin))

    def within(self, other: Box) -> Box:
        return Box.between(map(min, map(max, self.start, other.start), other.stop), map(min, self.stop, other.stop))

    def slices(self, origin: tuple[int, ...] = (0, 0, 0)) -> tuple[slice, ...]:
        return tuple(slice(a - o, b - o) for a, b, o in zip(self.start, self.stop, origin, strict=True))


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    # Row-major with columns x, y, z, as ITK keeps it.
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    # A 2D image is held as one slice of unit thickness.
    dimensions: int = 3

    @classmethod
    def from_affine(cls, shape: tuple[int, ...], affine: Array) -> Grid:
        spacing = np.linalg.norm(affine[:3, :3], axis=0)
        direction = (affine[:3, :3] / spacing)[:, ::-1]
        return cls(shape, tuple(spacing.tolist()), tuple(affine[:3, 3].tolist()), tuple(direction.ravel().tolist()))

    @property
    def box(self) -> Box:
        return Box((0, 0, 0), self.shape)

    @cached_property
    def affine(self) -> Array:
        """The 4x4 matrix from index to point."""
        affine = np.eye(4)
        affine[:3, :3] = np.reshape(self.direction, (3, 3))[:, ::-1] * self.spacing
        affine[:3, 3] = self.origin
        return affine

    def points(self, indices: Array) -> Array:
        return np.asarray(indices @ self.affine[:3, :3].T + self.affine[:3, 3])

    def centre_of(self, box: Box) -> Array:
        return self.points(box.corners().mean(axis=0))

    def indices_of(self, points: Array) -> Array:
        return np.linalg.solve(self.affine[:3, :3], (points - self.affine[:3, 3]).T).T

    def indices_on(self, other: Grid, indices: Array) -> Array:
        """Where rows of `indices` on this grid lie on `other`."""
        mapping = np.linalg.solve(other.affine, self.affine)
        return np.asarray(indices @ mapping[:3, :3].T + mapping[:3, 3])

    def box_on(self, other: Grid, box: Box) -> Box:
        """The voxels of `other`'s endless lattice whose centres can lie in `box` of this grid."""
        corners = self.indices_on(other, box.corners())
        low, high = corners.min(axis=0) - _SAME_LATTICE_VOXELS, corners.max(axis=0) + _SAME_LATTICE_VOXELS
        return Box.between(np.ceil(low), np.floor(high) + 1)

    def shares_lattice(self, other: Grid, box: Box) -> bool:
        """Whether, throughout `box`, the two grids differ only by a whole number of voxels."""
        shifts = self.indices_on(other, box.corners()) - box.corners()
        return bool(np.abs(shifts - np.round(shifts[0])).max() < _SAME_LATTICE_VOXELS)

    def slice_order_on(self, other: Grid) -> int:
        """1 if it has the other's voxels, -1 if it has them with the slices reversed, as Slicer may; otherwise 0."""
        corners = self.box.corners()
        found = self.indices_on(other, corners)
        # Programs differ in how they even out rounded positions, and in the thickness of a single slice.
        tolerance = (0.25 if self.shape[0] > 1 else np.inf, 0.25, 0.25)
        centres_meet = np.abs(found.mean(axis=0) - corners.mean(axis=0)).max() < 0.25
        for order, expected in ((1, corners), (-1, np.roll(corners, 4, axis=0))):
            if self.shape == other.shape and centres_meet and (np.abs(found - expected) < tolerance).all():
                return order
        return 0

    def cropped(self, box: Box) -> Grid:
        origin = (self.affine @ [*box.start, 1])[:3]
        return Grid(box.shape, self.spacing, tuple(origin.tolist()), self.direction, self.dimensions)


@dataclass(frozen=True, eq=False)
class Volume:
    """The voxels of `grid` from index `start` on: a whole image, or a crop that remembers the whole."""

    voxels: Array
    grid: Grid
    start: tuple[int, ...] = (0, 0, 0)
    # The SimpleITK image of the whole grid, if there is one. It owns the memory that `voxels` views.
    source: Any = field(default=None, repr=False)

    @cached_property
    def box(self) -> Box:
        return Box(self.start, tuple(a + n for a, n in zip(self.start, self.voxels.shape, strict=True)))

    def cropped(self, box: Box) -> Volume:
        if box == self.box:
            return self
        box = box.within(self.box)
        return Volume(self.voxels[box.slices(self.start)], self.grid, box.start, self.source)

    def padded_to(self, box: Box, voxel_type: DTypeLike) -> Array:
        """The voxels of a box that contains this one, with zeros around these."""
        voxels = np.zeros(box.shape, voxel_type)
        voxels[self.box.slices(box.start)] = self.voxels
        return voxels

    def detached(self) -> Volume:
        """The same voxels at the same points, as a whole image of their own."""
        return Volume(self.voxels.copy(), self.grid.cropped(self.box))

    def moved(self, matrix: Array) -> Volume:
        """The same voxels, with each point taken where the 4x4 matrix takes it."""
        return Volume(self.voxels, Grid.from_affine(self.grid.shape, matrix @ self.grid.affine), self.start)

    def in_slice_order(self, grid: Grid, order: int) -> Volume:
        """On a grid for which `slice_order_on` gave this order."""
        first = self.start[0] if order > 0 else grid.shape[0] - self.box.stop[0]
        return Volume(self.voxels[::order], grid, (first, *self.start[1:]))

    def trimmed(self) -> Volume:
        """Cropped to the voxels that are not zero; empty if there are none."""
        voxels, start = self.voxels, list(self.start)
        for axis, others in enumerate([(1, 2), (0, 2), (0, 1)]):
            # Reducing the leading axis first keeps numpy on long contiguous runs.
            bits = voxels.view(f"u{voxels.itemsize}")
            if axis:
                profile = bits.max(axis=0, initial=0).max(axis=2 - axis, initial=0)
            else:
                profile = bits.max(axis=others, initial=0)
            filled = np.flatnonzero(profile)
            first, stop = (int(filled[0]), int(filled[-1]) + 1) if filled.size else (0, 0)
            voxels = voxels[(slice(None),) * axis + (slice(first, stop),)]
            start[axis] += first
        return Volume(voxels, self.grid, tuple(start), self.source)

    def where(self, label: float) -> Volume:
        """The ROI of one label: true or false voxels, trimmed."""
        return Volume(self.voxels == label, self.grid, self.start).trimmed()

    def equals(self, other: Volume) -> bool:
        return (self.grid, self.box, self.voxels.dtype) == (other.grid, other.box, other.voxels.dtype) and (
            np.array_equal(self.voxels, other.voxels, equal_nan=self.voxels.dtype.kind == "f")
        )
