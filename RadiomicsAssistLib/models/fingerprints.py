"""One-way fingerprints, by which a model knows its training images again.

A fingerprint is the hash of a square of 7 x 7 voxels in one plane. Which squares are taken depends on their values
alone, and each is put in an order that turning and flipping do not change. So the same squares are found in another
file format, in a larger image and under another outline. Resampling, filtering or lossy compression leaves none.
"""

import base64
import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.images.volume import Array, Box, Volume
from RadiomicsAssistLib.models.model import Model

_RADIUS = 3
_SIDE = 2 * _RADIUS + 1
_RINGS = (np.mgrid[-_RADIUS : _RADIUS + 1, -_RADIUS : _RADIUS + 1] ** 2).sum(axis=0).ravel()
# A plainer square could be guessed from its hash, or recur in another patient.
_LEAST_DISTINCT_VALUES = 16
_HASH_BYTES = 6
# Of each box, a few squares from the middle are kept, and many from all over are looked up.
_KEPT, _KEPT_FROM, _LOOKED_UP = 6, 256, 4096
_MOST_VOXELS_KEPT_FROM, _MOST_VOXELS_LOOKED_UP = 2**16, 2**20
# One square could be a letter that the scanner burns into every image.
_LEAST_MATCHES = 2
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


def was_trained_on(model: Model, case: Case) -> bool | None:
    """None if it cannot tell: the model has no fingerprints, or the case has no image with enough detail."""
    stored = base64.b64decode(model.manifest.fingerprints)
    if not stored:
        return None
    found: set[bytes] = set()
    for name, scan in case.scans.items():
        for box in _boxes(scan.volume, case.rois.get(name) or next(iter(case.rois.values()), None)):
            found.update(_hashes(scan.volume, _middle(box.grown(_RADIUS), 1, _MOST_VOXELS_LOOKED_UP), _LOOKED_UP))
    matches = sum(stored[first : first + _HASH_BYTES] in found for first in range(0, len(stored), _HASH_BYTES))
    return matches >= _LEAST_MATCHES if found else None


def fingerprints_of(image: Volume, roi: Volume | None) -> list[str]:
    middles = (_middle(box, 0.5, _MOST_VOXELS_KEPT_FROM) for box in _boxes(image, roi))
    return [digest.hex() for box in middles for digest in _hashes(image, box, _KEPT_FROM)[:_KEPT]]


def packed(fingerprints: Iterable[str]) -> str:
    """Sorted, so that nothing tells which belong to one case, or to which outcome."""
    return base64.b64encode(bytes.fromhex("".join(sorted(set(fingerprints))))).decode()


def _boxes(image: Volume, roi: Volume | None) -> list[Box]:
    """The image is known by its own middle whatever is outlined, and the lesion by the ROI's whatever surrounds it."""
    boxes = [image.grid.box, *([roi.grid.box_on(image.grid, roi.box)] if roi else [])]
    return [box.within(image.box) for box in boxes]


def _middle(box: Box, fraction: float, most_voxels: int) -> Box:
    shape = np.array(box.shape)
    sides = np.minimum(shape, np.maximum(shape * fraction, _SIDE))
    while sides.prod() > most_voxels:
        sides = np.minimum(sides, 0.9 * sides.max())
    return box.grown(-((shape - sides) // 2).astype(int))


def _hashes(image: Volume, box: Box, count: int) -> list[bytes]:
    """Of the `count` squares centred in `box` that come first in a fixed shuffle, those with enough detail."""
    # Adding zero makes one value of 0 and -0.
    voxels = np.nan_to_num(image.cropped(box.grown(_RADIUS)).voxels.astype(np.float32)) + np.float32(0)
    planes = [axes for axes in ((1, 2), (0, 2), (0, 1)) if min(voxels.shape[axis] for axis in axes) >= _SIDE]
    if not planes or not voxels.size:
        return []
    keys, squares = map(np.concatenate, zip(*(_first_squares(voxels, axes, count) for axes in planes), strict=True))
    squares = squares[np.unique(keys, return_index=True)[1][:count]]
    squares = squares[(np.diff(np.sort(squares), axis=1) > 0).sum(axis=1) + 1 >= _LEAST_DISTINCT_VALUES]
    by_ring = np.hstack([np.sort(squares[:, ring == _RINGS]) for ring in np.unique(_RINGS)]).astype("<f4")
    return [hashlib.sha256(square.tobytes()).digest()[:_HASH_BYTES] for square in by_ring]


def _first_squares(voxels: Array, axes: tuple[int, int], count: int) -> tuple[Array, Array]:
    """Their places in the shuffle, and their values."""
    sums = voxels.view(np.uint32).astype(np.uint64)
    for axis in axes:
        sums = sliding_window_view(sums, _SIDE, axis).sum(axis=-1)
    keys, places = (part[:count] for part in np.unique(sums * _SCRAMBLER, return_index=True))
    squares = sliding_window_view(voxels, (_SIDE, _SIDE), axes)[np.unravel_index(places, sums.shape)]
    return keys, squares.reshape(len(keys), -1)
