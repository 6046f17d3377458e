"""Each reader's figures, and the agreement between readers."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Cells, Picture, PValue, Table
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary
from RadiomicsAssistLib.reports.study.figures import MODEL, reader_lines, roc_panels
from RadiomicsAssistLib.reports.study.sections.cells import contrast, difference_cells, estimate

_MOST_PAIRS_SHOWN = 45


def measure_cells(row: Summary) -> Cells:
    return {"Cases": row["cases"]} | {name: estimate(row[key]) for key, name in MEASURE_NAMES.items() if key in row}


def performance(summary: Summary, grid: Grid) -> Blocks:
    rows = [
        {"Reader": row["reader"], "Modality": row["modality"], **measure_cells(row)} for row in summary["per_reader"]
    ]
    note = " PPV and NPV hold only at this study's share of positive cases." * grid.has_diagnoses
    yield Table("readers", f"Each reader, with 95% intervals.{note}", rows)
    if curves := roc_panels(grid):
        yield Picture("roc", "Empirical ROC curves in each modality.", curves)
    if not summary["paired_tests"]:
        return
    found = {(row["reader"], row["modality"]): row for row in summary["per_reader"]}
    values = {
        MEASURE_NAMES[measure]: {
            reader: [found.get((reader, name), {}).get(measure, {}).get("estimate", np.nan) for name in grid.modalities]
            for reader in grid.readers
        }
        for measure in grid.measures
    }
    yield Picture("readers", "Each reader in each modality.", reader_lines(values, grid.modalities))
    yield from _paired(summary["paired_tests"], grid.measures[1:])


def _paired(tests: list[Summary], measures: list[str]) -> Blocks:
    labels = [{"Reader": row["reader"], "Comparison": contrast(row), "Cases": row["cases"]} for row in tests]
    rows = [label | difference_cells(row["auc"], "Difference in AUC") for label, row in zip(labels, tests, strict=True)]
    yield Table("readers-delong", "DeLong's test, on the cases that the reader answered in both modalities.", rows)
    if not measures:
        return
    for label, row in zip(labels, tests, strict=True):
        for measure in measures:
            name, own = MEASURE_NAMES[measure], row[measure]
            label |= {f"{name} gained": own["gained"], f"{name} lost": own["lost"], f"{name} p": PValue(own["p"])}
    caption = "McNemar's exact test. A case is gained if it is right only in the modality named first."
    yield Table("readers-mcnemar", caption, labels)


def agreement(summary: Summary) -> Blocks:
    if not (pairs := summary["agreement"]["cohen"]):
        yield "Kappa needs two raters' diagnoses of the same cases."
        return
    panels = [
        {
            "Modality": row["modality"],
            "Raters": "readers and the model" if row["with_model"] else "readers",
            "Number": row["raters"],
            "Kappa": estimate(row),
        }
        for row in summary["agreement"]["fleiss"]
    ]
    yield Table("fleiss-kappa", "Fleiss' kappa of the diagnoses, over all classes.", panels)
    rows = [
        {
            "Modality": row["modality"],
            "Rater": row["first"],
            "With": MODEL if row["second"] is None else row["second"],
            "Cases": row["cases"],
            "Kappa": estimate(row),
        }
        for row in pairs
    ]
    yield Table("cohen-kappa", "Cohen's kappa for each pair of raters.", rows, shown=len(rows) <= _MOST_PAIRS_SHOWN)
