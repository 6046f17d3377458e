"""Cross-validating the whole fitting procedure, through the graphs that a model file would hold."""

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import brier_score_loss, roc_auc_score

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.training.soft_vote import Table, fit_calibration, fit_soft_vote

_BOOTSTRAP_SAMPLES = 1000


def cross_validate(table: Table, repeats: int, comparator: Array) -> dict[str, float]:
    """Means over `repeats` patient-grouped splits, beside the AUC of `comparator`, a single score for each case."""
    splits = [(repeat, training, test) for repeat in range(repeats) for training, test in table.folds(seed=repeat)]
    results = Parallel(n_jobs=-1)(delayed(_held_out)(table, training, test) for _, training, test in splits)
    probabilities = np.empty((repeats, len(table.outcomes)))
    calls = np.empty(probabilities.shape, bool)
    for (repeat, _, test), result in zip(splits, results, strict=True):
        probabilities[repeat, test], calls[repeat, test] = result

    positive = table.outcomes == 1
    aucs = [roc_auc_score(positive, repeat) for repeat in probabilities]
    auc_samples, gain_samples = _bootstrap(table, probabilities, comparator)
    metrics = {
        "auc": np.mean(aucs),
        "auc_worst_repeat": min(aucs),
        "auc_best_repeat": max(aucs),
        "auc_low": np.quantile(auc_samples, 0.025),
        "auc_high": np.quantile(auc_samples, 0.975),
        "comparator_auc": roc_auc_score(positive, comparator),
        "gain_low": np.quantile(gain_samples, 0.025),
        "gain_high": np.quantile(gain_samples, 0.975),
        "brier": np.mean([brier_score_loss(positive, repeat) for repeat in probabilities]),
        "calibration_slope": np.mean([fit_calibration(repeat, positive)[0] for repeat in probabilities]),
        "sensitivity": calls[:, positive].mean(),
        "specificity": 1 - calls[:, ~positive].mean(),
    }
    return {name: round(float(value), 4) for name, value in metrics.items()}


def _held_out(table: Table, training: Array, test: Array) -> tuple[Array, Array]:
    vote, graphs = fit_soft_vote(table.rows(training))
    columns = [table.features.index(name) for name in vote.features]
    probabilities = Ensemble(vote, graphs).probabilities(table.values[test][:, columns])
    return probabilities, probabilities >= vote.threshold


def _bootstrap(table: Table, probabilities: Array, comparator: Array) -> tuple[Array, Array]:
    """The AUC, and its gain over the comparator, on patients drawn with replacement."""
    patients, patient_of = np.unique(table.patients, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(
        len(patients), np.ones(len(patients)) / len(patients), _BOOTSTRAP_SAMPLES
    )
    aucs = np.array(
        [
            [roc_auc_score(table.outcomes, scores, sample_weight=weights) for scores in (comparator, *probabilities)]
            for weights in draws[:, patient_of]
        ]
    )
    return aucs[:, 1:].mean(axis=1), aucs[:, 1:].mean(axis=1) - aucs[:, 0]
