"""Reading an image from a file, a DICOM folder or SimpleITK."""

import os
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import DTypeLike

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom import is_dicom_file
from RadiomicsAssistLib.images.itk import from_itk, grid_of, placed
from RadiomicsAssistLib.images.limits import READING_REMEDY, check_voxels
from RadiomicsAssistLib.images.pictures import is_picture_file, luminance, read_pixels
from RadiomicsAssistLib.images.scan import PICTURE, STORED, Facts, Scan
from RadiomicsAssistLib.images.units import declared, known_unit
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.memory import require_memory

ImageSource = str | os.PathLike[str] | sitk.Image


def read_image(source: ImageSource) -> Volume:
    return read_scan(source).volume


def read_scan(
    source: ImageSource, series: str | None = None, unit: str | None = None, modality: str | None = None
) -> Scan:
    """`series`, or else `modality`, chooses within a DICOM folder. `unit` is what the user says the values are in."""
    unit = known_unit(unit)
    if isinstance(source, sitk.Image):
        scan = Scan(_scalar_volume(source))
    elif is_dicom(path := Path(source), "image"):
        from RadiomicsAssistLib.images.dicom.image import read_series
        from RadiomicsAssistLib.images.dicom.series import choose_series, find_series

        scan = read_series(choose_series(find_series([path]), series, modality), as_stored=unit == STORED)
    else:
        facts = replace(PICTURE if is_picture_file(path) else Facts(), files=[str(path.absolute())])
        scan = Scan(_scalar_volume(read_itk(path, "image")), facts)
    return replace(scan, facts=declared(scan.facts, unit)) if unit else scan


def is_dicom(path: Path, role: str) -> bool:
    """`role` is what messages call the file."""
    try:
        return path.is_dir() or is_dicom_file(path)
    except (FileNotFoundError, NotADirectoryError):
        raise Refusal(f"The {role} {path} is not a file or folder on this computer. Check the path.") from None
    except OSError as error:
        raise Refusal(f"The {role} {path} cannot be read: {error.strerror}. Check the path and its rights.") from None


def read_itk(path: Path, role: str) -> sitk.Image:
    try:
        if is_picture_file(path):
            return sitk.GetImageFromArray(read_pixels(path, role))
        header = sitk.ImageFileReader()
        header.SetFileName(str(path))
        header.ReadImageInformation()
        channels = header.GetNumberOfComponents()
        values = check_voxels([*header.GetSize(), *[channels] * (channels > 1)], f"The {role} {path}")
        voxel_type = sitk.GetArrayFromImage(sitk.Image(1, 1, 1, header.GetPixelID())).dtype
        # Readers hold the file's voxels and their own copy at once.
        require_memory(2 * values * voxel_type.itemsize, f"Reading the {role} {path}", READING_REMEDY)
        if channels == 1 and sitk.ImageFileReader.GetImageIOFromFileName(str(path)) == "NiftiImageIO":
            return _read_nifti(path, header, voxel_type, role)
        return header.Execute()  # type: ignore[no-any-return]
    except Refusal:
        raise
    except (RuntimeError, OSError, EOFError, ValueError, zlib.error):
        raise Refusal(
            f"The {role} {path} cannot be read: it is damaged, incomplete or in an unknown format. "
            "Export it again as NIfTI, NRRD or MHA."
        ) from None


def _scalar_volume(image: sitk.Image) -> Volume:
    channels, grid = image.GetNumberOfComponentsPerPixel(), grid_of(image)
    if channels == 1 and "complex" not in image.GetPixelIDTypeAsString():
        return from_itk(image)
    colors = sitk.GetArrayViewFromImage(image)
    # This is how Slicer saves a colour picture.
    if grid.shape[0] == 1 and channels in (3, 4) and colors.dtype == np.uint8:
        return Volume(luminance(colors.reshape(*grid.shape[1:], channels))[None], grid)
    raise Refusal("The image has several values per voxel (colour, complex or 4D). Give one scalar volume.")


def _read_nifti(path: Path, header: sitk.ImageFileReader, voxel_type: DTypeLike, role: str) -> sitk.Image:
    """ITK's geometry with NiBabel's voxels: ITK reads NaN, and the missing end of a cut-off file, as zeros."""
    import nibabel

    grid = grid_of(header, role)
    try:
        stored = nibabel.load(path, mmap=False).dataobj  # type: ignore[attr-defined]
    except (nibabel.filebasedimages.ImageFileError, nibabel.spatialimages.HeaderDataError) as error:
        raise ValueError(error) from error
    voxels = np.asarray(stored).reshape(header.GetSize(), order="F").T.astype(voxel_type, copy=False)
    return placed(sitk.GetImageFromArray(voxels, isVector=False), grid)
