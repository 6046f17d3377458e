"""Writing the report: one HTML file that needs no other, with its figures and tables beside it."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.reports.cohort.blocks import Picture, Table, shown
from RadiomicsAssistLib.reports.cohort.figures.canvas import report_style, svg_of
from RadiomicsAssistLib.reports.cohort.metrics import analyze, json_safe
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures
from RadiomicsAssistLib.reports.cohort.sections import (
    baseline,
    calls,
    discrimination,
    explanation,
    methods,
    odds_ratios,
    overview,
    risks,
    robustness,
    selection,
)
from RadiomicsAssistLib.reports.wording import RESEARCH_USE
from RadiomicsAssistLib.tables.writing import write_csv

SECTIONS = {
    "Summary": overview.headline,
    "Case flow": overview.case_flow,
    "Baseline characteristics": baseline.characteristics,
    "Odds ratios": odds_ratios.odds_ratios,
    "Models and features": selection.models,
    "LASSO and Rad-score": selection.lasso,
    "Discrimination": discrimination.roc,
    "Models compared": discrimination.comparisons,
    "Single classifiers": discrimination.classifiers,
    "Classification": calls.classification,
    "Calibration": risks.calibration,
    "Decision curves": risks.decision_curves,
    "Train-validation gap": robustness.gap,
    "Results per centre": robustness.centres,
    "ROI volume alone": robustness.volume,
    "SHAP explanations": explanation.shap,
    "t-SNE": explanation.embedding,
    "Predictions": calls.predictions,
    "Methods": methods.methods,
}


def write_report(result: TrainingResult, folder: Path) -> Measures:
    """Writes report.html, figures/*.svg and tables/*.csv, and returns what `summarize` would."""
    summary = analyze(result)
    with report_style():
        sections = {
            title: [_saved(block, folder) for block in section(result, summary)] for title, section in SECTIONS.items()
        }
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["shown"] = shown
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    page = template.render(result=result, sections=sections, notice=RESEARCH_USE, author_items=methods.AUTHOR_ITEMS)
    _write(folder / "report.html", page.encode())
    return json_safe(summary)  # type: ignore[no-any-return]


def _saved(block: str | Table | Picture, folder: Path) -> dict[str, object]:
    """Writes the block's own file, and gives what the template needs of it."""
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Table):
        write_csv(folder / (file := f"tables/{block.name}.csv"), block.csv_rows())
        return {"kind": "table", "file": file, "table": block}
    _write(folder / (file := f"figures/{block.name}.svg"), svg := svg_of(block.figure))
    # As an image, an SVG keeps its IDs and styles to itself.
    return {"kind": "picture", "file": file, "caption": block.caption, "base64": b64encode(svg).decode()}


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
