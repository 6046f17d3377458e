import numpy as np
import pytest
import shap

from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.explanation import explain, shapley
from RadiomicsAssistLib.models.prediction import predict
from reference import case_of, nodules
from synthetic_cohorts import build, dataset


def test_contributions_of_a_ten_feature_ensemble_match_the_exact_explainer():
    table, classifiers = dataset(0, 300), {"logistic": None, "random-forest": {"n_estimators": 30}}
    built = build(table, ["scale"], classifiers, "vote")
    ensemble = Ensemble(built.vote, built.graphs)
    assert len(ensemble.vote.features) == 10
    cases = table.values[:12, [table.features.index(name) for name in ensemble.vote.features]]
    exact = shap.explainers.Exact(ensemble.probabilities, ensemble.background)(cases)
    assert np.abs(exact.values).max() > 0.2
    for case, expected in zip(cases, exact, strict=True):
        ours = explain(ensemble, case)
        assert ours.baselines == pytest.approx(expected.base_values, abs=1e-6)
        assert ours.contributions == pytest.approx(expected.values, abs=0.01)


def test_the_bundled_model_is_repeatable_and_matches_a_converged_permutation_explainer(lung_model):
    ensemble = lung_model.ensemble
    for image, mask in nodules()[::400]:
        prediction = predict(lung_model, case_of(read_image(image), read_roi(mask)))
        assert prediction == predict(lung_model, case_of(read_image(image), read_roi(mask)))
        ours = [{c.feature: c for c in prediction.contributions}[name] for name in ensemble.vote.features]
        case = np.array([[c.value for c in ours]], np.float32)
        first, second = (
            shap.explainers.Permutation(ensemble.probabilities, ensemble.background, seed=seed)(
                case, max_evals=100 * (2 * case.size + 1), silent=True
            ).values[0, :, 1]
            for seed in (1, 2)
        )
        assert first == pytest.approx(second, abs=0.004), "the reference has not converged"
        assert [c.shap for c in ours] == pytest.approx((first + second) / 2, abs=0.01)


def test_baseline_plus_contributions_is_the_probability(lung_model):
    for image, mask in nodules()[::20]:
        prediction = predict(lung_model, case_of(read_image(image), read_roi(mask)))
        total = prediction.baseline + sum(c.shap for c in prediction.contributions)
        assert total == pytest.approx(prediction.probabilities[prediction.explained_class], abs=1e-6)


@pytest.mark.parametrize("features", [1, 2, 7])
def test_a_linear_function_gets_its_exact_values_and_an_unused_feature_gets_zero(features):
    random = np.random.default_rng(features)
    weights, background, case = (
        np.arange(features, 0, -1.0) - (features > 1),
        *np.split(random.random((6, features)), [5]),
    )
    ours = shapley(lambda rows: rows @ weights[:, None], case[0], background)
    assert ours.mean(axis=0)[:, 0] == pytest.approx(weights * (case[0] - background.mean(axis=0)))
