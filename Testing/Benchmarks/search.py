"""The orbit protocol's 2,400 pipelines in five folds on 166 x 5,064, beside a plain scikit-learn loop. One thread.

`python search.py [SAMPLED_FITS]`. The table is synthetic. The loop is timed on a random sample of its 12,000 fits, with
each classifier and each ranking equally often, and every sampled fit's scores are compared with ours.
"""

import os
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Engine")]

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from scipy.stats import kruskal
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectKBest, f_classif
from sklearn.metrics import pairwise_distances, roc_auc_score
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from RadiomicsAssistLib.training.classifiers import Classifier
from RadiomicsAssistLib.training.fitting import Method
from RadiomicsAssistLib.training.protocol import load_protocol
from RadiomicsAssistLib.training.run import pipelines_of
from RadiomicsAssistLib.training.search import try_pipelines
from RadiomicsAssistLib.training.splitting import assign_folds
from synthetic_cohorts import dataset


class DropCorrelated(TransformerMixin, BaseEstimator):
    def fit(self, values, outcomes):
        correlations, self.kept_ = np.abs(np.corrcoef(values, rowvar=False)), np.zeros(values.shape[1], bool)
        for column in np.argsort(-f_classif(values, outcomes)[0]):
            self.kept_[column] = not (correlations[column] > 0.99)[self.kept_].any()
        return self

    def transform(self, values):
        return values[:, self.kept_]


def relief(values, outcomes):
    values = MinMaxScaler().fit_transform(values)
    distances, scores = pairwise_distances(values, metric="manhattan"), np.zeros(values.shape[1])
    for case, order in enumerate(np.argsort(distances, axis=1)[:, 1:]):
        for sign, is_alike in ((-1, True), (1, False)):
            near = order[(outcomes[order] == outcomes[case]) == is_alike][:10]
            scores += sign * np.abs(values[near] - values[case]).mean(axis=0)
    return scores


def plain_steps(pipeline, cases):
    scaling, _, reduction, ranking = pipeline.steps
    scalers = {
        "z-score": [StandardScaler()],
        "min-max": [MinMaxScaler()],
        "mean": [MinMaxScaler(), StandardScaler(with_std=False)],
    }
    selectors = {
        "Anova": SelectKBest(k=ranking.count),
        "KruskalWallis": SelectKBest(lambda x, y: kruskal(x[y == 0], x[y == 1]).statistic, k=ranking.count),
        "Relief": SelectKBest(relief, k=ranking.count),
        "Rfe": RFE(SVC(kernel="linear"), n_features_to_select=ranking.count, step=0.05),
    }
    reducer = PCA(cases - 1, svd_solver="full") if type(reduction).__name__ == "Pca" else DropCorrelated()
    single = FunctionTransformer(np.float32)
    return [*scalers[scaling.method], SMOTE(random_state=0), reducer, selectors[type(ranking).__name__], single]


def counted(function, spent):
    def call(*arguments):
        started = time.process_time()
        result = function(*arguments)
        spent[0] += time.process_time() - started
        return result

    return call


def ours(data, pipelines, folds):
    """The trials, the whole time, and the part of it spent in classifiers."""
    whole, part = [0.0], [0.0]
    fit = counted(Classifier.fit, part)
    Classifier.fit = lambda *given: SimpleNamespace(predict_proba=counted(fit(*given).predict_proba, part))
    trials = [counted(try_pipelines, whole)(data, Method(pipelines), folds, (fold,))[fold] for fold in range(5)]
    return trials, whole[0], part[0]


def main(sampled=80):
    warnings.simplefilter("ignore")
    data, pipelines = dataset(0, 166, 5064), pipelines_of(load_protocol("orbit-mri"))
    # As in radiomics, many features nearly repeat another.
    data.values[:, 3000:] = data.values[:, :2064] + 0.1 * data.values[:, 3000:]
    folds, values = assign_folds(data.outcomes, data.patients, 5, 0), data.values.astype(float)
    try_pipelines(data.columns(np.arange(5064) < 20), Method(pipelines[::240]), folds, (0,))
    trials, seconds, in_classifiers = ours(data, pipelines, folds)

    random, steps, fits, differences = np.random.default_rng(0), [], [], []
    for number in range(sampled):
        # The index runs through classifier, scaling, reduction, ranking and count.
        index = np.ravel_multi_index(
            (number // 8 % 10, random.integers(3), number % 2, number // 2 % 4, random.integers(10)), (10, 3, 2, 4, 10)
        )
        test = folds == (fold := random.integers(5))
        classifier, spent = pipelines[index].classifier.build(0), [0.0]
        classifier.fit, classifier.predict_proba = (
            counted(classifier.fit, spent),
            counted(classifier.predict_proba, spent),
        )
        whole, started = make_pipeline(*plain_steps(pipelines[index], (~test).sum()), classifier), time.process_time()
        scores = whole.fit(values[~test], data.outcomes[~test]).predict_proba(values[test])
        fits.append(time.process_time() - started)
        steps.append(fits[-1] - spent[0])
        differences.append(abs(roc_auc_score(data.outcomes[test], scores[:, 1]) - trials[fold].aucs[index]))
    theirs, their_steps = 12_000 * np.mean(fits), 12_000 * np.mean(steps)
    print(f"All: ours {seconds:.0f} s, the loop {theirs:.0f} s, {theirs / seconds:.1f}x")
    rest = seconds - in_classifiers
    print(f"Without classifiers: ours {rest:.1f} s, the loop {their_steps:.0f} s, {their_steps / rest:.0f}x")
    print(f"Equal AUCs: {np.sum(np.less(differences, 1e-9))} of {sampled}; largest difference {max(differences):.4f}")


main(*map(int, sys.argv[1:]))
