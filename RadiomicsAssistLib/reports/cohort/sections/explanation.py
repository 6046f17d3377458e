"""What drives a model, and a picture of what it sees."""

import numpy as np

from RadiomicsAssistLib.reports.blocks import Blocks, Picture, Table
from RadiomicsAssistLib.reports.cohort.figures.charts import scatter
from RadiomicsAssistLib.reports.cohort.figures.shap import bar_plot, beeswarm, dependence, force_plots, strongest
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import Measures, training_cohort
from RadiomicsAssistLib.stats.roc import scored_classes

_MOST_EMBEDDED, _LEAST_EMBEDDED = 500, 10


def shap(result: TrainingResult, summary: Measures) -> Blocks:
    explained = {model.name: own for model in result.models if (own := model.attributions) and own.shap.size}
    if not explained:
        yield "Left out: no SHAP values were computed."
        return
    (name, own), binary = next(iter(explained.items())), len(result.classes) == 2
    classes = {index: result.classes[index] for index in scored_classes(len(result.classes))}
    importances = {model: 100 * np.abs(each.shap).mean(axis=0) for model, each in explained.items()}
    importance = importances[name][:, list(classes)]
    yield (
        f"For “{name}”, on {len(own.case_ids)} cases of “{own.cohort}”, in percentage points of the probability of "
        f"{result.classes[1] if binary else 'each class'}. A case's values and the baseline add up to its probability. "
        "They describe the model rather than causes, and correlated features share their credit."
    )
    yield Picture(
        "shap-bar", "The features that matter most.", bar_plot(own.features, importance, list(classes.values()))
    )
    yield Picture("shap-beeswarm", "A dot for each case, coloured by the rank of its value.", beeswarm(own, classes))
    varying = [
        (feature, list(classes)[importance[feature].argmax()])
        for feature in strongest(importance.sum(axis=1), len(own.features))
        if len(np.unique(own.values[np.isfinite(own.values[:, feature]), feature])) > 1
    ]
    if varying:
        caption = "SHAP value against measured value, with a LOWESS curve where there are enough distinct values."
        caption += "" if binary else " Each feature is shown for the class that it moves most."
        yield Picture("shap-dependence", caption, dependence(own, varying[:6], result.classes))
    probabilities = own.baselines + own.shap.sum(axis=1)
    targets = np.ones(len(probabilities), dtype=int) if binary else probabilities.argmax(axis=1)
    order = np.argsort(probabilities[np.arange(len(targets)), targets], kind="stable")
    cases = [(case, targets[case]) for case in dict.fromkeys(order[[-1, len(order) // 2, 0]])]
    caption = (
        f"The cases with the highest, median and lowest probability{'' if binary else ' of their likeliest class'}. "
        "Orange features raise it and blue ones lower it. They meet at the solid line; the dotted line is the baseline."
    )
    yield Picture("shap-force", caption, force_plots(own, cases, result.classes))
    rows = [
        {"model": model, "feature": feature} | {f"points_{label}": values[index] for index, label in classes.items()}
        for model, each in explained.items()
        for feature, values in zip(each.features, importances[model], strict=True)
    ]
    yield Table("shap-importance", "The mean absolute SHAP value of every feature.", rows, shown=False)


def embedding(result: TrainingResult, summary: Measures) -> Blocks:
    if (inputs := result.models[0].inputs) is None:
        yield "Left out: it was not asked for."
        return
    kept = np.sort(np.random.default_rng(result.seed).permutation(len(inputs))[:_MOST_EMBEDDED])
    values = inputs[kept].astype(float)
    values = values[:, np.isfinite(values).all(axis=0)]
    values = values[:, np.ptp(values, axis=0) > 0]
    if len(values) < _LEAST_EMBEDDED or values.shape[1] < 2:
        yield f"Left out: it needs {_LEAST_EMBEDDED} cases, and two complete features that vary."
        return
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    # Threads would add up in an order of their own, and t-SNE magnifies the difference.
    with threadpool_limits(1):
        method = TSNE(perplexity=min(30, (len(values) - 1) / 3), max_iter=400, angle=0.8, random_state=result.seed)
        points = method.fit_transform((values - values.mean(axis=0)) / values.std(axis=0))
    caption = (
        f"{len(values)} training cases, by the main model's standardised inputs. t-SNE is only a picture: no model "
        "uses it, and its distances mean little. Features chosen on these very cases can part the classes even in "
        "noise."
    )
    yield Picture("t-sne", caption, scatter(points, training_cohort(result).outcomes[kept], result.classes))
