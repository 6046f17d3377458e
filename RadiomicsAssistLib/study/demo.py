"""A small study of synthetic phantoms, for a newcomer to read."""

from pathlib import Path

from RadiomicsAssistLib.cohorts.phantoms import write_phantom_cases
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import writing_into
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.issuing import issue_due
from RadiomicsAssistLib.study.settings import read_settings
from RadiomicsAssistLib.study.setup import set_up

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
    write_phantom_cases(folder)
    with writing_into(folder):
        (folder / "study.yaml").write_text(_SETTINGS, encoding="utf-8")
    set_up(read_settings(folder / "study.yaml"), folder, folder / "study")
    [package] = issue_due(Study(folder / "study"))
    return folder / "study", package
