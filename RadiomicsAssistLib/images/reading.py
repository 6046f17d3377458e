"""Reading image files."""

import os
import zlib
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import from_itk
from RadiomicsAssistLib.images.volume import Volume

ImageSource = str | os.PathLike[str] | sitk.Image


def read_image(source: ImageSource) -> Volume:
    image = read_itk(source, "image")
    if image.GetNumberOfComponentsPerPixel() > 1 or "complex" in image.GetPixelIDTypeAsString():
        raise Refusal("The image has several values per voxel (colour, complex or 4D). Give one scalar volume.")
    return from_itk(image)


def read_itk(source: ImageSource, role: str) -> sitk.Image:
    """A 3D SimpleITK image. `role` is what messages call it."""
    image = source if isinstance(source, sitk.Image) else _read_file(Path(source), role)
    if image.GetDimension() != 3:
        raise Refusal(f"The {role} has {image.GetDimension()} dimensions. Give a 3D volume.")
    return image


def _read_file(path: Path, role: str) -> sitk.Image:
    if not path.is_file():
        raise Refusal(f"The {role} {path} is not a file. Give the path of a NIfTI, NRRD or MHA file.")
    try:
        if sitk.ImageFileReader.GetImageIOFromFileName(str(path)) == "NiftiImageIO":
            return _read_nifti(path)
        return sitk.ReadImage(str(path))
    except (RuntimeError, OSError, EOFError, ValueError, zlib.error):
        raise Refusal(
            f"The {role} {path} cannot be read: it is damaged, incomplete or in an unknown format. "
            "Export it again as NIfTI, NRRD or MHA."
        ) from None


def _read_nifti(path: Path) -> sitk.Image:
    """ITK's geometry with NiBabel's voxels: ITK reads NaN, and the missing end of a cut-off file, as zeros."""
    import nibabel

    header = sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    if header.GetDimension() != 3 or header.GetNumberOfComponents() > 1:
        return sitk.ReadImage(str(path))
    voxel_type = sitk.GetArrayFromImage(sitk.Image(1, 1, 1, header.GetPixelID())).dtype
    try:
        stored = nibabel.load(path, mmap=False).dataobj  # type: ignore[attr-defined]
    except (nibabel.filebasedimages.ImageFileError, nibabel.spatialimages.HeaderDataError) as error:
        raise ValueError(error) from error
    voxels = np.asarray(stored).reshape(header.GetSize(), order="F").T.astype(voxel_type, copy=False)
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing(header.GetSpacing())
    image.SetOrigin(header.GetOrigin())
    image.SetDirection(header.GetDirection())
    return image
