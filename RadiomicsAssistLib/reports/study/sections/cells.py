"""The summary's estimates as the cells of tables."""

from RadiomicsAssistLib.reports.blocks import Cells, Estimate, PValue
from RadiomicsAssistLib.reports.study.analysis.grid import Summary


def estimate(row: Summary) -> Estimate:
    return Estimate(row["estimate"], *row["interval"])


def main_analysis(block: Summary) -> Summary:
    return block[block["readers_taken_as"]]  # type: ignore[no-any-return]


def contrast(row: Summary) -> str:
    return f"{row['modality']} minus {row['against']}"


def difference_cells(row: Summary, title: str = "Difference") -> Cells:
    cells: Cells = {title: estimate(row), "p": PValue(row["p"])}
    if "non_inferior" in row:
        cells["Non-inferiority"] = {True: "shown", False: "not shown", None: None}[row["non_inferior"]]
        cells["One-sided p"] = PValue(row["p_non_inferiority"])
    return cells


def reader_basis(block: Summary) -> str:
    return f"{block['readers']}, {block['readers_taken_as']}"
