"""The main job, on a phantom."""

from pathlib import Path

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.intake import IMAGE
from RadiomicsAssistLib.files import write_together
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports.case.analysis import analyse
from RadiomicsAssistLib.reports.case.export import page_file

CAPTION = "Synthetic phantom, not a patient."


def run_demo(folder: Path) -> tuple[Prediction, Path]:
    """Writes the phantom, to try in Slicer, and a picture of the result, whose path is returned."""
    image, labels = chest_phantom()
    for name, volume in (("phantom.nrrd", image), ("phantom-label.nrrd", labels)):
        write_volume(volume, folder / name)
    roi = labels.where(LARGE_NODULE)
    analysis = analyse(load_model("lung-nodule-ct"), Case({IMAGE: Scan(image)}, {IMAGE: roi}))
    (picture,) = write_together(page_file(analysis, folder / "phantom-result.png", CAPTION))
    return analysis.prediction, picture
