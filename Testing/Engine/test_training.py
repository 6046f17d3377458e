"""The search, its validation, and the models that come of it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.explanation import explain
from RadiomicsAssistLib.reports.cohort.results import CROSS_VALIDATION
from RadiomicsAssistLib.training.classifiers import CLASSIFIERS
from RadiomicsAssistLib.training.model_building import stored_rows
from RadiomicsAssistLib.training.protocol import load_protocol
from RadiomicsAssistLib.training.run import pipelines_of
from RadiomicsAssistLib.training.seeds import seed_protocols
from synthetic_cohorts import build, dataset, nested_auc

QUICK = {
    "random-forest": {"n_estimators": 10},
    "extra-trees": {"n_estimators": 10},
    "adaboost": {"n_estimators": 10},
    "mlp": {"hidden_layer_sizes": [[8]], "learning_rate_init": 0.05, "max_iter": 40},
    "xgboost": {"n_estimators": 60, "early_stopping_rounds": 3},
    "catboost": {"iterations": 30, "depth": 3, "learning_rate": 0.3, "early_stopping_rounds": 3},
}


def with_choices_and_gaps(data):
    data.values[:, 8], data.levels[8], data.sources[8] = np.digitize(data.values[:, 0], [-1, 0, 1]), 4, ""
    data.values[::9, [1, 8]] = np.nan
    return data


def assert_explained(built, data):
    ensemble = Ensemble(built.vote, built.graphs)
    rows = stored_rows(ensemble, data)[1][:2]
    for row, probabilities in zip(rows, ensemble.probabilities(rows), strict=True):
        explanation = explain(ensemble, row, most_rounds=2)
        assert explanation.contributions.shape == (len(built.vote.features), len(probabilities))
        assert explanation.baselines + explanation.contributions.sum(axis=0) == pytest.approx(probabilities, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_is_stored_as_it_was_fitted_and_is_explained(name, classes):
    data, unseen = (with_choices_and_gaps(dataset(seed, signal=3, classes=classes)) for seed in (0, 1))
    steps = [{"scale": {"method": "robust"}}, "class-weights", {"anova": {"count": 7}}]
    built = build(data, steps, {name: QUICK.get(name), "other": {"kind": "dummy"}}, tests={"unseen": unseen})
    # The first is the stored graph's, the second the classifier's own.
    ours, theirs = built.result.scores["unseen"], built.result.classifiers[name]["unseen"]
    assert ours.probabilities == pytest.approx(theirs.probabilities, abs=1e-3)
    assert nested_auc(data, built) == 0.5 if name == "dummy" else nested_auc(data, built) > 0.62
    assert built.vote.embeds_training_rows == (name in ("svm", "gaussian-process", "kernel-ridge"))
    assert_explained(built, unseen)


def test_contributions_pass_through_principal_components_to_the_features():
    data = with_choices_and_gaps(dataset(0, features=300))
    steps = ["scale", {"pca": {"only": "radiomics"}}, {"anova": {"count": 6}}]
    built = build(data, steps, {"logistic": None, "extra-trees": {"n_estimators": 10}}, "vote")
    assert built.vote.features == data.features
    assert_explained(built, data)

    # Where the log-odds barely move, the probability is linear in the features, and its SHAP values are known.
    built = build(data := dataset(0, features=8), ["scale", {"pca": {"components": 3}}], {"logistic": None})
    ensemble = Ensemble(built.vote, built.graphs)
    ensemble.background = data.values[:1]
    case = data.values[0] + 0.01 * data.values[1]
    alone = ensemble.probabilities(np.where(np.eye(8, dtype=bool), case, data.values[0]))
    assert explain(ensemble, case).contributions == pytest.approx(
        alone - ensemble.probabilities(data.values[:1]), abs=3e-5
    )


def test_the_nested_estimate_equals_scikit_learns_on_the_same_folds():
    data = dataset(4, features=60)
    built = build(data, ["scale", {"anova": {"count": [1, 3, 20]}}], {"logistic": {"C": [0.01, 1]}}, folds=4)
    folds, aucs = built.result.scores[CROSS_VALIDATION].folds, []
    pipeline = make_pipeline(StandardScaler(), SelectKBest(), LogisticRegression())
    grid = {"selectkbest__k": [1, 3, 20], "logisticregression__C": [0.01, 1]}
    for fold in range(4):
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=PredefinedSplit(folds[folds != fold]))
        outer = PredefinedSplit(np.where(folds == fold, 0, -1))
        aucs += cross_val_score(search, data.values, data.outcomes, scoring="roc_auc", cv=outer).tolist()
    assert nested_auc(data, built) == pytest.approx(np.mean(aucs))


def test_the_one_standard_error_rule_takes_fewer_features_than_the_best():
    data, steps = dataset(6, cases=200, features=30), ["scale", {"anova": {"count": list(range(1, 13))}}]
    # Six features matter, each less than the one before.
    data.outcomes[:] = data.values[:, :6] @ 0.6 ** np.arange(6) + dataset(7, 200).values[:, 0] / 3 > 0
    best, sparing = (build(data, steps, rule=rule, folds=5) for rule in ("best", "one-standard-error"))
    top = max(best.result.search, key=lambda row: row["inner_auc"])
    near = [
        row["features"] for row in best.result.search if row["inner_auc"] >= top["inner_auc"] - top["standard_error"]
    ]
    assert len(sparing.vote.features) == min(near) < len(best.vote.features) == top["features"]


def test_a_vote_is_of_the_best_classifiers_weighted_by_their_aucs():
    built = build(dataset(0), ["scale"], dict.fromkeys(["dummy", "logistic", "naive-bayes"]), "vote", vote_size=2)
    aucs = np.array([row["inner_auc"] for row in built.result.search[1:]])
    assert built.vote.weights == pytest.approx(dict(zip(["logistic", "naive-bayes"], aucs / aucs.sum(), strict=True)))


def test_probabilities_are_recalibrated_after_smote():
    data, unseen = (replace(one := dataset(seed, 1500, classes=10), outcomes=one.outcomes // 8) for seed in (0, 1))
    built = build(data, ["scale", "smote"], tests={"unseen": unseen})
    assert built.result.scores["unseen"].probabilities[:, 1].mean() == pytest.approx(unseen.outcomes.mean(), abs=0.02)


def test_recognisable_patients_with_random_outcomes_give_a_chance_auc():
    twins = dataset(3, cases=150, signal=0).rows(np.arange(150).repeat(2))
    assert nested_auc(twins, build(twins, classifiers={"extra-trees": {"n_estimators": 20}})) == pytest.approx(
        0.5, abs=0.12
    )


@pytest.mark.parametrize("name", seed_protocols())
def test_on_noise_each_protocols_steps_and_rule_give_chance(name):
    """With two quick classifiers in place of its own, and three folds. The benchmark `noise.py` runs them whole."""
    protocol, estimates = load_protocol(name), []
    quick = {one: {"steps": [{"anova": {"count": 20}}]} for one in ("lda", "naive-bayes")}
    for seed in range(1 if name == "orbit-mri" else 2):
        data = dataset(seed, 166, 5064, signal=0)
        built = build(data, protocol.steps, quick, protocol.combine)
        estimates.append(nested_auc(data, built))
    # One estimate has a standard deviation of about 0.05. Selecting features on all cases would give over 0.9.
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.11)


def test_the_orbit_protocol_has_its_2400_pipelines():
    assert len(pipelines_of(load_protocol("orbit-mri"))) == 2400


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"step": []}, "step: unknown key"),
        ({"steps": ["scael"]}, "'scael' is not a step"),
        ({"steps": ["anova"]}, "give either a count or a share"),
        ({"steps": [{"pearson": {"maximum": 2}}]}, "the step pearson: maximum"),
        ({"steps": [{"scale": {"method": "robust"}}, "pca"]}, "cannot be combined with pca"),
        ({"steps": [{"anova": {"count": list(range(1, 99))}}] * 9}, "more than 20,000 pipelines"),
        ({"classifiers": ["forest"]}, "no classifier 'forest'"),
        ({"classifiers": {"xgboost": {"dept": 3}}}, "no parameter dept"),
        ({"classifiers": {"logistic": {"c": 3}}}, "wrong setting"),
        ({"classifiers": {}}, "names no classifiers"),
        ({"harmonise": "combat"}, "need a centre_column"),
    ],
)
def test_a_faulty_protocol_is_refused(changes, cause):
    with pytest.raises(Refusal, match=cause):
        pipelines_of(load_protocol("default", changes))
