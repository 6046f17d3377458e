"""What Slicer can ask of the engine."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.cases.checks import check_one_patient
from RadiomicsAssistLib.cases.intake import IMAGE, Intake
from RadiomicsAssistLib.cases.loading import drawn_on
from RadiomicsAssistLib.cases.measurement import measure
from RadiomicsAssistLib.cases.outlines import registered
from RadiomicsAssistLib.cohorts.case_list import ListOptions
from RadiomicsAssistLib.cohorts.runs import run_cases
from RadiomicsAssistLib.cohorts.tasks import Predict
from RadiomicsAssistLib.features.parameter_files import ParamsSource
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.roi import read_mask, roi_of
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models import prediction
from RadiomicsAssistLib.models.archive import find_model
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.worker.deep_operations import DEEP_OPERATIONS
from RadiomicsAssistLib.worker.export_operations import EXPORT_OPERATIONS
from RadiomicsAssistLib.worker.scene_cases import scene_case
from RadiomicsAssistLib.worker.scene_scans import SceneImage, scan_of
from RadiomicsAssistLib.worker.server import Operation, Report
from RadiomicsAssistLib.worker.study_operations import STUDY_OPERATIONS
from RadiomicsAssistLib.worker.warm_up import warm_up
from RadiomicsAssistLib.worker.worklist_operations import WORKLIST_OPERATIONS

NamedRois = list[tuple[str, Volume]]


def margins(
    report: Report, spacings: dict[str, list[float]], model: str | None = None, params: ParamsSource = None
) -> dict[str, int | None]:
    """How many voxels around the ROI's box to send of each input; None for the whole image."""
    inputs = (load_model(model).intake if model else Intake.of_params(params)).inputs
    return {name: inputs[name].margin(tuple(spacing)) for name, spacing in spacings.items()}


def extract(report: Report, image: SceneImage, roi: Volume, params: ParamsSource = None) -> dict[str, Any]:
    intake = Intake.of_params(params)
    return measure(scene_case(intake, {IMAGE: image}, {IMAGE: roi}, [], {}), intake).as_json()


def predict(report: Report, model: str, **case: Any) -> dict[str, Any]:
    loaded = load_model(model)
    return asdict(prediction.predict(loaded, scene_case(loaded.intake, **case), report=report))


def feature_map(report: Report, model: str, feature: str, **sent: Any) -> dict[str, Any]:
    from RadiomicsAssistLib.models.local_values import local_values

    loaded = load_model(model)
    case = scene_case(loaded.intake, **sent)
    source, values = local_values(loaded, case, feature)
    # A picture lies wherever Slicer has put it.
    shown, measured = sent["images"][source]["volume"].grid, case.scans[source].volume.grid
    return {"input": source, "map": values.moved(shown.affine @ np.linalg.inv(measured.affine))}


def import_model(report: Report, path: str) -> str:
    from RadiomicsAssistLib.models import importing

    return str(importing.import_model(path))


def predict_cases(
    report: Report,
    model: str,
    cases: str,
    out: str,
    defaults: dict[str, list[str]] | None = None,
    clinical_table: str | None = None,
    register: bool = False,
    **execution: Any,
) -> dict[str, Any]:
    def count(done: int, total: int) -> None:
        report(f"{done} of {total} cases")

    options = ListOptions(defaults or {}, Path(clinical_table) if clinical_table else None, register)
    return asdict(run_cases(Predict(find_model(model).resolve()), Path(cases), Path(out), count, options, **execution))


def contents(report: Report, path: str) -> dict[str, Any]:
    from RadiomicsAssistLib.images.contents import contents_of

    return contents_of(Path(path))


def open_image(report: Report, path: str, series: str | None) -> dict[str, Any]:
    scan = read_scan(path, series)
    return {"volume": scan.volume, "facts": asdict(scan.facts)}


def open_mask(report: Report, path: str, images: dict[str, SceneImage]) -> tuple[str, NamedRois]:
    """Which of the images it was drawn on, and its ROIs."""
    mask, scans = read_mask(path), {name: scan_of(image) for name, image in images.items()}
    scan, shown = scans[owner := drawn_on(mask, scans)], images[owner]["volume"].grid
    rois = [(segment.name, roi_of(mask, [segment], scan)) for segment in mask.segments]
    # A picture lies wherever Slicer has put it.
    return owner, [(name, replace(roi, grid=shown) if roi.grid == scan.volume.grid else roi) for name, roi in rois]


def register(report: Report, images: dict[str, SceneImage], owner: str) -> dict[str, list[list[float]]]:
    """For each image that has to move, the matrix from its coordinates to the owner's."""
    scans = {name: scan_of(image) for name, image in images.items()}
    check_one_patient(scans)
    return {name: np.linalg.inv(matrix).tolist() for name, matrix in registered(scans, owner, scans).items()}


def segment(
    report: Report,
    segmenter: str,
    images: list[SceneImage],
    prompt: list[list[float]] | None = None,
    merge: tuple[str, list[str]] | None = None,
) -> NamedRois:
    """`merge` is a name, and the segments that together get it."""
    from RadiomicsAssistLib.cases import segmenting
    from RadiomicsAssistLib.segmentation.library import find_segmenter

    found = find_segmenter(segmenter)
    found.labels_named(merge[1] if merge else [])
    labels = segmenting.segment_scans(found, list(map(scan_of, images)), np.array(prompt) if prompt else None, report)
    if merge:
        return [(merge[0], segmenting.merged(labels, found, merge[1]))]
    return list(segmenting.separate(labels, found).values())


def download_segmenter(report: Report, segmenter: str) -> None:
    from RadiomicsAssistLib.segmentation.download import download

    def count(done: int, total: int) -> None:
        report(f"Downloaded {done / 1e6:.0f} MB" + f" of {total / 1e6:.0f}" * bool(total))

    download(segmenter, count)


def table_columns(report: Report, path: str) -> dict[str, Any]:
    from RadiomicsAssistLib.worker.table_choices import for_training

    return for_training(Path(path))


def train(report: Report, protocol: str, overrides: dict[str, Any], source: dict[str, Any], out: str) -> dict[str, Any]:
    from RadiomicsAssistLib.training import run
    from RadiomicsAssistLib.training.protocol import load_protocol
    from RadiomicsAssistLib.training.sources import Source

    paths: dict[str, Any] = {name: Path(source[name]) for name in ("path", "clinical_table") if source.get(name)}
    execution = run.Execution(lambda *stage: report(wording.progress(*stage)))
    summary = run.train(load_protocol(protocol, overrides), Source(**source | paths), Path(out), execution)
    return {"lines": wording.training_lines(summary), "findings": summary["findings"]}


OPERATIONS: dict[str, Operation] = (
    {
        operation.__name__: operation
        for operation in (
            warm_up,
            margins,
            extract,
            predict,
            feature_map,
            import_model,
            predict_cases,
            contents,
            open_image,
            open_mask,
            register,
            segment,
            download_segmenter,
            table_columns,
            train,
        )
    }
    | STUDY_OPERATIONS
    | WORKLIST_OPERATIONS
    | EXPORT_OPERATIONS
    | DEEP_OPERATIONS
)
