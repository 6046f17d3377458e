"""The calls that the models make: their measures, confusion matrices, and each case's."""

from RadiomicsAssistLib.reports.blocks import CLASS_MEASURES, MEASURE_NAMES, Blocks, Picture, Table
from RadiomicsAssistLib.reports.cohort.cells import call_keys, cohort_label, estimate
from RadiomicsAssistLib.reports.cohort.figures.charts import confusion_panels
from RadiomicsAssistLib.reports.cohort.results import APPARENT, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, by_cohort, scored_cohorts, side_by_side
from RadiomicsAssistLib.reports.curves import radar


def classification(result: TrainingResult, summary: Measures) -> Blocks:
    keys, cohorts = call_keys(result.classes), side_by_side(summary["models"])
    held_out = {cohort: measures for cohort, measures in by_cohort(summary).items() if cohort != APPARENT}
    rule = "Each case is called as its likeliest class. Means are over the classes present in the cohort."
    if len(result.classes) == 2:
        rule = (
            "Thresholds come from training cases only, and in cross-validation from outside the scored fold. "
            "PPV and NPV hold only at the cohort's prevalence."
        )
    rows = [
        {"Cohort": cohort_label(cohort), "Model": model} | {MEASURE_NAMES[key]: estimate(measures, key) for key in keys}
        for cohort, models in cohorts.items()
        for model, measures in models.items()
    ]
    yield Table("classification", f"With 95% bootstrap intervals. {rule}", rows)
    if len(result.classes) > 2:
        rows = [
            {"Cohort": cohort, "Class": name, "Cases": own["cases"], "AUC, pooled": estimate(own, "pooled_auc")}
            | {MEASURE_NAMES[key]: own[key] for key in CLASS_MEASURES}
            for cohort, measures in held_out.items()
            for name, own in measures["by_class"].items()
        ]
        yield Table("classes", "The main model, each class against the rest. Few cases make a figure unsteady.", rows)
    matrices = {cohort: measures["confusion"] for cohort, measures in held_out.items()}
    caption = "Confusion matrices of the main model. Rows are the true classes; the shade is the share of the row."
    yield Picture("confusion", caption, confusion_panels(matrices, result.classes))
    rows = [
        {"model": model, "cohort": cohort, "true": true}
        | {f"called_{called}": count for called, count in zip(result.classes, counts, strict=True)}
        for cohort, models in cohorts.items()
        for model, measures in models.items()
        for true, counts in zip(result.classes, measures["confusion"], strict=True)
    ]
    yield Table("confusion", "The confusion matrices of every model.", rows, shown=False)
    spokes = ["auc", *keys]
    values = {
        cohort: {model: [measures[key] for key in spokes] for model, measures in models.items()}
        for cohort, models in cohorts.items()
        if cohort != APPARENT
    }
    figure = radar([MEASURE_NAMES[key] for key in spokes], values, list(summary["models"]))
    yield Picture("radar", "The measures side by side, from 0 at the centre to 1 at the rim.", figure)


def predictions(result: TrainingResult, summary: Measures) -> Blocks:
    rows = [
        {
            "model": model.name,
            "cohort": name,
            "case_id": case,
            "patient": cohort.patients[place],
            "centre": None if cohort.centres is None else cohort.centres[place],
            "fold": None if scores.folds is None else scores.folds[place],
            "outcome": result.classes[cohort.outcomes[place]],
            "predicted": result.classes[int(scores.predicted[place])],
        }
        | {f"p_{label}": value for label, value in zip(result.classes, scores.probabilities[place], strict=True)}
        for model in result.models
        for name, cohort in scored_cohorts(result).items()
        if (scores := model.scores.get(name))
        for place, case in enumerate(cohort.case_ids)
    ]
    yield Table("predictions", "Every model's probabilities and call for each case.", rows, shown=False)
