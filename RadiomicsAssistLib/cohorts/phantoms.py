"""A small case list of synthetic phantoms."""

from pathlib import Path

import numpy as np

from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.tables.writing import Row, write_csv

# Each nodule's radius and the length of its spicules in mm, with a made-up age and truth.
_NODULES = [
    (8.5, 5.5, 71, "malignant"),
    (3.0, 0.0, 48, "benign"),
    (4.5, 0.0, 66, "benign"),
    (6.5, 4.0, 58, "malignant"),
    (7.5, 0.0, 39, "benign"),
    (3.5, 3.0, 69, "malignant"),
    (2.5, 0.0, 74, "benign"),
    (10.0, 3.0, 63, "malignant"),
    (3.8, 0.8, 55, "benign"),
]


def write_phantom_cases(folder: Path) -> Path:
    rows: list[Row] = []
    for number, (radius, spicules, age, truth) in enumerate(_NODULES, 1):
        image, labels = chest_phantom(seed=number, slices=28, radius=radius, spicules=spicules)
        files = {kind: f"phantoms/{number}-{kind}.nrrd" for kind in ("image", "mask")}
        write_volume(image, folder / files["image"])
        write_volume(Volume((labels.voxels == LARGE_NODULE).astype(np.uint8), labels.grid), folder / files["mask"])
        rows.append({"case_id": f"phantom-{number}", **files, "Age": age, "truth": truth})
    write_csv(folder / "cases.csv", rows)
    return folder / "cases.csv"
