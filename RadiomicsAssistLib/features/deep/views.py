"""The square pictures of a lesion that a 2D encoder is shown."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from RadiomicsAssistLib.features.deep.settings import Encoder
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame
from RadiomicsAssistLib.images.volume import Array, Volume

_AXES = {"axial": 0, "coronal": 1, "sagittal": 2}
_WINDOW_PERCENTILES = (0.5, 99.5)


@dataclass(frozen=True)
class View:
    # Both from 0 to 1: the brightness, and how much of each pixel the ROI covers.
    pixels: Array
    coverage: Array


def views_of(image: Volume, roi: Volume, encoder: Encoder) -> Iterator[View]:
    """`roi` is on the image's grid. Neither the order of the axes nor anything beyond the squares matters."""
    spacing = np.array(image.grid.spacing)
    reach = (0.5 + encoder.margin) * (spacing * roi.voxels.shape)[-image.grid.dimensions :].max()
    image = image.cropped(roi.box.grown(np.ceil(reach / spacing) + 1))
    inside = in_standard_frame(Volume(roi.padded_to(image.box, bool), image.grid)).voxels
    image = in_standard_frame(image)
    is_flat = image.grid.dimensions == 2 or len(image.voxels) == 1
    for axis in [0] if is_flat else map(_AXES.__getitem__, encoder.planes):
        sizes = np.delete(image.grid.spacing, axis)
        # Upright planes have the head at the top.
        voxels, mask = (np.moveaxis(one, axis, 0)[:, :: -1 if axis else 1] for one in (image.voxels, inside))
        square = _square(mask.max(axis=0), sizes, encoder.margin)
        for index in _slices(mask, encoder.slices):
            view = _view(voxels[index], mask[index], square, encoder)
            yield view
            if encoder.flip:
                yield View(view.pixels[:, ::-1], view.coverage[:, ::-1])


def _slices(mask: Array, count: int) -> list[int]:
    """Through the middles of `count` equal parts of the ROI's volume."""
    below = np.cumsum(mask.sum(axis=(1, 2)))
    return list(np.unique(below.searchsorted(below[-1] * (np.arange(count) + 0.5) / count)))


def _square(shadow: Array, sizes: Array, margin: float) -> tuple[Array, Array]:
    """Its first pixel and its shape. It is square in millimetres, so that the lesion keeps its proportions."""
    filled = np.argwhere(shadow)
    extent = np.ptp(filled, axis=0) + 1
    border = np.round(((extent * sizes).max() * (1 + 2 * margin) / sizes - extent) / 2).astype(int)
    return filled.min(axis=0) - border, extent + 2 * border


def _view(pixels: Array, mask: Array, square: tuple[Array, Array], encoder: Encoder) -> View:
    first, shape = square
    low, high = np.maximum(first, 0), np.minimum(first + shape, pixels.shape)
    padding = list(zip(low - first, first + shape - high, strict=True))
    part, mask = (one[low[0] : high[0], low[1] : high[1]].astype(np.float32) for one in (pixels, mask))
    black, white = encoder.window or np.percentile(part[np.isfinite(part)], _WINDOW_PERCENTILES)
    part = np.nan_to_num((part - black) / (white - black or 1)).clip(0, 1)

    def resized(values: Array, kind: Image.Resampling) -> Array:
        whole = Image.fromarray(np.pad(values, padding).astype(np.float32))
        return np.asarray(whole.resize((encoder.size, encoder.size), kind)).clip(0, 1)

    return View(resized(part, Image.Resampling.BICUBIC), resized(mask, Image.Resampling.BILINEAR))
