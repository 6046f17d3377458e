"""Reading time and automation bias."""

from RadiomicsAssistLib.reports.blocks import Blocks, Picture, PValue, Table
from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.reports.study.figures import reader_lines
from RadiomicsAssistLib.reports.study.sections.cells import (
    contrast,
    difference_cells,
    estimate,
    main_analysis,
    reader_basis,
)

_RATES = {"followed_wrong": "Agreed with a wrong model", "overrode_right": "Disagreed with a right model"}


def reading_time(summary: Summary) -> Blocks:
    if not (time := summary["time"]):
        yield "No whole read has a time."
        return
    main, modalities = main_analysis(time), summary["modalities"]
    rows = [
        {"Modality": name, "Timed reads": time["reads"][name], "Median": time["median"][name], "Mean": estimate(mean)}
        for name, mean in main["means"].items()
    ]
    caption = f"Seconds for a case. The median is of all timed reads, and the mean over readers ({reader_basis(time)})."
    yield Table("time", caption, rows)
    differences = [
        {
            "Comparison": contrast(row),
            **difference_cells(row),
            "Ratio": estimate(ratio),
            "p of the ratio": PValue(ratio["p"]),
        }
        for row, ratio in zip(main["differences"], time["ratios"], strict=True)
    ]
    if differences:
        caption = "The difference in mean seconds, and the ratio of geometric means, which long reads sway less."
        yield Table("time-differences", caption, differences)
        lines = {reader: [time["by_reader"][name][reader] for name in modalities] for reader in summary["readers"]}
        yield Picture("time", "Each reader's mean time.", reader_lines({"Seconds for a case": lines}, modalities))


def automation_bias(summary: Summary) -> Blocks:
    if not (bias := summary["automation_bias"]):
        yield "This needs the model's and the readers' diagnoses."
        return
    yield (
        "Readers share some of the model's errors even where they cannot see it. So the model's influence is the "
        "difference from the modality without it, and not the rate by itself."
    )
    rows = [
        {
            "Event": event,
            "Modality": modality,
            "Reads": bias[key]["counts"][modality]["count"],
            "Out of": bias[key]["counts"][modality]["of"],
            "Readers": reader_basis(bias[key]),
            "Mean share": estimate(mean),
        }
        for key, event in _RATES.items()
        for modality, mean in main_analysis(bias[key])["means"].items()
    ]
    yield Table(
        "automation-bias", "Counts are of all reads. The mean is over readers with two such cases or more.", rows
    )
    differences = [
        {"Event": event, "Comparison": contrast(row), **difference_cells(row)}
        for key, event in _RATES.items()
        for row in main_analysis(bias[key])["differences"]
    ]
    if differences:
        yield Table("automation-bias-differences", "Differences in those shares.", differences)
    changes = [
        {
            "From": row["against"],
            "To": row["modality"],
            "Change": change,
            "Reads": row[key]["count"],
            "Out of": row[key]["of"],
        }
        for row in bias["changes"]
        for key, change in [("misled", "Misled"), ("corrected", "Corrected")]
    ]
    if changes:
        caption = (
            "Changes to the model's diagnosis: out of the right answers where the model was wrong, and out of the "
            "wrong answers where it was right."
        )
        yield Table("answer-changes", caption, changes)
