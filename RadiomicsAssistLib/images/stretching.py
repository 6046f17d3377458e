"""Stretching an array to another shape, whatever its place in space."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from RadiomicsAssistLib.images.volume import Array


def stretched(voxels: Array, shape: Iterable[int]) -> Array:
    """In single precision. Pillow interpolates linearly, and averages where it shrinks, so nothing aliases."""
    voxels = voxels.astype(np.float32)
    for axis, length in enumerate(shape):
        if length != len(first := np.moveaxis(voxels, axis, 0)):
            lines = Image.fromarray(np.ascontiguousarray(first.reshape(len(first), -1)))
            lines = lines.resize((lines.width, int(length)), Image.Resampling.BILINEAR)
            voxels = np.moveaxis(np.asarray(lines).reshape(length, *first.shape[1:]), 0, axis)
    return np.ascontiguousarray(voxels)
