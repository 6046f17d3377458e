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

_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}


def read_image(source: ImageSource) -> Volume:
    image = read_itk(source, "image")
    if image.GetNumberOfComponentsPerPixel() > 1 or "complex" in image.GetPixelIDTypeAsString():
        raise Refusal("The image has several values per voxel (colour, complex or 4D). Give one scalar volume.")
    return from_itk(image)


def read_itk(source: ImageSource, role: str) -> sitk.Image:
    """A 2D or 3D SimpleITK image. `role` is what messages call it."""
    image = source if isinstance(source, sitk.Image) else _read_file(Path(source), role)
    if image.GetDimension() > 3:
        raise Refusal(f"The {role} has {image.GetDimension()} dimensions. Give a 2D or 3D one.")
    return image


def _read_file(path: Path, role: str) -> sitk.Image:
    if not path.is_file():
        raise Refusal(f"The {role} {path} is not a file. Give the path of a NIfTI, NRRD, MHA or picture file.")
    try:
        if path.suffix.lower() in _PICTURE_SUFFIXES:
            return _read_picture(path, role)
        if sitk.ImageFileReader.GetImageIOFromFileName(str(path)) == "NiftiImageIO":
            return _read_nifti(path)
        return sitk.ReadImage(str(path))
    except Refusal:
        raise
    except (RuntimeError, OSError, EOFError, ValueError, zlib.error):
        raise Refusal(
            f"The {role} {path} cannot be read: it is damaged, incomplete or in an unknown format. "
            "Export it again as NIfTI, NRRD or MHA."
        ) from None


def _read_picture(path: Path, role: str) -> sitk.Image:
    """Pixels of size 1: ITK would take the DPI, which says how to print a picture, for its spacing."""
    from PIL import Image

    with Image.open(path) as picture:
        if getattr(picture, "n_frames", 1) > 1 and picture.format != "MPO":
            raise Refusal(f"The {role} {path} has several pages and no slice spacing. Export it as NIfTI or NRRD.")
        # A mask's palette indices are its labels.
        is_grey = (
            picture.mode in ("L", "I", "F") or picture.mode.startswith("I;") or (picture.mode, role) == ("P", "mask")
        )
        pixels = np.asarray(picture if is_grey else picture.convert("L"))
    return sitk.GetImageFromArray(pixels.astype(pixels.dtype.newbyteorder("=")))


def _read_nifti(path: Path) -> sitk.Image:
    """ITK's geometry with NiBabel's voxels: ITK reads NaN, and the missing end of a cut-off file, as zeros."""
    import nibabel

    header = sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    if header.GetDimension() > 3 or header.GetNumberOfComponents() > 1:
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
