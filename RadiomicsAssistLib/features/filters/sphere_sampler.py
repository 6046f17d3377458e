"""A cubic spline of the image at fixed offsets from each voxel of an ROI."""

import math

import numpy as np

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.images.b_spline import REACH
from RadiomicsAssistLib.images.taps import cubic_taps, mirrored
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import fusing_kernel, kernel, unsigned


class SphereSampler:
    """Samples as SciPy's `map_coordinates` gives them: 0 outside the image, and rounded to the image's voxel type."""

    def __init__(self, image: Volume, lattice: Lattice, offsets: Array) -> None:
        from scipy.ndimage import spline_filter

        self._image, self._offsets = image, offsets
        self._corner = np.subtract(lattice.roi.box.start, image.start)
        self._margin = math.ceil(np.abs(offsets).max()) + 2
        box = lattice.roi.box.grown(self._margin)
        crop = image.cropped(box.grown(REACH))
        spline = spline_filter(crop.voxels, mode="mirror")
        self._whole_spline = spline if crop.box == image.box else None
        ranges = zip(box.start, box.stop, crop.start, spline.shape, strict=True)
        self._spline = spline[np.ix_(*(mirrored(np.arange(a, b) - first, n) for a, b, first, n in ranges))]
        sources, weights = cubic_taps(offsets.ravel())
        self._firsts, self._weights = sources[:, 0].reshape(-1, 3) + self._margin, weights.reshape(-1, 3, 4)
        self._order = np.lexsort(offsets.round(12).T[::-1])
        self._rounding = 1e-13 * (np.abs(self._spline).max() + 1)

    def sample(self, spans: Array, centres: Array) -> Array:
        """A row for each vertex and a column for each voxel."""
        samples, voxel_type = np.zeros((len(self._offsets), centres.size)), self._image.voxels.dtype
        limits = np.array(self._image.voxels.shape) - 1
        _sample(
            self._spline, spans, self._order, self._firsts, self._weights, self._corner, self._offsets, limits, samples
        )
        if voxel_type == np.float32:
            return samples.astype(np.float32)
        is_whole = voxel_type.kind != "f"
        limits = np.array((np.iinfo(voxel_type).min, np.iinfo(voxel_type).max) if is_whole else (0, 0), float)
        doubtful = np.flatnonzero(_settle(samples, centres.astype(float), is_whole, limits, self._rounding))
        if doubtful.size:
            samples[:, doubtful] = self._ask_scipy(spans, doubtful)
        return samples

    def _ask_scipy(self, spans: Array, voxels: Array) -> Array:
        """For the few voxels with a sample so close to a tie that SciPy's own rounding decides it."""
        from scipy.ndimage import map_coordinates, spline_filter

        if self._whole_spline is None:
            self._whole_spline = spline_filter(self._image.voxels, mode="mirror")
        ends = np.cumsum(spans[:, 3])
        rows = ends.searchsorted(voxels, side="right")
        indices = spans[rows, :3] + self._corner
        indices[:, 2] += voxels - (ends - spans[:, 3])[rows]
        points = np.moveaxis(indices + self._offsets[:, None], 2, 0)
        return np.asarray(map_coordinates(self._whole_spline, points, self._image.voxels.dtype, prefilter=False))


@fusing_kernel
def _sample(
    spline: Array,
    spans: Array,
    order: Array,
    firsts: Array,
    weights: Array,
    corner: Array,
    offsets: Array,
    limits: Array,
    samples: Array,
) -> None:
    """In `order`, vertices that differ only along x follow one another, and share a line."""
    line = np.empty(spline.shape[2])
    done, extra = 0, firsts[:, 2].max() + 3
    for span in range(len(spans)):
        z, y, x, length = spans[span, 0], spans[span, 1], spans[span, 2], spans[span, 3]
        along_z = along_y = np.inf
        for vertex in order:
            if not (
                0 <= corner[0] + z + offsets[vertex, 0] <= limits[0]
                and 0 <= corner[1] + y + offsets[vertex, 1] <= limits[1]
            ):
                continue
            if offsets[vertex, 0] != along_z or offsets[vertex, 1] != along_y:
                along_z, along_y = offsets[vertex, 0], offsets[vertex, 1]
                line[: length + extra] = 0
                row = unsigned(y + firsts[vertex, 1])
                for tap in range(4):
                    plane, weight = unsigned(z + firsts[vertex, 0] + tap), weights[vertex, 0, tap]
                    if weight:
                        a, b = weight * weights[vertex, 1, 0], weight * weights[vertex, 1, 1]
                        c, d = weight * weights[vertex, 1, 2], weight * weights[vertex, 1, 3]
                        second, third, fourth = row + unsigned(1), row + unsigned(2), row + unsigned(3)
                        for i in range(length + extra):
                            at = unsigned(x + i)
                            near = a * spline[plane, row, at] + b * spline[plane, second, at]
                            line[i] += near + c * spline[plane, third, at] + d * spline[plane, fourth, at]
            first = firsts[vertex, 2]
            a, b, c, d = weights[vertex, 2, 0], weights[vertex, 2, 1], weights[vertex, 2, 2], weights[vertex, 2, 3]
            begin = max(math.ceil(-offsets[vertex, 2]) - corner[2] - x, 0)
            end = min(math.floor(limits[2] - offsets[vertex, 2]) - corner[2] - x + 1, length)
            for i in range(end - begin):
                at = first + begin + i
                near = a * line[unsigned(at)] + b * line[unsigned(at + 1)]
                samples[vertex, unsigned(done + begin + i)] = (
                    near + c * line[unsigned(at + 2)] + d * line[unsigned(at + 3)]
                )
        done += length


@kernel
def _settle(samples: Array, centres: Array, is_whole: bool, limits: Array, rounding: float) -> Array:
    """Rounds the samples of a whole-numbered image, and says which voxels have a sample within `rounding` of a tie."""
    closest = np.full(centres.size, np.inf)
    lowest, highest = limits
    for vertex in range(len(samples)):
        for i in range(centres.size):
            value = samples[vertex, i]
            nearest = np.rint(value)
            closest[i] = min(closest[i], 0.5 - abs(value - nearest) if is_whole else abs(value - centres[i]))
            samples[vertex, i] = min(max(nearest, lowest), highest) if is_whole else value
    return closest < rounding
