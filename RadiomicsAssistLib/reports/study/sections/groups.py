"""The model against the readers, and seniors against juniors."""

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Table
from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.reports.study.sections.cells import contrast, difference_cells, reader_basis
from RadiomicsAssistLib.reports.study.sections.readers import measure_cells


def model(summary: Summary) -> Blocks:
    if not summary["model"]:
        yield "The reads come without a model's answers."
        return
    yield Table("model", "The model by itself, with 95% intervals.", [measure_cells(summary["model"])])
    rows = [
        {
            "Measure": MEASURE_NAMES[row["measure"]],
            "Modality": row["modality"],
            "Readers": reader_basis(row),
            "Model": row["model"],
            "Readers' mean": row["mean"],
            **difference_cells(row, "Model minus readers"),
        }
        for row in summary["model_against_readers"]
    ]
    if rows:
        yield Table("model-against-readers", "The model against the readers, on the cases that each one read.", rows)


def seniority(summary: Summary) -> Blocks:
    rows = [
        {
            "Measure": MEASURE_NAMES[row["measure"]],
            "Of": row["modality"] if row["against"] is None else contrast(row),
            "Readers": f"{row['seniors']} and {row['juniors']}, {row['readers_taken_as']}",
            "Senior": row["senior"],
            "Junior": row["junior"],
            **difference_cells(row, "Senior minus junior"),
        }
        for row in summary["senior_against_junior"]
    ]
    if not rows:
        yield "This needs enough reads from at least one junior and one senior reader."
        return
    caption = (
        "Senior against junior readers. A row for two modalities asks whether one group gained more. Where a group "
        "has one reader, readers are fixed: the row compares these people, and says nothing of experience."
    )
    yield Table("seniority", caption, rows)
