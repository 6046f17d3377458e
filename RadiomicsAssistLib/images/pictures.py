"""Pictures, whose pixels have no size and no place. Needs only numpy and Pillow, so Slicer's side uses it too."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Array, Grid, Volume

_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def read_pixels(path: Path, role: str) -> Array:
    """The DPI says how to print a picture. It is not read, for ITK would take it for the spacing."""
    from PIL import Image

    try:
        # It warns from half its limit on.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(path)
    except Image.DecompressionBombError:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise Refusal(f"The {role} {path} is above the limit of {limit:,} pixels. Crop or downsample it.") from None
    with opened as picture:
        if getattr(picture, "n_frames", 1) > 1 and picture.format != "MPO":
            raise Refusal(f"The {role} {path} has several pages and no slice spacing. Export it as NIfTI or NRRD.")
        if role == "mask" and picture.mode in ("RGB", "RGBA"):
            return _labels_of_colors(np.asarray(picture.convert("RGBA")))
        # A mask's palette indices are its labels.
        is_grey = (
            picture.mode in ("L", "I", "F") or picture.mode.startswith("I;") or (picture.mode, role) == ("P", "mask")
        )
        pixels = np.asarray(picture if is_grey else picture.convert("L"))
    return pixels.astype(pixels.dtype.newbyteorder("="))


def _labels_of_colors(colors: Array) -> Array:
    """Luminance, but no colour so dark that it becomes background, and nothing where the mask is transparent."""
    return np.asarray(np.maximum(luminance(colors), colors[..., :3].any(axis=-1)) * (colors[..., 3] > 0))


def luminance(colors: Array) -> Array:
    """One grey value for each pixel of rows x columns x channels. An alpha channel is dropped."""
    from PIL import Image

    if colors.shape[-1] < 3:
        return colors[..., 0]
    if colors.dtype.kind != "u":
        raise Refusal("The image has several values per voxel that are not colours. Give one scalar volume.")
    return np.asarray(Image.fromarray(eight_bit(colors)).convert("L"))


def eight_bit(colors: Array) -> Array:
    return np.asarray(colors[..., :3] >> 8 * (colors.itemsize - 1)).astype(np.uint8)


def pixel_grid(shape: tuple[int, ...]) -> Grid:
    return Grid((1, *shape[-2:]), (1.0, 1.0, 1.0), dimensions=2)


def in_pixels(scan: Scan) -> Scan:
    """A single slice as a picture, whatever spacing its file gives it."""
    volume = scan.volume
    if volume.grid.shape[0] > 1:
        raise Refusal(f"The image has {volume.grid.shape[0]} slices, but the model is for 2D pictures. Give one.")
    picture = Volume(volume.voxels, pixel_grid(volume.grid.shape), volume.start)
    return replace(scan, volume=picture, facts=replace(scan.facts, is_picture=True, in_pixels=True))


def paired_by_pixel(roi: Volume, grid: Grid) -> Volume:
    if roi.grid.shape != grid.shape:
        mask, image = (
            " x ".join(map(str, shape[::-1][: 2 + (shape[0] > 1)])) for shape in (roi.grid.shape, grid.shape)
        )
        raise Refusal(
            f"The mask is {mask} pixels and the image is {image}. A picture has no coordinates, so give a mask of the "
            "image's own size."
        )
    return Volume(roi.voxels, grid, roi.start)
