"""The headline figures, and which cases they rest on."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Picture, Table, shown
from RadiomicsAssistLib.reports.cohort.cells import auc_name, call_keys, estimate
from RadiomicsAssistLib.reports.cohort.figures.charts import flow_chart
from RadiomicsAssistLib.reports.cohort.results import APPARENT, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, by_cohort


def headline(result: TrainingResult, summary: Measures) -> Blocks:
    main, name = result.models[0], auc_name(result.classes)
    task = f"{len(result.classes)} classes"
    if len(result.classes) == 2:
        task = f"{result.classes[1]} (positive) against {result.classes[0]}"
    yield f"The outcome is {result.outcome}: {task}. The main model is “{main.name}”: {main.pipeline.rstrip('.')}."
    rows = [
        {
            "Cohort": cohort,
            "Cases": measures["cases"],
            "Patients": measures["patients"],
            name: estimate(measures, "auc"),
        }
        | {MEASURE_NAMES[key]: estimate(measures, key) for key in call_keys(result.classes)[:3]}
        for cohort, measures in by_cohort(summary).items()
        if cohort != APPARENT
    ]
    caption = "The main model on cases that it was not fitted on, with 95% bootstrap intervals."
    yield Table("summary", f"{caption} The cross-validated AUC is the mean of the outer folds' AUCs.", rows)
    if undefined := np.isnan(summary["cross_validation"].get("fold_aucs", [])).sum():
        yield f"Folds that hold only one class have no AUC and are not in the mean: there are {undefined}."
    if not summary["tests"]:
        yield "The main model was scored on no test cohort, so nothing here shows how it does elsewhere."
    if (volume := summary["volume_alone"]) and volume["cross_validation"]:
        own = volume["cross_validation"]
        yield f"On these folds, ROI volume alone has an AUC of {shown(estimate(own, 'auc'))} in {own['cases']} cases."
    yield "Throughout, a dash marks what the data leave undefined, such as an AUC where only one class is present."


def case_flow(result: TrainingResult, summary: Measures) -> Blocks:
    excluded = [f"{reason}: {len(cases)}" for reason, cases in result.exclusions.items() if cases]
    rows, boxes = [], []
    for place, (name, cohort) in enumerate(result.cohorts.items()):
        role, cases, patients = "Test" if place else "Training", len(cohort.case_ids), len(np.unique(cohort.patients))
        counts = {f"{label} (n)": int(np.sum(cohort.outcomes == index)) for index, label in enumerate(result.classes)}
        rows.append({"Cohort": name, "Role": role, "Cases": cases, "Patients": patients} | counts)
        boxes.append([f"{role} cohort: {name}", f"{cases} cases, {patients} patients"])
    figure = flow_chart(
        f"{result.listed_cases} cases listed", ["Left out", *excluded] if excluded else ["None left out"], boxes
    )
    yield Picture("case-flow", "From the list of cases to the cohorts.", figure)
    yield Table("case-flow", "The cohorts, with their cases by outcome.", rows)
    if excluded:
        cases_left = [{"case_id": case, "reason": reason} for reason, ids in result.exclusions.items() for case in ids]
        yield Table("exclusions", "Each case that was left out, with the reason.", cases_left, shown=False)
