"""The stored values of frames."""

import numpy as np
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

from RadiomicsAssistLib.images.dicom.files import reading
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.pictures import luminance
from RadiomicsAssistLib.images.volume import Array

_PIXEL_DATA = 0x7FE0_0010


def stored_pixels(frame: Frame) -> Array:
    return luminance(pixels) if (pixels := decoded_pixels(frame)).ndim == 3 else pixels


def decoded_pixels(frame: Frame) -> Array:
    """With a third axis if they are colours."""
    file = frame.file
    with reading(file.filename):
        syntax, bits, colors = file.file_meta.TransferSyntaxUID, file.BitsAllocated, file.PhotometricInterpretation
        if bits == 1 and not syntax.is_compressed:
            return _bits(frame)
        if (bits, colors) == (16, "MONOCHROME2") and syntax in (ExplicitVRLittleEndian, ImplicitVRLittleEndian):
            return _words(frame)
        pixels = pixel_array(file, index=frame.index)
        # A label map's palette only says how to show its labels.
        if colors == "PALETTE COLOR" and file.get("Modality") != "SEG":
            pixels = apply_color_lut(pixels, file)
        elif colors == "MONOCHROME1":
            # Its lowest value is white. Slicer and ITK turn it round too.
            pixels = ~pixels if pixels.dtype.kind == "i" else 2**file.BitsStored - 1 - pixels
    return pixels


def _bits(frame: Frame) -> Array:
    """pydicom 3.0 fails on a frame that begins within a byte."""
    file = frame.file
    first, skipped = divmod(frame.index * (size := file.Rows * file.Columns), 8)
    packed = np.frombuffer(file.PixelData, np.uint8)[first : first + size // 8 + 2]
    return np.unpackbits(packed, bitorder="little")[skipped:][:size].reshape(file.Rows, file.Columns)


def _words(frame: Frame) -> Array:
    """Nearly every slice is of this kind, and reading it straight from its file takes a third of pydicom's time."""
    file, element = frame.file, frame.file.get_item(_PIXEL_DATA, keep_deferred=True)
    size, start = file.Rows * file.Columns, element.value_tell  # type: ignore[attr-defined]
    kind = "<i2" if file.PixelRepresentation else "<u2"
    pixels = np.fromfile(str(file.filename), kind, size, offset=start + 2 * size * frame.index)
    if pixels.size < size or element.length < 2 * size * (frame.index + 1):  # type: ignore[attr-defined]
        raise ValueError("its pixels are cut off")
    if unused := 16 - file.BitsStored:
        pixels <<= unused
        pixels >>= unused
    return pixels.reshape(file.Rows, file.Columns)
