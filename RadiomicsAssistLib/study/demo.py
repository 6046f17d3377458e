"""A small study of synthetic phantoms, for a newcomer to read."""

from pathlib import Path

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import writing_into
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.issuing import issue_due
from RadiomicsAssistLib.study.settings import read_settings
from RadiomicsAssistLib.study.setup import set_up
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
_SETTINGS = """title: Demonstration
instructions: Judge the outlined nodule. Here the malignant ones are those with spicules.
simulated: The images are synthetic phantoms with a made-up truth.
cases: cases.csv
truth: truth
model: lung-nodule-ct
readers: [You]
design: sequential
practice: [phantom-1]
window: lung
unaided: {clinical: [Age]}
lesion_mark: true
"""


def make_demo(folder: Path) -> tuple[Path, Path]:
    """Returns the study's folder and its one package."""
    if folder.is_dir() and any(folder.iterdir()):
        raise Refusal(f"{folder} is not empty. Choose a new folder for the demonstration.")
    rows: list[Row] = []
    with writing_into(folder):
        for number, (radius, spicules, age, truth) in enumerate(_NODULES, 1):
            image, labels = chest_phantom(seed=number, slices=28, radius=radius, spicules=spicules)
            files = {kind: f"phantoms/{number}-{kind}.nrrd" for kind in ("image", "mask")}
            write_volume(image, folder / files["image"])
            write_volume(Volume((labels.voxels == LARGE_NODULE).astype(np.uint8), labels.grid), folder / files["mask"])
            rows.append({"case_id": f"phantom-{number}", **files, "Age": age, "truth": truth})
        write_csv(folder / "cases.csv", rows)
        (folder / "study.yaml").write_text(_SETTINGS, encoding="utf-8")
    set_up(read_settings(folder / "study.yaml"), folder, folder / "study")
    [package] = issue_due(Study(folder / "study"))
    return folder / "study", package
