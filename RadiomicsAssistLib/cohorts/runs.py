"""A table of features or predictions for a case list. A case that is refused does not stop the others."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.cohorts.case_list import Case, read_cases
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing

Row = dict[str, str | float]
Report = Callable[[str], None]


@dataclass
class RunSummary:
    """Warnings and failures are lines that begin with their case."""

    cases: int
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def raise_failures(self, out: Path) -> None:
        if self.failures:
            headline = f"{len(self.failures)} of {self.cases} cases failed; {out} has the results of the others."
            raise Refusal("\n".join([headline, *self.failures]))


def extract_cases(case_list: Path, params: Path | None, roi: str | None, out: Path, report: Report) -> RunSummary:
    from RadiomicsAssistLib.features.extraction import extract_case
    from RadiomicsAssistLib.features.settings import load_params

    loaded = load_params(params)

    def row_of(case: Case) -> tuple[Row, list[str]]:
        extraction = extract_case(case.image, case.mask, loaded if params else None, case.roi or roi)
        return dict(extraction.features), extraction.warnings

    return _run(case_list, row_of, loaded.feature_names, out, report)


def predict_cases(case_list: Path, model_name: str, roi: str | None, out: Path, report: Report) -> RunSummary:
    from RadiomicsAssistLib.images.reading import read_image
    from RadiomicsAssistLib.images.roi import read_roi
    from RadiomicsAssistLib.models.model import load_model
    from RadiomicsAssistLib.models.prediction import predict

    model = load_model(model_name)
    columns = ["predicted", *(f"p_{name}" for name in model.manifest.classes)]

    def row_of(case: Case) -> tuple[Row, list[str]]:
        result = predict(model, read_image(case.image), read_roi(case.mask, case.roi or roi), explained=False)
        probabilities = {f"p_{name}": probability for name, probability in result.probabilities.items()}
        return {"predicted": result.predicted, **probabilities}, result.warnings

    return _run(case_list, row_of, columns, out, report)


def _run(
    case_list: Path, row_of: Callable[[Case], tuple[Row, list[str]]], columns: list[str], out: Path, report: Report
) -> RunSummary:
    cases = read_cases(case_list)
    inputs = [case_list, *(path for case in cases for path in (case.image, case.mask))]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise Refusal(f"The output {out} is one of the inputs. Choose another name for it.")
    summary = RunSummary(len(cases))
    # Entered first, so that an unwritable output is refused before the work.
    with replacing(out) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        rows: list[Row] = []
        for number, case in enumerate(cases, 1):
            report(f"Case {number} of {len(cases)}")
            try:
                row, warnings = row_of(case)
            except Refusal as refusal:
                row, warnings = {"error": str(refusal)}, []
                summary.failures.append(f"{case.case_id}: {refusal}")
            summary.warnings += [f"{case.case_id}: {warning}" for warning in warnings]
            rows.append({"case_id": case.case_id, **row})
        writer = csv.DictWriter(file, ["case_id", *columns, *(["error"] if summary.failures else [])])
        writer.writeheader()
        writer.writerows({column: _inert(cell) for column, cell in row.items()} for row in rows)
    return summary


def _inert(cell: str | float) -> str | float:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
