"""Reasons for doubt: overfitting, differences between centres, and size as the real signal."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Picture, Table
from RadiomicsAssistLib.reports.cohort.cells import auc_name, call_keys, cohort_label, estimate
from RadiomicsAssistLib.reports.cohort.figures.charts import dot_plot
from RadiomicsAssistLib.reports.cohort.results import APPARENT, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, by_cohort, side_by_side
from RadiomicsAssistLib.reports.cohort.sections.discrimination import comparison_rows
from RadiomicsAssistLib.reports.forest import forest


def gap(result: TrainingResult, summary: Measures) -> Blocks:
    models, name = summary["models"], auc_name(result.classes)
    series = {
        cohort_label(cohort): [own[model]["auc"] if model in own else np.nan for model in models]
        for cohort, own in side_by_side(models).items()
    }
    caption = (
        "A wide gap to cross-validation points to overfitting. One to a test cohort can also be a shift in the data."
    )
    yield Picture("gap", caption, dot_plot(list(models), series, name))
    rows = [
        {"Model": model, f"Apparent {name} (optimistic)": block["apparent"] and block["apparent"]["auc"]}
        | {f"Gap to {cohort}": difference for cohort, difference in block["gaps"].items()}
        for model, block in models.items()
    ]
    yield Table("gap", "The apparent AUC minus each of the others.", rows)


def centres(result: TrainingResult, summary: Measures) -> Blocks:
    if not summary["centres"]:
        yield "Left out: the cases name no centre."
        return
    name = auc_name(result.classes)
    rows = [
        {"Cohort": own["cohort"], "Centre": own["centre"] or "(not given)", "Cases": own["cases"]}
        | ({"Positive": own["class_counts"][1]} if len(result.classes) == 2 else {})
        | {name: estimate(own, "pooled_auc")}
        | {MEASURE_NAMES[key]: estimate(own, key) for key in call_keys(result.classes)[:3]}
        for own in summary["centres"]
    ]
    yield Table("centres", "The main model in each centre, pooled over the folds, with 95% bootstrap intervals.", rows)
    figure = forest([(f"{row['Centre']} ({row['Cohort']})", row[name]) for row in rows], name)
    yield Picture("centres", "The main model's AUC in each centre. The dotted line is chance.", figure)


def volume(result: TrainingResult, summary: Measures) -> Blocks:
    if not (alone := summary["volume_alone"]):
        yield "Left out: the training cohort has no ROI volumes."
        return
    direction = "Each class has its own direction, larger or smaller."
    if len(result.classes) == 2:
        direction = f"A {alone['directions'][result.classes[1]]} ROI speaks for {result.classes[1]}."
    yield (
        f"Many features follow size, so a model should do better than the ROI's volume. {direction} That was decided "
        "on the whole training cohort only, which slightly favours volume in cross-validation."
    )
    name, main = auc_name(result.classes), by_cohort(summary)
    scorers = {summary["main_model"]: main, "ROI volume alone": by_cohort(alone)}
    rows = [
        {"Cohort": cohort, "Score": scorer, "Cases": own[cohort]["cases"], name: estimate(own[cohort], "auc")}
        for cohort in by_cohort(alone)
        for scorer, own in scorers.items()
        if cohort != APPARENT and cohort in own
    ]
    figure = forest([(f"{row['Cohort']}: {row['Score']}", row[name]) for row in rows], name)
    caption = "The main model and volume, with 95% bootstrap intervals. Cross-validation is the mean of the folds."
    yield Picture("volume", caption, figure)
    yield Table("volume", "The numbers of this figure.", rows, shown=False)
    caption = "Each model's pooled AUC minus that of volume, on the cases that have one, with 95% intervals."
    yield Table("volume-comparisons", caption, comparison_rows(alone["comparisons"], result.classes))
