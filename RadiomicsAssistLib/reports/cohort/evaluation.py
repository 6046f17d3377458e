"""All the measures of one model on one set of cases."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.cohort.samples import Measures, Ranking, intervals_of
from RadiomicsAssistLib.stats.calibration import calibration_line, hosmer_lemeshow, risk_groups, squared_errors
from RadiomicsAssistLib.stats.classification import call_measures, class_measures, confusion_matrices


def basic_measures(ranking: Ranking, predicted: Array) -> Measures:
    """Discrimination, the calls and the Brier score."""
    outcomes, weights = ranking.sample.outcomes, ranking.weights
    confusions = confusion_matrices(outcomes, predicted, ranking.scores.shape[1], weights)
    draws = call_measures(confusions)
    draws["brier"] = np.einsum("ij,j->i", weights, squared_errors(outcomes, ranking.scores)) / weights.sum(axis=1)
    measures = ranking.measures()
    measures["intervals"] |= intervals_of(draws)
    return measures | {name: values[0] for name, values in draws.items()} | {"confusion": confusions[0].astype(int)}


def full_measures(ranking: Ranking, predicted: Array, classes: list[str], fitted_here: bool) -> Measures:
    """Also calibration and, with more than two classes, each class against the rest."""
    measures, outcomes, probabilities = basic_measures(ranking, predicted), ranking.sample.outcomes, ranking.scores
    if ranking.binary:
        return measures | {"calibration": _calibration(outcomes, probabilities[:, 1], fitted_here)}
    right = probabilities.argmax(axis=1) == outcomes
    calls = class_measures(measures["confusion"])
    by_class = {
        name: {
            "cases": measures["class_counts"][index],
            "pooled_auc": ranking.class_aucs[0, index],
            "intervals": intervals_of({"pooled_auc": ranking.class_aucs[:, index]}),
            **{measure: values[index] for measure, values in calls.items()},
            "calibration": _calibration(outcomes == index, probabilities[:, index], fitted_here),
        }
        for index, name in enumerate(classes)
    }
    return measures | {"calibration": _calibration(right, probabilities.max(axis=1), fitted_here), "by_class": by_class}


def _calibration(outcomes: Array, risks: Array, fitted_here: bool) -> Measures:
    groups = risk_groups(outcomes, risks)
    return {
        **calibration_line(outcomes, risks),
        "hosmer_lemeshow": hosmer_lemeshow(groups, fitted_here),
        "curve": {
            "cases": groups.sizes,
            "predicted": groups.expected / groups.sizes,
            "observed": groups.observed / groups.sizes,
        },
    }
