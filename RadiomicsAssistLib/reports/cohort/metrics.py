"""The figures of a training run, as metrics.json holds them and the report shows them."""

from itertools import combinations

import numpy as np

from RadiomicsAssistLib.reports.cohort.confounders import centre_measures, volume_alone
from RadiomicsAssistLib.reports.cohort.evaluation import basic_measures, full_measures
from RadiomicsAssistLib.reports.cohort.results import APPARENT, CROSS_VALIDATION, ModelResult, Scores, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import (
    Measures,
    Ranking,
    Rankings,
    Sample,
    by_cohort,
    compare,
    nested,
    scored_cohorts,
)
from RadiomicsAssistLib.reports.json_values import json_safe


def summarize(result: TrainingResult) -> Measures:
    """Plain JSON values, with None for what is undefined. The top level describes the main model."""
    return json_safe(analyze(result))  # type: ignore[no-any-return]


def analyze(result: TrainingResult) -> Measures:
    """The summary while it still has arrays and NaN."""
    samples = {
        name: Sample(np.asarray(cohort.outcomes, dtype=int), np.asarray(cohort.patients), result.seed)
        for name, cohort in scored_cohorts(result).items()
        if cohort.case_ids
    }
    samples[APPARENT] = samples[CROSS_VALIDATION]
    rankings = {model.name: _rankings(model.scores, samples, resampled=True) for model in result.models}
    models = {model.name: _model(result, model, rankings[model.name], samples) for model in result.models}
    main = result.models[0].name
    return {
        "title": result.title,
        "outcome": result.outcome,
        "main_model": main,
        **nested(by_cohort(models[main])),
        "models": models,
        "comparisons": _pairwise(rankings),
        "centres": centre_measures(result, rankings[main]),
        "volume_alone": volume_alone(result, rankings),
        "classes": result.classes,
        "findings": result.findings,
        "seed": result.seed,
        "versions": result.versions,
    }


def _rankings(scores: dict[str, Scores], samples: dict[str, Sample], resampled: bool) -> Rankings:
    return {
        name: Ranking(sample, np.asarray(scores[name].probabilities, dtype=float), scores[name].folds, resampled)
        for name, sample in samples.items()
        if name in scores
    }


def _model(result: TrainingResult, model: ModelResult, rankings: Rankings, samples: dict[str, Sample]) -> Measures:
    measures = {
        name: full_measures(ranking, model.scores[name].predicted, result.classes, fitted_here=name == APPARENT)
        for name, ranking in rankings.items()
    }
    # There can be sixty of these, so they go without the bootstrap.
    alone = {name: _rankings(scores, samples, resampled=False) for name, scores in model.classifiers.items()}
    apparent = measures[APPARENT]["auc"] if APPARENT in measures else np.nan
    return {
        "pipeline": model.pipeline,
        "features": model.features,
        "threshold": model.threshold,
        "weights": model.weights,
        **nested(measures),
        "gaps": {name: apparent - block["auc"] for name, block in measures.items() if name != APPARENT},
        "classifiers": {
            classifier: nested({name: basic_measures(own, scores[name].predicted) for name, own in ranked.items()})
            for (classifier, ranked), scores in zip(alone.items(), model.classifiers.values(), strict=True)
        },
        "classifier_comparisons": _pairwise(alone) if model is result.models[0] else [],
    }


def _pairwise(rankings: dict[str, Rankings]) -> list[Measures]:
    cohorts = dict.fromkeys(name for own in rankings.values() for name in own if name != APPARENT)
    return [
        {"cohort": name, "first": first, "second": second, **compare(rankings[first][name], rankings[second][name])}
        for name in cohorts
        for first, second in combinations([model for model in rankings if name in rankings[model]], 2)
    ]
