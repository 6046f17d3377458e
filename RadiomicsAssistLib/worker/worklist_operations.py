"""What the panel's worklist asks of the engine."""

import math
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.cases.case import Case, CaseFiles
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import drawn_on, load_case
from RadiomicsAssistLib.cohorts.case_list import ListedCase, read_cases
from RadiomicsAssistLib.cohorts.runs import outcomes_of, result_rows
from RadiomicsAssistLib.cohorts.tasks import Predict
from RadiomicsAssistLib.cohorts.worklist import outline_file, review_folder, with_edits
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import writing_into
from RadiomicsAssistLib.images.roi import read_mask, roi_of
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.model import Model, load_model
from RadiomicsAssistLib.tables.writing import Row, write_csv
from RadiomicsAssistLib.worker.server import Operation, Report


def phantom_cases(report: Report, folder: str) -> str:
    from RadiomicsAssistLib.cohorts.phantoms import write_phantom_cases

    return str(write_phantom_cases(Path(folder)))


def worklist_ids(report: Report, model: str, cases: str) -> list[str]:
    return list(_listed(model, cases))


def worklist_results(report: Report, model: str, cases: str, case_ids: list[str]) -> list[Row]:
    """Rows as `predict --cases` writes them. One process computes them, which leaves the others to the viewer."""
    path, listed = Path(cases), _listed(model, cases)
    with writing_into(folder := review_folder(path)):
        edited = [_edited(path, listed[case_id]) for case_id in case_ids]
        outcomes, _ = outcomes_of(Predict(Path(model)), edited, folder / "predictions.resume", lambda *_: None, 1, None)
    files = (outline_file(path, case_id) for case_id in case_ids)
    names = [file.relative_to(folder).as_posix() * file.is_file() for file in files]
    return [row | {"edited_outline": name} for row, name in zip(result_rows(outcomes), names, strict=True)]


def worklist_table(report: Report, model: str, cases: str, rows: list[Row]) -> None:
    write_csv(review_folder(Path(cases)) / "predictions.csv", rows)


def worklist_case(report: Report, model: str, cases: str, case_id: str) -> dict[str, Any]:
    """A case whose outline or clinical values are unusable still shows its images, so that it can be mended."""
    intake, path = load_model(model).intake, Path(cases)
    if (listed := _edited(path, _listed(model, cases)[case_id])).problem:
        raise Refusal(listed.problem)
    files, images_only, problem = listed.files, intake.model_copy(update={"clinical": {}}), ""
    try:
        case = load_case(files, images_only)
    except Refusal as refusal:
        bare = CaseFiles({name: replace(given, mask=None) for name, given in files.inputs.items()})
        case, problem = load_case(bare, images_only), str(refusal)
    return {
        "images": {name: {"volume": scan.volume, "facts": asdict(scan.facts)} for name, scan in case.scans.items()},
        "outlines": _outlines(case, files, is_edited=files.mask == outline_file(path, case_id)),
        "clinical": _form_values(intake, files),
        "problem": problem,
    }


def _outlines(case: Case, files: CaseFiles, *, is_edited: bool) -> dict[str, list[tuple[str, Volume]]]:
    """By input, first those that carry over. An edited file gives all its segments, so that none is lost."""
    if not is_edited:
        return {name: [(files.inputs[name].roi or files.roi or "Lesion", roi)] for name, roi in case.rois.items()}
    read = {name: read_mask(given.mask) for name, given in files.inputs.items() if given.mask}
    shared = read_mask(str(files.mask))
    owner = drawn_on(shared, case.scans)
    return {
        name: [(segment.name, roi_of(mask, [segment], case.scans[name])) for segment in mask.segments]
        for name, mask in ({owner: shared} | read).items()
    }


def _form_values(intake: Intake, files: CaseFiles) -> dict[str, str]:
    """As the form spells them. A value that the model refuses is passed on as typed, for the form to mark."""
    values = {}
    for name, field in intake.clinical.items():
        text, decimal_mark = files.clinical[name]
        try:
            value = field.parse(name, text, decimal_mark)
            values[name] = "" if math.isnan(value) else field.choices[int(value)] if field.choices else f"{value:.15g}"
        except Refusal:
            values[name] = text
    return values


def _edited(path: Path, case: ListedCase) -> ListedCase:
    try:
        return replace(case, files=with_edits(path, case.case_id, case.files))
    except Refusal as refusal:
        return replace(case, problem=str(refusal))


def _listed(model: str, cases: str) -> dict[str, ListedCase]:
    path = Path(cases)
    return _read(load_model(model), path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=1)
def _read(model: Model, path: Path, modified: int) -> dict[str, ListedCase]:
    return {case.case_id: case for case in read_cases(path, model.intake).cases}


WORKLIST_OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation
    for operation in (phantom_cases, worklist_ids, worklist_results, worklist_table, worklist_case)
}
