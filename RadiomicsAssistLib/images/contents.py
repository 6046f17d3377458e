"""What there is to choose from in a DICOM folder or a mask."""

from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.files import read_files
from RadiomicsAssistLib.images.dicom.masks import as_mask, is_mask
from RadiomicsAssistLib.images.dicom.series import series_among
from RadiomicsAssistLib.images.reading import is_dicom
from RadiomicsAssistLib.images.roi import read_mask


def contents_of(path: Path) -> dict[str, list[dict[str, Any]]]:
    series = []
    if is_dicom(path, "file"):
        files = read_files([path])
        series, masks = series_among(files), {str(file.filename): as_mask(file) for file in files if is_mask(file)}
    else:
        masks = {str(path): read_mask(path)}
    if not series and not masks:
        raise Refusal(f"{path} holds no DICOM image or outline. Give a DICOM folder or a mask.")
    return {
        "series": [
            {"series": one.key, "modality": one.facts.modality, "description": one.description, "summary": str(one)}
            for one in series
        ],
        "masks": [
            {"path": name, "rois": [{"name": s.name, "number": s.label, "summary": str(s)} for s in mask.segments]}
            for name, mask in masks.items()
        ],
    }
