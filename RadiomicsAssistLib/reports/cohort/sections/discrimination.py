"""ROC curves and AUCs of the models and of the single classifiers, and their comparison."""

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.blocks import MEASURE_NAMES, Blocks, Cells, Picture, PValue, Table, shown
from RadiomicsAssistLib.reports.canvas import line_style
from RadiomicsAssistLib.reports.cohort.cells import auc_name, call_keys, cohort_label, estimate, with_delong
from RadiomicsAssistLib.reports.cohort.results import APPARENT, Scores, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, by_cohort, scored_cohorts, side_by_side
from RadiomicsAssistLib.reports.curves import Curve, unit_square
from RadiomicsAssistLib.stats.roc import roc_curve


def roc(result: TrainingResult, summary: Measures) -> Blocks:
    binary, name = len(result.classes) == 2, auc_name(result.classes)
    rows = [
        {"Cohort": cohort_label(cohort), "Model": model}
        | {f"{name}, mean of folds (bootstrap)": estimate(measures, "auc") if "fold_aucs" in measures else None}
        | {f"{name}, pooled (bootstrap)": estimate(measures, "pooled_auc")}
        | ({"AUC, pooled (DeLong)": with_delong(measures)} if binary else {})
        for cohort, models in side_by_side(summary["models"]).items()
        for model, measures in models.items()
    ]
    yield Table("auc", "Areas under the ROC curve, with 95% intervals. Pooled is over all the cohort's cases.", rows)
    yield (
        "Quote the mean of the folds for cross-validation. Pooling mixes the scores of different fits, which biases "
        "the AUC, downwards on noise. The folds' fits also share training cases, which breaks the independence that "
        "DeLong's method assumes. Neither kind of interval refits the model, so in cross-validation both tend to be "
        "too narrow."
    )
    if repeated := [name for name, own in result.cohorts.items() if len(set(own.patients)) < len(own.case_ids)]:
        yield (
            f"Some patients have several cases in: {', '.join(repeated)}. DeLong's intervals and tests, like the other "
            "p-values, take cases to be independent. Prefer the bootstrap intervals there, which resample patients."
        )
    if binary:
        curves = _curves(result, {model.name: model.scores for model in result.models}, summary["models"])
        yield from _picture("roc", "ROC curves, with their pooled AUCs.", curves)
        return
    curves, main = {}, result.models[0]
    for cohort, measures in by_cohort(summary).items():
        outcomes, probabilities = scored_cohorts(result)[cohort].outcomes, main.scores[cohort].probabilities
        curves[cohort] = [
            _curve(label, index, own, outcomes == index, probabilities[:, index])
            for index, (label, own) in enumerate(measures["by_class"].items())
            if own["pooled_auc"] >= 0
        ]
    yield from _picture("roc", "The main model, each class present against the rest, with its pooled AUC.", curves)


def _curve(label: str, index: int, measures: Measures, positive: Array, scores: Array) -> Curve:
    return Curve(f"{shown(measures['pooled_auc'])}  {label}", *roc_curve(positive, scores), line_style(index))


def _curves(result: TrainingResult, scores: dict[str, dict[str, Scores]], blocks: Measures) -> dict[str, list[Curve]]:
    cohorts = scored_cohorts(result)
    return {
        cohort: [
            _curve(
                name, list(scores).index(name), own, cohorts[cohort].outcomes, scores[name][cohort].probabilities[:, 1]
            )
            for name, own in measures.items()
            if own["pooled_auc"] >= 0
        ]
        for cohort, measures in side_by_side(blocks).items()
    }


def _picture(name: str, caption: str, curves: dict[str, list[Curve]]) -> Blocks:
    if undrawn := [cohort_label(cohort) for cohort, own in curves.items() if not own]:
        yield f"There is no ROC curve where only one class is present: {', '.join(undrawn)}."
    if drawn := {cohort_label(cohort): own for cohort, own in curves.items() if own}:
        yield Picture(name, caption, unit_square(drawn, "1 - specificity", "Sensitivity"))


def comparison_rows(pairs: list[Measures], classes: list[str], resampled: bool = True) -> list[Cells]:
    return [
        {"Cohort": pair["cohort"], "First": pair["first"], "Second": pair["second"], "Cases": pair["cases"]}
        | ({"Difference (bootstrap)": estimate(pair, "difference")} if resampled else {})
        | (
            {"Difference (DeLong)": with_delong(pair, "difference"), "z": pair["z"], "p": PValue(pair["p"])}
            if len(classes) == 2
            else {}
        )
        for pair in pairs
    ]


def comparisons(result: TrainingResult, summary: Measures) -> Blocks:
    if not summary["comparisons"]:
        yield "Left out: there is only one model."
        return
    test = "p is by DeLong's paired test, not adjusted for the number of pairs."
    if len(result.classes) > 2:
        test = "DeLong's test does not apply to a macro AUC."
    caption = f"The first model's pooled AUC minus the second's, with 95% intervals. {test}"
    yield Table("comparisons", caption, comparison_rows(summary["comparisons"], result.classes))


def classifiers(result: TrainingResult, summary: Measures) -> Blocks:
    rows = [
        {"Model": model, "Cohort": cohort_label(cohort), "Classifier": name, "Weight": block["weights"].get(name)}
        | {auc_name(result.classes): measures["auc"]}
        | ({"AUC, pooled (DeLong)": with_delong(measures)} if len(result.classes) == 2 else {})
        | {MEASURE_NAMES[key]: measures[key] for key in call_keys(result.classes)}
        for model, block in summary["models"].items()
        for cohort, own in side_by_side(block["classifiers"]).items()
        for name, measures in own.items()
    ]
    if not rows:
        yield "Left out: no model has several classifiers."
        return
    model = next(model for model in result.models if model.classifiers)
    block = summary["models"][model.name]
    held_out = [
        {column: cell for column, cell in row.items() if column != "Model"}
        for row in rows
        if row["Model"] == model.name and row["Cohort"] != cohort_label(APPARENT)
    ]
    caption = f"The classifiers of “{model.name}”, each by itself. Picking the best of them here would be optimistic."
    yield Table("classifiers", caption, held_out)
    yield Table("classifiers-all", "The same for every model, with the apparent figures.", rows, shown=False)
    if len(result.classes) == 2:
        curves = _curves(result, model.classifiers, block["classifiers"])
        curves.pop(APPARENT, None)
        yield from _picture("roc-classifiers", f"The classifiers of “{model.name}”, with their pooled AUCs.", curves)
        if pairs := comparison_rows(block["classifier_comparisons"], result.classes, resampled=False):
            yield Table("classifier-comparisons", "DeLong's test of each pair of them.", pairs, shown=False)
