"""The main results, what became of the reads, and the deviations."""

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Picture, Table
from RadiomicsAssistLib.reports.forest import forest
from RadiomicsAssistLib.reports.study.analysis.caveats import FATES
from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.reports.study.sections.cells import (
    contrast,
    difference_cells,
    estimate,
    main_analysis,
    reader_basis,
)

_FATE_NAMES = dict(zip(FATES, ["Read", "Unreadable", "Missing", "No row", "Interrupted"], strict=True))


def results(summary: Summary) -> Blocks:
    classes = ", ".join(f"{count:,} with the truth '{name}'" for name, count in summary["cases"].items())
    yield (
        f"Readers: {len(summary['readers'])}. Cases: {sum(summary['cases'].values()):,} ({classes}). "
        f"The target condition is '{summary['target']}'."
    )
    blocks = {MEASURE_NAMES[measure]: block for measure, block in summary["comparisons"].items()}
    means = [
        {"Modality": modality} | {name: estimate(main_analysis(b)["means"][modality]) for name, b in blocks.items()}
        for modality in summary["modalities"]
    ]
    yield Table("summary", "Means over readers, with 95% intervals.", means)
    differences = [(name, b, row) for name, b in blocks.items() for row in main_analysis(b)["differences"]]
    if not differences:
        return
    rows = [
        {"Measure": name, "Comparison": contrast(row), "Readers": reader_basis(b)} | difference_cells(row)
        for name, b, row in differences
    ]
    margin = summary["margin"]
    rule = f" Non-inferiority is shown where the whole interval lies above -{margin:g}." if margin else ""
    yield Table("differences", f"Differences between modalities, with 95% intervals.{rule}", rows)
    labelled = [(f"{name}: {contrast(row)}", estimate(row)) for name, _, row in differences]
    figure = forest(labelled, "Difference in the readers' mean", differences=True)
    if margin:
        figure.axes[0].axvline(-margin, color="black", linestyle="--", linewidth=0.8)
    yield Picture("differences", "The same differences." + " The dashed line is the margin." * bool(margin), figure)


def reads(summary: Summary) -> Blocks:
    yield (
        "Unreadable and missing reads, and cases that have no row for a reader and modality, are left out; nothing is "
        "imputed. An interrupted read is also counted in one of the other columns: its answer is used, its time is not."
    )
    totals: dict[str, dict[str, int]] = {}
    for row in summary["reads"]:
        own = totals.setdefault(row["modality"], dict.fromkeys(_FATE_NAMES.values(), 0))
        for fate, name in _FATE_NAMES.items():
            own[name] += row[fate]
    yield Table("read-counts", "Reads in each modality.", [{"Modality": name, **own} for name, own in totals.items()])
    rows = [
        {"Modality": row["modality"], "Reader": row["reader"]} | {name: row[fate] for fate, name in _FATE_NAMES.items()}
        for row in summary["reads"]
    ]
    uneven = any(row[fate] for row in summary["reads"] for fate in FATES[1:])
    yield Table("read-counts-by-reader", "The same for each reader.", rows, shown=uneven)
    yield "Every read is in reads.csv, and the ratings are in reads.imrmc for the FDA's iMRMC."


def deviations(summary: Summary) -> Blocks:
    yield from summary["deviations"] or ["None is on record."]
