"""The voxels of one ROI in one image, and what the feature classes share of them."""

from functools import cache, cached_property
from itertools import product

import numpy as np

from RadiomicsAssistLib.features.discretization import GreyLevels, discretize
from RadiomicsAssistLib.features.settings import Settings, WeightingNorm
from RadiomicsAssistLib.images.volume import Array, Volume

_NORM_ORDERS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}

# Neighbourhood kernels sweep this many lattice cells at a time, ROI or not, so that the compiler vectorises them.
BLOCK = 512


class Region:
    """Each property is computed when a feature class first needs it.

    Texture kernels work on `lattice`: the ROI's box, padded and flattened, with 0 outside the ROI. A neighbour is then
    a fixed step away and needs no bounds check.
    """

    def __init__(self, image: Volume, roi: Volume, settings: Settings) -> None:
        self.settings = settings
        self.spacing = roi.grid.spacing
        self.mask = roi.voxels
        self._voxels = image.cropped(roi.box).voxels
        self._padding = max(settings.distances)
        self._padded_shape = tuple(length + 2 * self._padding for length in self.mask.shape)

    @cached_property
    def values(self) -> Array:
        return self._voxels[self.mask].astype(np.float64, copy=False)

    @cached_property
    def levels(self) -> GreyLevels:
        return discretize(self.values, self._voxels.dtype, self.settings.binWidth, self.settings.binCount)

    @cached_property
    def positions(self) -> Array:
        """Where the ROI's voxels are in `lattice`, ascending."""
        padded = np.zeros(self._padded_shape, bool)
        padded[(slice(self._padding, -self._padding),) * 3] = self.mask
        return np.flatnonzero(padded)

    @cached_property
    def lattice(self) -> Array:
        lattice = np.zeros(self._padded_shape, np.int16).ravel()
        lattice[self.positions] = self.levels.of_voxels
        return lattice

    def directions(self, distances: list[int]) -> Array:
        """One of each opposite pair of offsets at these Chebyshev distances, if it fits in the ROI's box."""
        reach = [min(max(distances), length - 1) for length in self.mask.shape]
        if self.settings.force2D:
            reach[self.settings.force2Ddimension] = 0
        return _directions(tuple(reach), frozenset(distances))

    def steps(self, directions: Array) -> Array:
        """Directions as distances in `lattice`; all are positive."""
        _, height, width = self._padded_shape
        return np.asarray(directions @ (height * width, width, 1))

    def lengths(self, directions: Array, norm: WeightingNorm) -> Array:
        """Lengths in millimetres, for weighting."""
        return np.asarray(np.linalg.norm(directions * self.spacing, _NORM_ORDERS[norm], axis=1))


@cache
def _directions(reach: tuple[int, ...], distances: frozenset[int]) -> Array:
    offsets = product(*(range(-steps, steps + 1) for steps in reach))
    forward = [offset for offset in offsets if offset > (0, 0, 0) and max(map(abs, offset)) in distances]
    return np.array(forward, dtype=np.int64).reshape(-1, 3)
