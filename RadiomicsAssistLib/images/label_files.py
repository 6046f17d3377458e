"""Writing a label map that covers its image's whole grid."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.volume import Volume

# Formats of one file each, which can be replaced in one step.
_SUFFIXES = (".nrrd", ".nii", ".nii.gz", ".mha")


def check_label_path(path: Path) -> None:
    if not path.name.endswith(_SUFFIXES):
        raise Refusal(f"Cannot write labels as {path.name}. End the name in one of {', '.join(_SUFFIXES)}.")


def write_labels(labels: Volume, names: dict[int, str], path: Path) -> None:
    """NRRD keeps the names, as Slicer's segmentation files do."""
    image = to_itk(Volume(labels.padded_to(labels.grid.box, np.uint8), labels.grid))
    for place, (label, name) in enumerate(names.items()):
        fields = {"ID": f"Segment_{label}", "Name": " ".join(name.split()), "LabelValue": str(label), "Layer": "0"}
        for key, value in fields.items():
            image.SetMetaData(f"Segment{place}_{key}", value)
    with replacing(path) as scratch:
        sitk.WriteImage(image, str(scratch), useCompression=True, compressionLevel=1)
