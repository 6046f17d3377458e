"""What became of each read, and what a reader of the results must know first."""

from collections import Counter

import numpy as np

from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.reports.study.analysis.estimates import FIXED
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary
from RadiomicsAssistLib.reports.study.wording import MEASURE_WORDS
from RadiomicsAssistLib.study.readings import Readings

FATES = ("read", "unreadable", "missing", "not_listed", "interrupted")
# With fewer, the variance between readers rests on one or two degrees of freedom.
_FEW_READERS = 4


def read_counts(readings: Readings, grid: Grid) -> list[Summary]:
    """`not_listed` is the cases that have no row for that reader and modality. Interrupted reads are among the rest."""
    counts = Counter((read.modality, read.reader, str(read.status)) for read in readings.reads)
    counts.update((read.modality, read.reader, "interrupted") for read in readings.reads if read.interrupted)
    readers = [*grid.readers, *sorted({read.reader for read in readings.reads} - set(grid.readers))]
    rows = []
    for modality in readings.modalities:
        for reader in readers:
            own = {fate: counts[modality, reader, fate] for fate in FATES}
            own["not_listed"] = len(grid.cases) - own["read"] - own["unreadable"] - own["missing"]
            rows.append({"modality": modality, "reader": reader, **own})
    return rows


def caveats(readings: Readings, grid: Grid, summary: Summary) -> list[str]:
    total = {fate: sum(row[fate] for row in summary["reads"]) for fate in FATES}
    unread = [name for name in readings.modalities if name not in grid.modalities]
    idle = sorted({row["reader"] for row in summary["reads"]} - set(grid.readers))
    unrated = total["read"] - int(np.sum(~np.isnan(grid.answers.ratings)))
    undiagnosed = total["read"] - int(np.sum(~np.isnan(grid.answers.diagnoses)))
    unscored = int(np.isnan(grid.model.ratings).sum()) if grid.model else 0
    ungrouped = [reader for reader in grid.readers if readings.seniority and reader not in readings.seniority]
    sentences = {
        (
            f"Missing reads: {total['missing']:,}. They are left out. If the study is still running, these results "
            "are interim, and their p-values do not allow for looking more than once."
        ): total["missing"],
        (
            f"Reads marked unreadable: {total['unreadable']:,}. They are left out, which flatters a modality if they "
            "were its hard cases."
        ): total["unreadable"],
        (
            f"The design is incomplete: {total['not_listed']:,} combinations of reader, modality and case have no row. "
            "Each reader's figures are of the cases that they read, and each reader has the same weight."
        ): total["not_listed"],
        f"Interrupted reads: {total['interrupted']:,}. Their answers count, and their times do not.": total[
            "interrupted"
        ],
        f"There are no reads yet in {listed(unread)}.": unread,
        f"There are no reads yet from {listed(idle)}.": idle,
        f"Neither junior nor senior, so left out of that comparison: {listed(ungrouped)}.": ungrouped,
        "There is only one modality to analyse, so none is compared.": len(grid.modalities) == 1,
        (
            "The reads have no diagnoses, so there is no sensitivity, specificity, accuracy or kappa. Add a column "
            "diagnosis, or give the lowest positive rating as --threshold."
        ): not grid.has_diagnoses,
        f"Reads without a rating: {unrated:,}. They are left out of the AUC.": unrated,
        f"Reads without a diagnosis: {undiagnosed:,}. They count for the AUC only.": grid.has_diagnoses and undiagnosed,
        f"Cases without the model's answer: {unscored:,}. They are left out of what concerns the model.": unscored,
    }
    return [sentence for sentence, applies in sentences.items() if applies] + _of_comparisons(readings, grid, summary)


def _of_comparisons(readings: Readings, grid: Grid, summary: Summary) -> list[str]:
    measures_by_sentence: dict[str, list[str]] = {}
    for measure, block in summary["comparisons"].items():
        main, compared = block[block["readers_taken_as"]], block["components"] is not None
        sentences = {
            (
                "too few reads; a reader needs two cases of each class that the measure is about, in every modality. "
                f"Left out: {listed(block['left_out'])}."
            ): block["left_out"],
            "no reader has enough reads in every modality, so the modalities are not compared.": (
                len(grid.modalities) > 1 and not compared
            ),
            "with one reader, readers are taken as fixed, and the results hold for that reader alone.": (
                block["readers"] and block["readers_taken_as"] == FIXED
            ),
            f"with fewer than {_FEW_READERS} readers, the intervals and tests for random readers are rough.": (
                1 < block["readers"] < _FEW_READERS
            ),
            "the method finds no variance in the differences, so it gives no interval or p-value.": (
                compared and np.isnan(main["p"])
            ),
            f"a mean is below 0.5. Check that a high rating stands for '{readings.target}'.": (
                measure == "auc" and any(mean["estimate"] < 0.5 for mean in main["means"].values())
            ),
        }
        for sentence in (sentence for sentence, applies in sentences.items() if applies):
            measures_by_sentence.setdefault(sentence, []).append(MEASURE_WORDS[measure])
    return [f"For {listed(measures)}: {sentence}" for sentence, measures in measures_by_sentence.items()]
