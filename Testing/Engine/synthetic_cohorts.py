"""Made-up cohorts, and training on them without files or a report."""

import csv

import numpy as np

from RadiomicsAssistLib.reports.cohort.results import CROSS_VALIDATION
from RadiomicsAssistLib.stats.roc import auc, scored_classes
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.fitting import Front, Method, first_sample
from RadiomicsAssistLib.training.model_building import Combination, build_model
from RadiomicsAssistLib.training.pipelines import expand
from RadiomicsAssistLib.training.search import left_out_sets, try_pipelines
from RadiomicsAssistLib.training.splitting import assign_folds


def dataset(seed, cases=120, features=10, signal=1.0, classes=2):
    """The first five features decide the outcome, three of them together."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(cases, features)).astype(np.float32)
    score = 2 * values[:, 0] - values[:, 1] + 3 * (values[:, 2:5] > -0.5).all(axis=1)
    score = signal * score + random.logistic(size=cases)
    outcomes = np.digitize(score, np.quantile(score, np.arange(1, classes) / classes + 0.05))
    names, kinds = [f"f{number}" for number in range(features)], np.full(features, "table", object)
    return Dataset(names, values, np.zeros(features, int), kinds, outcomes, np.arange(cases))


def sample_of(data):
    return first_sample(data, Front(data, Method([])), seed=0)


def build(data, steps=(), classifiers=None, rule="best", vote_size=None, folds=3, tests=None):
    method = Method(expand(list(steps), classifiers or {"logistic": None}))
    fold_of = assign_folds(data.outcomes, data.patients, folds, 0)
    trials = {left_out: try_pipelines(data, method, fold_of, left_out) for left_out in left_out_sets(folds)}
    return build_model("synthetic", data, tests or {}, method, Combination(rule, vote_size), fold_of, trials)


def nested_auc(data, built):
    scores = built.result.scores[CROSS_VALIDATION]
    folds = [scores.folds == fold for fold in np.unique(scores.folds)]
    classes = scored_classes(scores.probabilities.shape[1])
    return np.mean(
        [auc(data.outcomes[rows] == one, scores.probabilities[rows, one]) for rows in folds for one in classes]
    )


def columns_of(data, **further):
    ids = [f"{number:03}" for number in range(len(data.outcomes))]
    return {"case_id": ids, "outcome": data.outcomes, **dict(zip(data.features, data.values.T, strict=True)), **further}


def write_columns(path, columns, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([columns, *zip(*columns.values(), strict=True)])
    return path
