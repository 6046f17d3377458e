"""What each model is made of, and how it was chosen."""

from RadiomicsAssistLib.reports.blocks import Blocks, Cells, Picture, Quantity, Table
from RadiomicsAssistLib.reports.cohort.cells import cohort_label
from RadiomicsAssistLib.reports.cohort.figures.lasso import MOST_NAMED, path_plot, rad_score_plot
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, scored_cohorts

_BEST_SHOWN = 5


def models(result: TrainingResult, summary: Measures) -> Blocks:
    rows = [
        {
            "Model": model.name,
            "Pipeline": model.pipeline,
            "Features after each step": " → ".join(f"{step}: {count}" for step, count in model.feature_flow) or None,
            "Features": len(model.features),
            "Threshold": model.threshold,
        }
        for model in result.models
    ]
    yield Table("models", "The models, as fitted on the whole training cohort. The first is the main one.", rows)
    features = [{"model": model.name, "feature": name} for model in result.models for name in model.features]
    if features:
        yield Table("features", "The features of each model.", features, shown=False)
    if search := [{"model": model.name, **row} for model in result.models for row in model.search]:
        yield (
            "The search's scores are no estimate of performance: they chose the pipeline, and the best of many scores "
            "is partly luck."
        )
        yield Table("search", "Every pipeline that was tried.", search, shown=False)
    if len(tried := result.models[0].search) > 1:
        best = sorted(tried, key=lambda row: -_score(row))[:_BEST_SHOWN]
        best += [row for row in tried if row["chosen"] in (True, "yes") and row not in best]
        yield Table("search-best", "The main model's highest search scores. Not estimates of performance.", best)


def _score(row: Cells) -> float:
    """A pipeline that failed sorts last."""
    score = row["inner_auc"]
    return float(score) if not isinstance(score, str) and score >= 0 else -1


def lasso(result: TrainingResult, summary: Measures) -> Blocks:
    paths = {model.name: model.lasso for model in result.models if model.lasso}
    if not paths:
        yield "Left out: no model chose its features by LASSO."
        return
    name, path = next(iter(paths.items()))
    caption = (
        f"The LASSO of “{name}” on the training cohort, with the standard error over its folds. The dotted line is the "
        f"chosen penalty, {path.penalties[path.chosen]:.3g}. Up to {MOST_NAMED} of the kept features are named."
    )
    yield Picture("lasso-path", caption, path_plot(path))
    terms = [
        {"Model": model, "Term": term, "Coefficient": Quantity(value)}
        for model, own in paths.items()
        for term, value in [
            ("(intercept)", own.intercept),
            *zip(own.features, own.coefficients[own.chosen], strict=True),
        ]
        if value or term == "(intercept)"
    ]
    caption = "The Rad-score is the intercept plus each coefficient times its feature, scaled as the LASSO saw it."
    yield Table("rad-score-formula", caption, terms)
    cohorts, training = scored_cohorts(result) | result.cohorts, next(iter(result.cohorts))
    drawn = {
        f"{cohort} (apparent, optimistic)" if cohort == training else cohort_label(cohort): (
            scores,
            cohorts[cohort].outcomes,
        )
        for cohort, scores in path.rad_scores.items()
        if len(scores)
    }
    if drawn:
        caption = f"The Rad-score of “{name}” for each case. Bars start at the median of the first panel."
        yield Picture("rad-scores", caption, rad_score_plot(drawn, result.classes))
        rows = [
            {"model": model, "cohort": cohort, "case_id": case, "rad_score": score}
            for model, own in paths.items()
            for cohort, scores in own.rad_scores.items()
            for case, score in zip(cohorts[cohort].case_ids, scores, strict=True)
        ]
        yield Table("rad-scores", "Each case's Rad-score.", rows, shown=False)
