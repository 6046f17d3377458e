"""The undecimated wavelet transform, as PyRadiomics applies it through PyWavelets.

Each level filters the last approximation again with the same taps, on an image that wraps around and is padded to even
lengths. Taps are added in PyWavelets' order: where an image is flat the details are pure rounding, and their sign
decides the grey level.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import product

import numpy as np

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.taps import weighted_sums
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import kernel, unsigned


def _axes(settings: Settings, dimensions: int) -> list[int]:
    return [axis for axis in (2, 1, 0)[:dimensions] if axis != settings.flat_axis(dimensions)]


def _name(level: int, band: str) -> str:
    return f"wavelet{level if level > 1 else ''}-{band}"


def names(settings: Settings, dimensions: int) -> list[str]:
    approximation, *details = ("".join(band) for band in product("LH", repeat=len(_axes(settings, dimensions))))
    levels = range(1, settings.level + 1)
    return [*(_name(level, band) for level in levels for band in details), _name(settings.level, approximation)]


def apply(image: Volume, lattice: Lattice, settings: Settings, wanted: Collection[str]) -> Iterator[tuple[str, Array]]:
    precision = np.dtype(np.float32 if image.voxels.dtype == np.float32 else np.float64)
    filters, axes = _filters(settings.wavelet, precision), _axes(settings, image.grid.dimensions)
    shape, box = image.voxels.shape, lattice.roi.box.slices(image.start)

    # Working back from the ROI's box gives the indices that each level must deliver.
    indices, stages = [np.arange(part.start, part.stop) for part in box], []
    for _ in range(settings.start_level + settings.level):
        corner = np.array([along.searchsorted(part.start) for along, part in zip(indices, box, strict=True)])
        taps = {}
        for axis in axes:
            order, sources = _taps(indices[axis], len(filters["L"]), shape[axis] + shape[axis] % 2)
            indices[axis] = np.unique(sources)
            taps[axis] = order, indices[axis].searchsorted(sources)
        stages.append((taps, corner))
    data = image.voxels
    for axis, along in enumerate(indices):
        is_unbroken = along[-1] - along[0] + 1 == along.size and along[-1] < shape[axis]
        data = data[(slice(None),) * axis + (slice(along[0], along[-1] + 1) if is_unbroken else along % shape[axis],)]
    data = data.astype(precision, order="C")

    approximation, last = "L" * len(axes), axes[-1]
    for level, (taps, corner) in enumerate(reversed(stages), 1 - settings.start_level):
        bands = {name.partition("-")[2] for name in wanted if level > 0 and name.startswith(_name(level, ""))}
        continued = {approximation} if level < settings.level else set()
        order, sources = taps[last]
        for begun, partial in _bands(data, "", axes[:-1], taps, filters, bands | continued):
            for letter, weights in filters.items():
                if begun + letter in continued:
                    data = weighted_sums(partial, last, sources, weights[order])
                if begun + letter in bands:
                    values = np.zeros(lattice.positions.size, precision)
                    _sum_in_spans(partial, last, sources, weights[order], lattice.spans, corner, values)
                    yield _name(level, begun + letter), values


@cache
def _filters(name: str, precision: np.dtype) -> dict[str, Array]:
    """The response to an impulse, since PyWavelets rounds its single-precision taps in a way of its own."""
    import pywt

    count = pywt.Wavelet(name).dec_len
    [bands] = pywt.swt(np.eye(2 * count, dtype=precision)[count // 2], name, level=1)
    return {letter: band[:count] for letter, band in zip("LH", bands, strict=True)}


def _taps(outputs: Array, count: int, period: int) -> tuple[Array, Array]:
    """For each output, the taps in turn and their indices. Those that overhang the end come first, reversed."""
    centres, turns = outputs[:, None] + count // 2, np.arange(count)
    order = np.where(turns <= centres - period, centres - period - turns, turns)
    return order, (centres - order) % period


def _bands(
    data: Array,
    begun: str,
    axes: list[int],
    taps: dict[int, tuple[Array, Array]],
    filters: dict[str, Array],
    wanted: set[str],
) -> Iterator[tuple[str, Array]]:
    """Depth first, so that only one array for each axis is alive at a time."""
    if not axes:
        yield begun, data
        return
    order, sources = taps[axes[0]]
    for letter, weights in filters.items():
        if any(band.startswith(begun + letter) for band in wanted):
            filtered = weighted_sums(data, axes[0], sources, weights[order])
            yield from _bands(filtered, begun + letter, axes[1:], taps, filters, wanted)


@kernel
def _sum_in_spans(
    data: Array, axis: int, sources: Array, weights: Array, spans: Array, corner: Array, values: Array
) -> None:
    """The last pass, for only the ROI's voxels. `corner` is where the ROI's box begins among its outputs."""
    done = 0
    for span in range(len(spans)):
        z, y, x, length = (
            spans[span, 0] + corner[0],
            spans[span, 1] + corner[1],
            spans[span, 2] + corner[2],
            spans[span, 3],
        )
        for j in range(sources.shape[1]):
            if axis == 2:
                for i in range(length):
                    values[done + i] += weights[x + i, j] * data[z, y, sources[x + i, j]]
                continue
            weight, plane, row = (weights[z, j], sources[z, j], y) if axis == 0 else (weights[y, j], z, sources[y, j])
            for i in range(length):
                values[unsigned(done + i)] += weight * data[unsigned(plane), unsigned(row), unsigned(x + i)]
        done += length
