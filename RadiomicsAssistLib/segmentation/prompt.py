"""Where the user pointed: a click, a flat box or a box."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume
from RadiomicsAssistLib.segmentation.library import PROMPT_REACH_MM

_LARGEST_CLICK_MM = 2.0
# A box is flat along an axis if it is thinner there than this share of its longest side.
_FLAT = 0.2


@dataclass(frozen=True, eq=False)
class Prompt:
    """Rows of x, y, z in millimetres, LPS."""

    points: Array

    @classmethod
    def on(cls, image: Volume, points: Array) -> "Prompt":
        points = np.atleast_2d(np.asarray(points, float))
        if points.shape[1:] != (3,) or not points.size or not np.abs(points).max() < 1e6:
            raise Refusal("The point or box is not made of coordinates. Give X,Y,Z in millimetres for each point.")
        prompt = cls(points)
        if 0 in _voxels_between(image.grid, prompt.low, prompt.high).within(image.box).shape:
            raise Refusal(
                "The point or box lies outside the image. Give millimetres in LPS: for Slicer's RAS, negate X and Y."
            )
        return prompt

    @property
    def low(self) -> Array:
        return np.asarray(self.points.min(axis=0))

    @property
    def high(self) -> Array:
        return np.asarray(self.points.max(axis=0))

    @property
    def centre(self) -> Array:
        return np.asarray((self.low + self.high) / 2)

    @property
    def is_click(self) -> bool:
        return bool(np.max(self.high - self.low) < _LARGEST_CLICK_MM)

    def region(self, grid: Grid, tolerance: float = 0.0) -> Box:
        """The voxels that a box touches. A flat one reaches as far to either side as it is long."""
        sides = self.high - self.low
        margin = np.where(sides < _FLAT * sides.max(), sides.max(), tolerance)
        return _voxels_between(grid, self.low - margin, self.high + margin)

    def reach(self, grid: Grid) -> Box:
        """The voxels that may be read. They lie well within the reach, however a caller rounds it."""
        indices = _indices_of(grid, self.points)
        margin = np.maximum(PROMPT_REACH_MM / np.array(grid.spacing) - 1.01, 0.5)
        return Box.between(np.ceil(indices.min(axis=0) - margin), np.floor(indices.max(axis=0) + margin) + 1)


def _indices_of(grid: Grid, points: Array) -> Array:
    return np.asarray(np.linalg.solve(grid.affine[:3, :3], (points - grid.affine[:3, 3]).T).T)


def _voxels_between(grid: Grid, low: Array, high: Array) -> Box:
    indices = _indices_of(grid, np.array(list(product(*zip(low, high, strict=True)))))
    # The allowance treats both ends alike when a face lies on the border of two voxels.
    return Box.between(np.ceil(indices.min(axis=0) - 0.501), np.floor(indices.max(axis=0) + 0.501) + 1)
