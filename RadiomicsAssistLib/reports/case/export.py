"""A case's exports: the files that they make, by path. Each is made in full before any is written."""

from io import BytesIO
from pathlib import Path

from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import check_output
from RadiomicsAssistLib.reports.case.analysis import Analysis

_PAGE_SUFFIXES = (".pdf", ".png")


def check_page_path(path: Path, *, overwrite: bool = False) -> None:
    if path.suffix.lower() not in _PAGE_SUFFIXES:
        raise Refusal(f"Cannot write a report as {path.name}. End the name in {' or '.join(_PAGE_SUFFIXES)}.")
    check_output(path, [])
    if path.exists() and not overwrite:
        raise Refusal(f"{path} exists already. Choose another name, or delete it.")


def page_file(analysis: Analysis, path: Path, title: str) -> dict[Path, bytes]:
    from RadiomicsAssistLib.reports.case.page import case_page

    return {path: case_page(analysis, title or path.stem, path.suffix[1:].lower())}


def dicom_files(analysis: Analysis, folder: Path, label: str = "") -> dict[Path, bytes]:
    """A SEG for each image with an ROI, then the SR. They are named by their new UIDs, so none replaces a file."""
    from RadiomicsAssistLib.images.dicom.files import reading
    from RadiomicsAssistLib.reports.case.dicom_report import structured_report
    from RadiomicsAssistLib.reports.case.dicom_segmentation import segmentation
    from RadiomicsAssistLib.reports.case.dicom_sources import source_of

    intake, sources, segs = analysis.model.intake, {}, {}
    if not analysis.images:
        raise Refusal(
            "The model reads no image, so there is no study for DICOM objects to belong to. Export the report."
        )
    label = label or (intake.outline.name if intake.outline else "ROI")
    for name, image in analysis.images.items():
        with concerning(name, intake):
            sources[name] = source = source_of(image)
            if source.roi:
                with reading(source.files[0].filename):
                    own = f"{label} on {name}" if len(analysis.images) > 1 else label
                    segs[name] = segmentation(source, source.roi, own, analysis.segmenter)
    files = {}
    with reading(source.files[0].filename):
        for made in (*segs.values(), structured_report(analysis.prediction, sources, segs)):
            made.save_as(content := BytesIO(), enforce_file_format=True)
            files[folder / f"{made.Modality}-{made.SOPInstanceUID}.dcm"] = content.getvalue()
    return files
