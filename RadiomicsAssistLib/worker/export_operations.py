"""What Slicer can export of a case. `case` is what the operation `predict` gets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.files import write_together
from RadiomicsAssistLib.images.surroundings import with_surroundings
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.reports.case import export
from RadiomicsAssistLib.reports.case.analysis import Analysis, Outlined, analyse
from RadiomicsAssistLib.worker.scene_cases import scene_case
from RadiomicsAssistLib.worker.scene_scans import SceneImage
from RadiomicsAssistLib.worker.server import Operation, Report


def case_report(report: Report, model: str, out: str, title: str, overwrite: bool = False, **case: Any) -> list[str]:
    """`overwrite` is for a name that the user has confirmed in a dialog."""
    export.check_page_path(path := Path(out), overwrite=overwrite)
    analysis = _analysis(report, model, case)
    report("Drawing the report")
    images = {name: _with_surroundings(image, case["images"][name]) for name, image in analysis.images.items()}
    return list(map(str, write_together(export.page_file(replace(analysis, images=images), path, title))))


def export_dicom(report: Report, model: str, out: str, label: str = "", **case: Any) -> list[str]:
    """`label` is the segment's name."""
    analysis = _analysis(report, model, case)
    report("Writing DICOM")
    return list(map(str, write_together(export.dicom_files(analysis, Path(out), label))))


def _analysis(report: Report, model: str, case: dict[str, Any]) -> Analysis:
    loaded = load_model(model)
    return analyse(loaded, scene_case(loaded.intake, **case), report)


def _with_surroundings(image: Outlined, sent: SceneImage) -> Outlined:
    """The panel sends only the ROI's box."""
    return replace(image, scan=with_surroundings(image.scan, image.scan.facts.files or sent["files"]))


EXPORT_OPERATIONS: dict[str, Operation] = {operation.__name__: operation for operation in (case_report, export_dicom)}
