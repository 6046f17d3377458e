"""The voxels of a DICOM series."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.files import reading
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.dicom.series import Series
from RadiomicsAssistLib.images.dicom.stacking import stack
from RadiomicsAssistLib.images.dicom.suv import suv_factors
from RadiomicsAssistLib.images.pictures import luminance, pixel_grid
from RadiomicsAssistLib.images.scan import HU, STORED, SUV, Facts, Scan
from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.memory import require_memory

_CENTIMETRES = 3  # DICOM's code for the unit of an ultrasound region.


def describe_series(series: Series) -> tuple[list[Frame], Grid, Facts]:
    """Its frames in order, with the grid and the facts of their stored values. Reads no pixels."""
    first, facts = series.frames[0], series.facts
    with reading(first.file.filename):
        if facts.modality == "CT" and first.get("RescaleType") in (None, HU):
            facts = replace(facts, unit=HU)
        if first.layout:
            return *stack(series.frames), facts
        if len(series.frames) > 1:
            raise Refusal(
                f"The image has {len(series.frames)} frames with no position in space, so it is a clip over time and "
                "not a volume. Export one frame of it."
            )
        grid, spacing = pixel_grid((first.file.Rows, first.file.Columns)), _picture_spacing(first)
        facts = replace(facts, frame="", is_picture=True, in_pixels=not spacing)
        return series.frames, replace(grid, spacing=(1.0, *spacing)) if spacing else grid, facts


def read_series(series: Series, *, as_stored: bool = False) -> Scan:
    """PET becomes body-weight SUV, unless it is wanted `as_stored`."""
    frames, grid, facts = describe_series(series)
    with reading(frames[0].file.filename):
        # Before the pixels, so that a missing weight is refused at once.
        factors = suv_factors(frames) if facts.modality == "PT" and not as_stored else None
        voxels = _rescaled(frames, grid)
    if factors is not None:
        voxels, facts = (voxels * factors[:, None, None]).astype(np.float32), replace(facts, unit=SUV)
    elif facts.modality == "PT":
        facts = replace(facts, unit=STORED)
    return Scan(Volume(voxels, grid), facts)


def _picture_spacing(frame: Frame) -> tuple[float, ...]:
    if (spacing := frame.numbers("PixelSpacing")) is not None and (spacing > 0).all():
        return tuple(spacing.tolist())
    scales = {
        (10 * abs(region.PhysicalDeltaY), 10 * abs(region.PhysicalDeltaX))
        for region in frame.get("SequenceOfUltrasoundRegions") or []
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
    }
    # Views side by side can differ in scale, and then the picture as a whole has none.
    return scales.pop() if len(scales) == 1 and all(min(scales)) else ()


def stored_slices(frames: list[Frame]) -> Iterator[Array]:
    for frame in frames:
        file = frame.file
        with reading(file.filename):
            pixels = _bits(frame) if file.BitsAllocated == 1 else pixel_array(file, index=frame.index)
            if file.PhotometricInterpretation == "PALETTE COLOR":
                pixels = apply_color_lut(pixels, file)
            elif file.PhotometricInterpretation == "MONOCHROME1":
                # Its lowest value is white. Slicer and ITK turn it round too.
                pixels = ~pixels if pixels.dtype.kind == "i" else 2**file.BitsStored - 1 - pixels
        yield luminance(pixels) if pixels.ndim == 3 else pixels


def _bits(frame: Frame) -> Array:
    """pydicom 3.0 fails on a frame that begins within a byte."""
    file = frame.file
    if file.file_meta.TransferSyntaxUID.is_compressed:
        return pixel_array(file, index=frame.index)
    first, skipped = divmod(frame.index * (size := file.Rows * file.Columns), 8)
    packed = np.frombuffer(file.PixelData, np.uint8)[first : first + size // 8 + 2]
    return np.unpackbits(packed, bitorder="little")[skipped:][:size].reshape(file.Rows, file.Columns)


def _rescaled(frames: list[Frame], grid: Grid) -> Array:
    """Whole numbers stay whole, as in ITK, for the voxel type decides how resampling rounds."""
    slopes = np.array([frame.number("RescaleSlope", 1) for frame in frames])[:, None, None]
    intercepts = np.array([frame.number("RescaleIntercept", 0) for frame in frames])[:, None, None]
    is_whole = not (slopes % 1).any() and not (intercepts % 1).any()
    require_memory(np.prod(grid.shape, dtype=float) * (6 if is_whole else 14), "The series")
    slices = stored_slices(frames)
    first = next(slices)
    stored = np.empty(grid.shape, first.dtype.newbyteorder("="))
    stored[0] = first
    for place, pixels in enumerate(slices, 1):
        if pixels.dtype != first.dtype:
            stored = stored.astype(np.promote_types(stored.dtype, pixels.dtype), copy=False)
        stored[place] = pixels
    if (slopes == 1).all() and not intercepts.any():
        return stored
    voxel_type: type = np.float64
    if is_whole and stored.dtype.kind != "f":
        largest = np.abs(np.array([stored.min(), stored.max()]) * slopes).max() + np.abs(intercepts).max()
        voxel_type = np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.float64
    voxels: Array = stored.astype(voxel_type, copy=False)
    voxels *= slopes.astype(voxel_type)
    voxels += intercepts.astype(voxel_type)
    return voxels
