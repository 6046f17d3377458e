"""Fitting a calibrated, AUC-weighted soft vote. Nothing here sees a case outside those it is given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Vote, calibrated, log_odds
from RadiomicsAssistLib.training.background import group_means
from RadiomicsAssistLib.training.export import Arcsinh, to_onnx
from RadiomicsAssistLib.training.selection import distinct_columns

FOLDS = 5


@dataclass(frozen=True)
class Table:
    features: list[str]
    values: Array
    outcomes: Array  # 0 or 1.
    patients: Array

    def rows(self, rows: Array) -> "Table":
        return Table(self.features, self.values[rows], self.outcomes[rows], self.patients[rows])

    def folds(self, seed: int) -> list[tuple[Array, Array]]:
        """Training and test rows, with each patient on one side."""
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        return list(splitter.split(self.values, self.outcomes, self.patients))


def fit_members(table: Table) -> tuple[list[int], dict[str, Any]]:
    """The columns that were kept, and the classifiers fitted on them."""
    columns = distinct_columns(table.values, table.features)
    members = {
        "random_forest": RandomForestClassifier(150, min_samples_leaf=5, random_state=0),
        "xgboost": XGBClassifier(
            n_estimators=200, max_depth=3, learning_rate=0.03, subsample=0.7, colsample_bytree=0.3, n_jobs=1
        ),
        "logistic_regression": make_pipeline(Arcsinh(), StandardScaler(), LogisticRegression(C=0.05, max_iter=2000)),
    }
    return columns, {name: member.fit(table.values[:, columns], table.outcomes) for name, member in members.items()}


def fit_calibration(probabilities: Array, outcomes: Array) -> tuple[float, float]:
    """The slope and intercept of the outcome on the log-odds."""
    regression = LogisticRegression(C=np.inf).fit(log_odds(probabilities)[:, None], outcomes)
    return float(regression.coef_[0, 0]), float(regression.intercept_[0])


def fit_soft_vote(table: Table) -> tuple[Vote, dict[str, bytes]]:
    """Weights, calibration and threshold come from out-of-fold predictions within `table`."""
    columns, members = fit_members(table)
    held_out = np.empty((len(members), len(table.outcomes)))
    for training, test in table.folds(seed=0):
        fold_columns, fold_members = fit_members(table.rows(training))
        for votes, member in zip(held_out, fold_members.values(), strict=True):
            votes[test] = member.predict_proba(table.values[test][:, fold_columns])[:, 1]

    aucs = np.array([roc_auc_score(table.outcomes, votes) for votes in held_out])
    mean_vote = np.average(held_out, axis=0, weights=aucs)
    slope, intercept = fit_calibration(mean_vote, table.outcomes)
    false_rate, true_rate, thresholds = roc_curve(table.outcomes, calibrated(mean_vote, slope, intercept))
    youden = thresholds[1:][np.argmax((true_rate - false_rate)[1:])]
    vote = Vote(
        features=[table.features[column] for column in columns],
        weights=dict(zip(members, (aucs / aucs.sum()).tolist(), strict=True)),
        slope=slope,
        intercept=intercept,
        threshold=float(youden),
        background=group_means(table.values[:, columns]).tolist(),
    )
    return vote, {name: to_onnx(member, len(columns)) for name, member in members.items()}
