"""Whether the probabilities can be believed, and whether acting on them would help."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import Blocks, Cells, Picture, PValue, Table
from RadiomicsAssistLib.reports.canvas import MUTED, line_style, marker
from RadiomicsAssistLib.reports.cohort.cells import cohort_label, estimate
from RadiomicsAssistLib.reports.cohort.results import APPARENT, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, by_cohort, scored_cohorts, side_by_side
from RadiomicsAssistLib.reports.curves import REFERENCE, Curve, decision_panels, unit_square
from RadiomicsAssistLib.stats.decision import net_benefit
from RadiomicsAssistLib.stats.roc import scored_classes

_THRESHOLDS = np.arange(1, 100) / 100


def calibration(result: TrainingResult, summary: Measures) -> Blocks:
    cohorts, names = side_by_side(summary["models"]), list(summary["models"])
    if len(result.classes) > 2:
        yield (
            "With several classes, the curve, slope, intercept and test set the probability of the likeliest class "
            "against how often it was right. The Brier score is summed over the classes, from 0 to 2."
        )
    curves: dict[str, list[Curve]] = {}
    rows, points = [], []
    for cohort, models in cohorts.items():
        for model, measures in models.items():
            where = {"Cohort": cohort_label(cohort), "Model": model}
            rows.append(where | {"Brier score": estimate(measures, "brier")} | _cells(measures["calibration"]))
            curve, index = measures["calibration"]["curve"], names.index(model)
            points += [where | dict(zip(curve, point, strict=True)) for point in zip(*curve.values(), strict=True)]
            if cohort != APPARENT:
                style = line_style(index) | {"marker": marker(index), "linewidth": 1}
                curves.setdefault(cohort, []).append(Curve(model, curve["predicted"], curve["observed"], style))
    caption = "Calibration in up to ten groups of equal size. The diagonal is perfect."
    yield Picture("calibration", caption, unit_square(curves, "Predicted probability", "Observed share"))
    caption = (
        "A slope below 1 means that the probabilities are too extreme. The intercept, with the slope held at 1, is "
        "above 0 where they are too low. Hosmer-Lemeshow (HL) has as many degrees of freedom as groups, and two fewer "
        "on the cases that were fitted. With few cases it has little power, and with small expected counts its p is "
        "rough."
    )
    yield Table("calibration", caption, rows)
    yield Table("calibration-curves", "The points of the curves.", points, shown=False)
    if len(result.classes) > 2:
        rows = [
            {"Cohort": cohort_label(cohort), "Class": name, "Cases": own["cases"]} | _cells(own["calibration"])
            for cohort, measures in by_cohort(summary).items()
            for name, own in measures["by_class"].items()
        ]
        yield Table("calibration-classes", "The main model's calibration for each class.", rows, shown=False)


def _cells(measures: Measures) -> Cells:
    test = measures["hosmer_lemeshow"]
    line = {"Slope": measures["slope"], "Intercept": measures["intercept"]}
    return line | {"HL chi-squared": test["chi2"], "HL df": test["df"], "HL p": PValue(test["p"])}


def decision_curves(result: TrainingResult, summary: Measures) -> Blocks:
    curves = {
        cohort: {
            result.classes[index]: own
            for index in scored_classes(len(result.classes))
            if (own := _benefits(result, cohort, index))
        }
        for cohort in side_by_side(summary["models"])
        if cohort != APPARENT
    }
    if undrawn := [cohort for cohort, own in curves.items() if not own]:
        yield f"There is no decision curve where only one class is present: {', '.join(undrawn)}."
    if not (curves := {cohort: own for cohort, own in curves.items() if own}):
        return
    yield (
        "A model helps at the thresholds where its net benefit is above both treating all and treating none. The "
        "curves hold only at the cohort's prevalence."
    )
    if len(result.classes) == 2:
        figure = decision_panels({cohort: own[result.classes[1]] for cohort, own in curves.items()})
        yield Picture("decision-curves", f"Net benefit of acting on the probability of {result.classes[1]}.", figure)
    else:
        for place, (cohort, classes) in enumerate(curves.items(), start=1):
            caption = f"Net benefit for each class present against the rest: {cohort}."
            yield Picture(f"decision-curves-{place}", caption, decision_panels(classes))
    rows = [
        {"cohort": cohort, "class": name, "threshold": threshold}
        | {f"net_benefit_{curve.label}": curve.y[place] for curve in own}
        for cohort, classes in curves.items()
        for name, own in classes.items()
        for place, threshold in enumerate(_THRESHOLDS)
    ]
    yield Table("decision-curves", "The points of the curves.", rows, shown=False)


def _benefits(result: TrainingResult, cohort: str, index: int) -> list[Curve]:
    positive = scored_cohorts(result)[cohort].outcomes == index
    if positive.all() or not positive.any():
        return []
    strategies = [
        (model.name, model.scores[cohort].probabilities[:, index], line_style(place))
        for place, model in enumerate(result.models)
        if cohort in model.scores
    ]
    strategies += [
        ("Treat all", np.ones(len(positive)), {"color": MUTED, "linewidth": 1}),
        ("Treat none", np.zeros(len(positive)), REFERENCE),
    ]
    return [
        Curve(name, _THRESHOLDS, net_benefit(positive, risks, _THRESHOLDS), style) for name, risks, style in strategies
    ]
