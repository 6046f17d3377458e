"""The voxels of a DICOM series."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydicom.pixels.processing import apply_modality_lut

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.files import reading
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.dicom.pixels import stored_pixels
from RadiomicsAssistLib.images.dicom.series import Series
from RadiomicsAssistLib.images.dicom.stacking import stack
from RadiomicsAssistLib.images.dicom.suv import suv_factors
from RadiomicsAssistLib.images.limits import READING_REMEDY, check_voxels
from RadiomicsAssistLib.images.pictures import pixel_grid
from RadiomicsAssistLib.images.scan import HU, STORED, SUV, Facts, Scan
from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.memory import require_memory

_CENTIMETRES = 3  # DICOM's code for the unit of an ultrasound region.


def describe_series(series: Series) -> tuple[list[Frame], Grid, Facts]:
    """Its frames in order, with the grid and the facts of their stored values. Reads no pixels."""
    files = dict.fromkeys(str(Path(str(frame.file.filename)).absolute()) for frame in series.frames)
    first, facts = series.frames[0], replace(series.facts, files=list(files), part=series.identity)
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


def _rescaled(frames: list[Frame], grid: Grid) -> Array:
    """Whole numbers stay whole, as in ITK, for the voxel type decides how resampling rounds."""
    lines = np.array([(frame.number("RescaleSlope", 1), frame.number("RescaleIntercept", 0)) for frame in frames])
    is_whole = not (lines % 1).any()
    require_memory(check_voxels(grid.shape, "The series") * (4 if is_whole else 12), "The series", READING_REMEDY)
    voxels: Array | None = None
    for place, (frame, (slope, intercept)) in enumerate(zip(frames, lines.tolist(), strict=True)):
        pixels = stored_pixels(frame)
        # The standard's other way to real values, in place of a slope and an intercept.
        if "ModalityLUTSequence" in frame.file:
            pixels = apply_modality_lut(pixels, frame.file)
        elif not is_whole or pixels.dtype.kind == "f":
            pixels = pixels.astype(np.float64) * slope + intercept
        elif (slope, intercept) != (1, 0):
            largest = abs(slope) * max(-int(pixels.min()), int(pixels.max())) + abs(intercept)
            pixels = pixels.astype(np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.float64)
            pixels = (pixels if slope == 1 else pixels * int(slope)) + int(intercept)
        voxel_type = np.promote_types(pixels.dtype, (pixels if voxels is None else voxels).dtype)
        voxels = np.empty(grid.shape, voxel_type) if voxels is None else voxels.astype(voxel_type, copy=False)
        voxels[place] = pixels
    return np.asarray(voxels)
