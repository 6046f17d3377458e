"""Labelling a whole scan as the SlicerMONAIAuto3DSeg extension does."""

from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path

import numpy as np
from scipy import ndimage

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.memory import require_memory
from RadiomicsAssistLib.segmentation.config import Config
from RadiomicsAssistLib.segmentation.devices import Network
from RadiomicsAssistLib.segmentation.foreground import Foreground
from RadiomicsAssistLib.segmentation.lattice import Lattice
from RadiomicsAssistLib.segmentation.normalization import normalized
from RadiomicsAssistLib.segmentation.sampling import covered, sampled
from RadiomicsAssistLib.segmentation.windows import label_by_windows

# Innermost last: whole tumour, tumour core, enhancing tumour.
_BRATS_LABELS = (2, 1, 3)
_HEAD_PIECES = 2


def label_scan(
    images: Sequence[Volume], config: Config, network: Network, folder: Path, report: Callable[[str], None]
) -> Volume:
    # No config says what kind of model it is; the extension, too, goes by the path.
    is_brats = "brats" in str(folder).casefold() and bool(config.sigmoid) and config.network.out_channels == 3
    lattice, channels = _prepared(images, config, is_brats)
    decide = _nested_regions if is_brats else _first_region if config.sigmoid else _likeliest_class
    labels, start = lattice.restore(label_by_windows(channels, config.roi_size, network, decide, report))
    result = Volume(labels, images[0].grid, tuple(np.add(images[0].start, start).tolist()))
    if any("whole-head" in part for part in folder.parts[-3:]):
        _keep_largest_pieces(result)
    return result


def _prepared(images: Sequence[Volume], config: Config, is_brats: bool) -> tuple[Lattice, Array]:
    """The extension normalises BraTS images after resampling, and all others before."""
    grid = images[0].grid.cropped(images[0].box)
    channels = [images[0].voxels, *(_brought_onto(grid, image) for image in images[1:])]
    positive = np.any([channel > 0 for channel in channels], axis=0) if is_brats else channels[0] > 0
    if not is_brats:
        channels = [
            normalized(voxels, mode, config.bounds) for voxels, mode in zip(channels, config.modes, strict=True)
        ]
        positive = channels[0] > 0 if len(channels) > 1 else positive
    foreground = Foreground.of(positive, grid) if config.crop_foreground else Foreground(grid.box, grid.box)
    lattice = Lattice(grid, foreground, config, crops_as_stored=bool(config.crop_foreground) and not is_brats)
    require_memory(_bytes_needed(lattice.shape, config), "This segmenter")
    channels = [lattice.sample(voxels) for voxels in channels]
    if is_brats:
        channels = [normalized(voxels, config.normalize_mode, config.bounds) for voxels in channels]
    return lattice, np.stack(channels)


def _bytes_needed(shape: tuple[int, ...], config: Config) -> float:
    """A lower bound: the image, the open planes of sums, and one window's features and logits."""
    network, padded = config.network, np.maximum(shape, config.roi_size)
    voxels = prod(padded.tolist())
    sums = network.out_channels * voxels * float(np.min(config.roi_size / padded))
    window = prod(config.roi_size) * (2 * (network.init_filters or 8) + network.out_channels)
    return 4 * (2 * network.in_channels * voxels + sums + window)


def _brought_onto(grid: Grid, image: Volume) -> Array:
    if image.grid.cropped(image.box) == grid:
        return image.voxels
    if not (inside := covered(image, grid)).any():
        raise Refusal("One of the images does not overlap the first. Give images of one examination, registered.")
    return np.asarray(sampled(image, grid) * inside)


def _likeliest_class(logits: Array) -> Array:
    return np.asarray(logits.argmax(axis=-1))


def _first_region(logits: Array) -> Array:
    return logits[..., 0] >= 0


def _nested_regions(logits: Array) -> Array:
    return np.select([logits[..., region] >= 0 for region in (2, 1, 0)], _BRATS_LABELS[::-1])


def _keep_largest_pieces(labels: Volume) -> None:
    for label, place in enumerate(ndimage.find_objects(labels.voxels), 1):
        if place:
            pieces, _ = ndimage.label(labels.voxels[place] == label, np.ones((3, 3, 3)))
            small = np.argsort(np.bincount(pieces.ravel())[1:])[:-_HEAD_PIECES] + 1
            labels.voxels[place][np.isin(pieces, small)] = 0
