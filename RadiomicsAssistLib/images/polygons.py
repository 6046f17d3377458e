"""Filling closed contours."""

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.memory import require_memory


def fill(polygons: list[Array]) -> tuple[Array, tuple[int, int]]:
    """The pixels whose centres lie inside an odd number of the polygons, and the row and column of the first.

    Corners are rows of (row, column). By that rule a polygon within another is a hole.
    """
    # Rounded, so that a corner on a pixel's centre falls the same way whatever the last bit of the image's origin.
    polygons = [polygon.round(6) for polygon in polygons]
    starts, ends = np.vstack(polygons), np.vstack([np.roll(polygon, -1, axis=0) for polygon in polygons])
    low, high = np.ceil(starts.min(axis=0)).astype(int), np.ceil(starts.max(axis=0)).astype(int)
    require_memory(17 * np.prod(high - low + 1.0), "The contour")

    first_rows = np.ceil(np.minimum(starts[:, 0], ends[:, 0])).astype(int)
    counts = np.ceil(np.maximum(starts[:, 0], ends[:, 0])).astype(int) - first_rows
    edges = np.repeat(np.arange(len(starts)), counts)
    rows = first_rows[edges] + np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges]
    (y0, x0), (y1, x1) = starts[edges].T, ends[edges].T
    columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)).astype(int).clip(low[1], high[1])

    crossings = np.zeros(high - low + 1, np.uint8)
    np.add.at(crossings, (rows - low[0], columns - low[1]), 1)
    return np.cumsum(crossings, axis=1, dtype=np.uint8) % 2 == 1, (int(low[0]), int(low[1]))


def normal_of(polygons: list[Array]) -> Array:
    """The unit normal of the largest of these flat polygons in space, with its main component positive."""
    centred = (polygon - polygon[0] for polygon in polygons)
    areas = np.array([np.cross(polygon[:-1], polygon[1:]).sum(axis=0) for polygon in centred])
    normal = areas[np.linalg.norm(areas, axis=1).argmax()]
    if not np.linalg.norm(normal) > 0:
        raise Refusal("The ROI is empty: its contours enclose nothing. Outline the lesion first.")
    return np.asarray(normal / np.linalg.norm(normal) * np.sign(normal[np.abs(normal).argmax()]))
