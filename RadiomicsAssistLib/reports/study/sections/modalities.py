"""The Obuchowski-Rockette analysis in full."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Cells, PValue, Quantity, Table
from RadiomicsAssistLib.reports.study.analysis.estimates import FIXED, RANDOM
from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.reports.study.sections.cells import contrast, difference_cells, estimate

_COMPONENT_NAMES = {
    "ms_modality": "MS(T)",
    "ms_interaction": "MS(T:R)",
    "reader": "Reader",
    "interaction": "Modality by reader",
    "error": "Error",
    "cov1": "Cov1",
    "cov2": "Cov2",
    "cov3": "Cov3",
}


def comparisons(summary: Summary) -> Blocks:
    yield (
        "With random readers a result extends to other readers and cases like these. With fixed readers it extends to "
        "other cases, for these readers only."
    )
    blocks = {MEASURE_NAMES[measure]: block for measure, block in summary["comparisons"].items()}
    analyses: list[tuple[Cells, Summary]] = [
        ({"Measure": name, "Readers": kind}, block[kind])
        for name, block in blocks.items()
        for kind in (RANDOM, FIXED)
        if kind == FIXED or block["readers_taken_as"] == RANDOM
    ]
    means = [
        label | {"Modality": modality, "Mean": estimate(mean), **_spread(mean)}
        for label, analysis in analyses
        for modality, mean in analysis["means"].items()
    ]
    if compared := [(label, analysis) for label, analysis in analyses if analysis["differences"]]:
        tests = [
            label | {"F": own["f"], "df1": own["df1"], "df2": _df(own["df2"]), "p": PValue(own["p"])}
            for label, own in compared
        ]
        caption = "Tests that all modalities are equal. Where df2 is infinite, F times df1 is chi-squared."
        yield Table("mrmc-tests", caption, tests)
        differences = [
            label | {"Comparison": contrast(row), **difference_cells(row), **_spread(row)}
            for label, analysis in compared
            for row in analysis["differences"]
        ]
        yield Table("mrmc-differences", "Each pair of modalities.", differences)
        components = [
            {"Measure": name} | {title: Quantity(parts[key]) for key, title in _COMPONENT_NAMES.items()}
            for name, block in blocks.items()
            if (parts := block["components"])
        ]
        caption = "Mean squares, variance components and covariances. An estimate of a variance can be negative."
        yield Table("mrmc-components", caption, components)
    else:
        yield "No modalities are compared: that takes a reader with enough reads in each of two or more."
    yield Table("mrmc-means", "Each modality's mean, with its error from that modality alone.", means, not compared)


def _df(df: float) -> Quantity | str:
    return "infinite" if df == np.inf else Quantity(df)


def _spread(row: Summary) -> Cells:
    return {"SE": Quantity(row["standard_error"]), "df": _df(row["df"])}
