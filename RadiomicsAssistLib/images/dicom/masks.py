"""Finding the segmentation or structure set in a DICOM file or folder."""

from pathlib import Path

import pydicom

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.dicom.files import read_files, reading
from RadiomicsAssistLib.images.dicom.segmentation import Segmentation
from RadiomicsAssistLib.images.dicom.structures import StructureSet
from RadiomicsAssistLib.images.masks import Mask


def is_mask(file: pydicom.FileDataset) -> bool:
    return file.get("Modality") in ("SEG", "RTSTRUCT")


def as_mask(file: pydicom.FileDataset) -> Mask:
    with reading(file.filename):
        return Segmentation(file) if file.Modality == "SEG" else StructureSet(file)


def read_dicom_mask(path: Path) -> Mask:
    masks = list(filter(is_mask, read_files([path])))
    if not masks:
        raise Refusal(f"{path} holds no DICOM SEG or RTSTRUCT. Give one of those, or a label map, as the mask.")
    if len(masks) > 1:
        names = listed(Path(str(file.filename)).relative_to(path) for file in masks)
        raise Refusal(f"{path} holds several masks: {names}. Give the path of one.")
    return as_mask(masks[0])
