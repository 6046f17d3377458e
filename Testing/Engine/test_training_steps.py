"""Each step against an outside reference, or against its plain definition."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, f_classif, mutual_info_classif
from sklearn.linear_model import LassoCV, MultiTaskLassoCV
from sklearn.metrics import roc_curve
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from RadiomicsAssistLib.images.phantom import LARGE_NODULE
from RadiomicsAssistLib.training.background import group_means
from RadiomicsAssistLib.training.calibration import fit_calibration, smoothed_youden
from RadiomicsAssistLib.training.combat import fit_combat
from RadiomicsAssistLib.training.perturbation import perturbed
from RadiomicsAssistLib.training.splitting import assign_folds, assign_parts
from RadiomicsAssistLib.training.steps import filters, rankings, scaling
from RadiomicsAssistLib.training.steps.lasso import Lasso
from segmenters import dice
from synthetic_cohorts import dataset, sample_of


def kept(step, sample):
    return [int(name[1:]) for name in step.fit(sample).columns["name"]]


def best(scores, count):
    return sorted(np.argsort(-np.asarray(scores))[:count])


@pytest.mark.parametrize("classes", [2, 3])
def test_rankings_equal_scikit_learns_and_scipys(classes):
    sample = sample_of(dataset(classes, features=200, classes=classes))
    values, outcomes = sample.values, sample.outcomes
    assert rankings.anova_f(values, outcomes) == pytest.approx(f_classif(values, outcomes)[0])
    kruskal = stats.kruskal(*(values[outcomes == one] for one in range(classes))).statistic
    assert kept(rankings.KruskalWallis(count=9), sample) == best(kruskal, 9)
    information = rankings.mutual_information(values, outcomes).clip(0)
    assert information == pytest.approx(mutual_info_classif(values, outcomes, random_state=0), abs=0.01)
    assert kept(rankings.MutualInformation(share=0.05), sample) == best(information, 10)


def test_one_elimination_serves_every_count_as_scikit_learns_rfe_would():
    sample = sample_of(dataset(0, features=83))
    for count in (1, 2, 5, 10):
        reference = RFE(SVC(kernel="linear"), n_features_to_select=count, step=0.05).fit(sample.values, sample.outcomes)
        assert kept(rankings.Rfe(count=count), sample) == np.flatnonzero(reference.support_).tolist()


def test_relief_finds_a_pair_that_matters_only_together():
    data = dataset(0, cases=300, features=12)
    sample = sample_of(replace(data, outcomes=(data.values[:, 7] * data.values[:, 9] > 0).astype(int)))
    assert kept(rankings.Relief(count=2), sample) == [7, 9] != kept(rankings.Anova(count=2), sample)


def test_mrmr_passes_over_a_copy_of_what_it_has():
    data = dataset(0, cases=400)
    data.values[:, 9] = data.values[:, 0] + 0.05 * data.values[:, 9]
    assert kept(rankings.Anova(count=2), sample_of(data)) == [0, 9]
    assert len({0, 9} & set(kept(rankings.Mrmr(count=2), sample_of(data)))) == 1


@pytest.mark.parametrize("step", [filters.Pearson(maximum=0.6), filters.Spearman(maximum=0.6)], ids=str)
def test_correlation_filters_leave_no_correlated_pair_and_drop_nothing_needlessly(step):
    data = dataset(1, cases=40, features=1200)
    data.values[:, 600:] = np.exp(data.values[:, :600] + 0.8 * data.values[:, 600:])
    left = kept(step, sample_of(data))
    correlations = np.abs(np.corrcoef(step.compared(data.values), rowvar=False)) - np.eye(1200)
    assert correlations[np.ix_(left, left)].max() <= 0.6 + 1e-6
    assert np.delete(correlations[left].max(axis=0), left).min() > 0.6 - 1e-6


def test_of_features_that_repeat_each_other_the_familiar_one_is_kept():
    data = dataset(0, features=5)
    data.values[:, 4] = data.values[:, 0] ** 3 + 0.01 * data.values[:, 4]
    data.features[0], data.features[4] = "T2_original_shape_Maximum3DDiameter", "T2_original_shape_MeshVolume"
    assert filters.Spearman().fit(sample_of(data)).columns["name"].tolist() == data.features[1:]


def test_scalings_and_components_equal_scikit_learns():
    sample = sample_of(dataset(0, cases=30, features=50))
    for method, scaler in (("z-score", StandardScaler()), ("min-max", MinMaxScaler())):
        assert scaling.Scaling(method=method).fit(sample).values == pytest.approx(scaler.fit_transform(sample.values))
    mean = scaling.Scaling(method="mean").fit(sample).values
    assert (mean.mean(axis=0), np.ptp(mean, axis=0)) == (pytest.approx(np.zeros(50)), pytest.approx(np.ones(50)))
    assert scaling.Pca().fit(sample).values == pytest.approx(PCA(29).fit_transform(sample.values), abs=1e-8)


@pytest.mark.parametrize(("classes", "reference"), [(2, LassoCV), (3, MultiTaskLassoCV)])
def test_the_lasso_equals_scikit_learns_on_the_same_folds(classes, reference):
    sample = sample_of(dataset(2, features=300, classes=classes))
    fit = Lasso().fit(sample).details["lasso"]
    folds = PredefinedSplit(assign_folds(sample.outcomes, sample.patients, 10, 0))
    targets = sample.outcomes if classes == 2 else np.eye(3)[sample.outcomes]
    theirs = reference(alphas=fit.penalties, cv=folds).fit(sample.values, targets)
    assert fit.penalties[fit.chosen] == theirs.alpha_
    assert fit.errors == pytest.approx(theirs.mse_path_, abs=1e-3)
    assert fit.rad_scores(sample.values) == pytest.approx(
        theirs.predict(sample.values).reshape(120, -1)[:, 0], abs=5e-3
    )
    cautious = Lasso(rule="one-standard-error").fit(sample).details["lasso"]
    means, best = theirs.mse_path_.mean(axis=1), theirs.mse_path_[fit.chosen]
    within_one_error = means <= best.mean() + best.std(ddof=1) / np.sqrt(10)
    assert cautious.penalties[cautious.chosen] == fit.penalties[within_one_error].max()


def test_screening_drops_a_variable_that_only_echoes_another_and_leaves_radiomics_alone():
    data = dataset(3, cases=400)
    data.values[:, 8] += data.values[:, 0]
    data.sources[[0, 8, 9]] = ""
    assert kept(filters.LogisticScreen(only="clinical"), sample_of(data)) == list(range(8))
    assert {0, 1, 8} <= set(kept(filters.Significance(), sample_of(data)))


def test_the_icc_filter_drops_what_a_second_outline_changes():
    data = dataset(0)
    repeats = (data.values + np.where(np.arange(10) % 2, 2, 0.05) * dataset(1).values)[:, None]
    repeats[30:] = np.nan
    assert kept(filters.Icc(), sample_of(replace(data, repeats=repeats))) == [0, 2, 4, 6, 8]


def test_a_perturbed_outline_is_near_the_original_and_not_the_same(phantom):
    image, labels = phantom
    roi = labels.where(LARGE_NODULE)
    first, second, original = (one.padded_to(image.box, bool) for one in (perturbed(roi, 0), perturbed(roi, 1), roi))
    assert 0.75 < dice(first, original) < 0.97
    assert dice(first, second) < 0.97


def test_combat_equals_neurocombat():
    import pandas as pd
    from neuroCombat import neuroCombat

    values, centres = dataset(0, features=40).values.astype(float), np.arange(120) % 3
    values = values * (1 + centres[:, None] * np.linspace(0, 1, 40)) + centres[:, None] * np.linspace(-1, 3, 40)
    scales, shifts = fit_combat(values, centres, 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(np, "int", int, raising=False)
        theirs = neuroCombat(values.T, pd.DataFrame({"centre": centres}), "centre")["data"].T
    assert values * scales[centres] + shifts[centres] == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_splits_keep_patients_together_and_classes_even(seed):
    random = np.random.default_rng(seed)
    patients, outcomes = random.integers(0, 150, 400), random.choice(3, 400, p=[0.7, 0.25, 0.05])
    parts = assign_parts(outcomes, patients, np.array([0.5, 0.3, 0.2]), seed)
    assert all(len(set(parts[patients == patient])) == 1 for patient in set(patients))
    for one in range(3):
        assert np.bincount(parts[outcomes == one]) == pytest.approx(
            (outcomes == one).sum() * np.array([0.5, 0.3, 0.2]), abs=3
        )


def test_calibration_undoes_a_known_distortion_and_the_threshold_is_steady():
    thresholds, raw = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        log_odds = random.normal(-1, 2, 800)
        is_positive, vote = log_odds + random.logistic(size=800) > 0, 1 / (1 + np.exp(-(log_odds + 1) / 2))
        slope, intercepts = fit_calibration(np.column_stack([1 - vote, vote]), is_positive.astype(int))
        assert (slope, intercepts[1]) == pytest.approx((2, -1), abs=0.45)
        thresholds.append(smoothed_youden(1 / (1 + np.exp(-log_odds)), is_positive))
        false, true, levels = roc_curve(is_positive, 1 / (1 + np.exp(-log_odds)))
        raw.append(levels[np.argmax(true - false)])
    # For true probabilities the best threshold is the prevalence, 0.35.
    assert np.mean(thresholds) == pytest.approx(0.35, abs=0.02)
    assert np.std(thresholds) < 0.8 * np.std(raw)


def test_the_background_keeps_means_and_shares_and_holds_no_case():
    values = np.random.default_rng(0).normal(size=(640, 5))
    values[:, 4] = np.arange(640) % 4 == 0
    background = group_means(values, np.arange(5) == 4)
    assert background.shape == (32, 5)
    assert background.mean(axis=0) == pytest.approx(values.mean(axis=0))
    assert (np.isin(background, values) == (np.arange(5) == 4)).all()
