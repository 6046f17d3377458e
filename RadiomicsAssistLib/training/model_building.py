"""One model: searched, validated, fitted on all training cases, and then put to the test cohorts."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.vote import Vote, calls
from RadiomicsAssistLib.reports.cohort.results import APPARENT, CROSS_VALIDATION, LassoPath, ModelResult, Scores
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.export import export
from RadiomicsAssistLib.training.fitting import Fitted, Front, Method, first_sample, fit_all, steady
from RadiomicsAssistLib.training.pipelines import describe
from RadiomicsAssistLib.training.search import Choice, Ranking, Rule, Trial

_WHOLE, _UNHARMONISED = object(), object()
# By the folds that were left out.
Trials = dict[tuple[int, ...], dict[int, Trial]]


@dataclass(frozen=True)
class Combination:
    rule: Rule
    vote_size: int | None = None


@dataclass(frozen=True)
class Built:
    result: ModelResult
    vote: Vote
    graphs: dict[str, bytes]
    # The cross-validation again, with every case taken to come from an unseen centre.
    unharmonised: Scores


def stored_rows(ensemble: Ensemble, dataset: Dataset) -> tuple[Array, Array]:
    """The model's features as measured, and as prepared for it."""
    place = {name: column for column, name in enumerate(dataset.features)}
    values = dataset.values[:, [place[name] for name in ensemble.vote.features]]
    return values, ensemble.prepared(values, dataset.centres)


def build_model(
    name: str,
    training: Dataset,
    tests: dict[str, Dataset],
    method: Method,
    combination: Combination,
    folds: Array,
    trials: Trials,
    centre_field: str | None = None,
) -> Built:
    pipelines, cohorts = method.pipelines, {APPARENT: training, **tests}
    with steady():
        validated = _cross_validated(method, combination, folds, trials)
        ranking = Ranking([trials[fold,][fold] for fold in range(folds.max() + 1)], pipelines)
        choice, winners = ranking.choose(combination.rule, combination.vote_size), ranking.winners(combination.rule)
        needed, front = sorted({*choice.members, *winners.values()}), Front(training, method)
        encoded = {cohort: front(dataset.values, dataset.centres) for cohort, dataset in cohorts.items()}
        fitting = fit_all(
            first_sample(training, front, method.seed), [pipelines[i] for i in needed], np.vstack([*encoded.values()])
        )
        fits = {needed[place]: fitted for place, fitted in fitting}
        members = {pipelines[index].classifier.name: fits[index] for index in choice.members}
        vote, graphs = export(training, front, members, choice, centre_field)

        # The test cohorts are scored by what is saved, not by what is in memory.
        ensemble, scores = Ensemble(vote, graphs), {CROSS_VALIDATION: validated[_WHOLE]}
        for cohort, dataset in cohorts.items():
            probabilities = ensemble.probabilities(stored_rows(ensemble, dataset)[1])
            scores[cohort] = Scores(probabilities, calls(probabilities, vote.threshold))
        alone = {
            classifier: {CROSS_VALIDATION: validated[classifier]}
            | _alone(ranking.settle([index]), fits[index], encoded)
            for classifier, index in winners.items()
            if len(winners) > 1
        }
    lead = fits[max(choice.members, key=lambda index: ranking.aucs[index])]
    lead_steps = next(pipelines[index].steps for index in choice.members if fits[index] is lead)
    result = ModelResult(
        name=name,
        pipeline=describe([pipelines[index] for index in choice.members], choice.weights),
        features=vote.features,
        threshold=vote.threshold,
        scores=scores,
        classifiers=alone,
        weights=vote.weights,
        feature_flow=[("all", encoded[APPARENT].shape[1]), *zip(map(str, lead_steps), lead.widths, strict=True)],
        search=[
            {
                "pipeline": str(pipeline),
                "features": float(width),
                "inner_auc": float(auc),
                "standard_error": float(error),
                "chosen": index in choice.members,
            }
            for index, (pipeline, width, auc, error) in enumerate(
                zip(pipelines, ranking.widths, ranking.aucs, ranking.errors, strict=True)
            )
        ],
        lasso=_lasso_path(lead, encoded),
        inputs=lead.sample.values[: len(training.values)],
    )
    return Built(result, vote, graphs, validated[_UNHARMONISED])


def _cross_validated(method: Method, combination: Combination, folds: Array, trials: Trials) -> dict[object, Scores]:
    """Of the whole procedure, and of each classifier under its name."""
    parts, count = defaultdict[object, list[tuple[Array, Array]]](list), folds.max() + 1
    for fold in range(count):
        inner = [trials[min(fold, other), max(fold, other)][other] for other in range(count) if other != fold]
        ranking, outer = Ranking(inner, method.pipelines), trials[fold,][fold]
        choice = ranking.choose(combination.rule, combination.vote_size)
        parts[_WHOLE].append(choice.apply(outer.probabilities))
        parts[_UNHARMONISED].append(choice.apply(outer.unharmonised))
        for name, index in ranking.winners(combination.rule).items():
            parts[name].append(ranking.settle([index]).apply(outer.probabilities))
    back = np.argsort(np.argsort(folds, kind="stable"))
    return {
        key: Scores(np.vstack([p for p, _ in pieces])[back], np.concatenate([c for _, c in pieces])[back], folds)
        for key, pieces in parts.items()
    }


def _alone(choice: Choice, fitted: Fitted, cohorts: dict[str, Array]) -> dict[str, Scores]:
    pieces = np.split(fitted.probabilities, np.cumsum([len(rows) for rows in cohorts.values()])[:-1])
    single = Choice([0], choice.weights, choice.slope, choice.intercepts, choice.threshold)
    return {cohort: Scores(*single.apply(piece[None])) for cohort, piece in zip(cohorts, pieces, strict=True)}


def _lasso_path(fitted: Fitted, cohorts: dict[str, Array]) -> LassoPath | None:
    """A Rad-score is for two classes."""
    if not (fit := fitted.sample.details.get("lasso")) or len(fit.intercepts) > 1:
        return None
    rad_scores = {cohort: fit.rad_scores(rows) for cohort, rows in cohorts.items()}
    return LassoPath(
        fit.features,
        fit.penalties,
        fit.coefficients[..., 0],
        fit.errors,
        fit.chosen,
        float(fit.intercepts[0]),
        rad_scores,
    )
