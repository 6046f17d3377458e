"""The statistics against R's results in expected.json, and against other libraries on synthetic data."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.stats import baseline, bootstrap, calibration, classification, decision, delong, logistic, roc
from RadiomicsAssistLib.stats.agreement import KINDS, icc
from RadiomicsAssistLib.stats.comparisons import two_group_p
from RadiomicsAssistLib.stats.smoothing import lowess
from reference import data

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def reference(*keys):
    block = json.loads(data("statistics", "expected.json").read_text())
    for key in keys:
        block = block[key]
    return block, np.genfromtxt(data("statistics", block["file"]), delimiter=",", names=True)


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-10)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_auc_interval_and_threshold_match_proc(marker):
    block, table = reference("asah")
    expected, outcomes, scores = block["markers"][marker], table["poor_outcome"], table[marker]
    assert roc.auc(outcomes, scores) == close(expected["auc"])
    assert np.trapezoid(*roc.roc_curve(outcomes, scores)[::-1]) == close(expected["auc"])
    assert delong.covariance(outcomes, [scores])[0, 0] == close(expected["delong_variance"])
    assert delong.auc_interval(outcomes, scores) == close(expected["ci95"])
    threshold = expected["youden"]["threshold"]
    confusion = classification.confusion_matrices(outcomes, scores >= threshold, 2, np.ones((1, len(scores))))[0]
    found = {"threshold": threshold, **classification.call_measures(confusion)}
    assert {name: float(found[name]) for name in expected["youden"]} == close(expected["youden"])


def test_paired_delong_matches_proc():
    block, table = reference("asah")
    for pair in block["paired"]:
        markers = [table[pair["first"]], table[pair["second"]]]
        found = delong.compare_aucs(table["poor_outcome"], *markers)
        assert delong.covariance(table["poor_outcome"], markers)[0, 1] == close(pair["covariance"])
        assert [found.z, found.p, *found.interval] == close([pair["z"], pair["p"], *pair["difference_ci95"]])


@pytest.mark.parametrize("kind", KINDS)
def test_icc_matches_psych_for_each_feature(kind):
    block, table = reference("shrout_fleiss")
    ratings = np.column_stack([table[f"judge{judge}"] for judge in (1, 2, 3, 4)])
    expected = block["icc"]["ICC" + kind.replace(",1", "").replace(",", "")]["icc"]
    found = icc(np.dstack([ratings, 1e6 + ratings / 10, np.full(ratings.shape, 0.1)]), kind)
    assert found[:2] == close([expected, expected])
    assert np.isnan(found[2])


def test_an_unknown_icc_is_refused():
    with pytest.raises(Refusal, match="2,1"):
        icc(np.ones((3, 2, 1)), "4,1")


def test_decision_curves_match_dcurves():
    block, table = reference("decision_curve")
    everyone = np.ones(len(table))
    strategies = {"all": everyone, "none": 0 * everyone, "famhistory": table["famhistory"], "risk": table["risk"]}
    for name, expected in block["strategies"].items():
        arguments = table["cancer"], strategies[name], np.array(block["thresholds"])
        assert decision.net_benefit(*arguments) == close(expected["net_benefit"])


@pytest.mark.parametrize(
    ("name", "outcome", "count"), [("birthwt", "low", 10), ("birthwt", "low", 5), ("biopsy", "cancer", 10)]
)
def test_hosmer_lemeshow_matches_resource_selection(name, outcome, count):
    block, table = reference("hosmer_lemeshow", name)
    expected, groups = block[f"g{count}"], calibration.risk_groups(table[outcome], table["risk"], count)
    assert [groups.sizes.tolist(), groups.observed.tolist()] == [expected["n"], expected["observed"]]
    assert groups.expected == close(expected["expected"])
    assert calibration.hosmer_lemeshow(groups, True) == close({key: expected[key] for key in ("chi2", "df", "p")})
    assert calibration.hosmer_lemeshow(groups, False)["p"] == close(stats.chi2.sf(expected["chi2"], count))


def test_calibration_matches_glm():
    expected, table = reference("calibration")
    outcomes, risks = table["cancer"], table["risk"]
    line = calibration.calibration_line(outcomes, risks)
    line["calibration_in_the_large"] = line.pop("intercept")
    line["brier"] = calibration.squared_errors(outcomes, np.column_stack([1 - risks, risks])).mean()
    assert line == pytest.approx({key: expected[key] for key in line}, rel=1e-6)


def test_multi_class_measures_match_scikit_learn_and_skip_an_absent_class(random):
    outcomes, probabilities = random.integers(3, size=90), random.dirichlet(np.ones(4), 90).round(1)
    predicted = probabilities.argmax(axis=1)
    confusion = classification.confusion_matrices(outcomes, predicted, 4, np.ones((1, 90)))[0]
    assert (confusion == metrics.confusion_matrix(outcomes, predicted)).all()
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(outcomes, predicted, labels=range(3))
    assert classification.class_measures(confusion)["ppv"][:3] == close(precision)
    assert classification.call_measures(confusion) == close(
        {"accuracy": np.mean(outcomes == predicted), "balanced_accuracy": recall.mean(), "macro_f1": f1.mean()}
    )


def test_the_bootstrap_draws_whole_patients_and_weighs_them_as_scikit_learn_does(random):
    patients, outcomes, scores = np.arange(60) // 2, random.integers(2, size=60), random.integers(6, size=60)
    weights = bootstrap.patient_weights(patients, seed=1)
    assert (weights[:, ::2] == weights[:, 1::2]).all()
    assert (weights.sum(axis=1) == 60).all()
    expected = [metrics.roc_auc_score(outcomes, scores, sample_weight=row) for row in weights[:5]]
    assert roc.weighted_aucs(outcomes, scores, weights[:5]) == close(expected)


def test_logistic_regression_matches_statsmodels(random):
    from statsmodels.discrete.discrete_model import Logit

    columns = random.normal(size=(200, 3)) * [1, 1000, 0.01] + [0, 5000, 1]
    outcomes = (columns[:, 0] + random.logistic(size=200) > 0).astype(int)
    ours, theirs = logistic.fit_logistic(columns, outcomes), Logit(outcomes, np.c_[np.ones(200), columns]).fit(disp=0)
    assert [ours.intercept, *ours.coefficients] == close(theirs.params)
    assert ours.p_values == close(theirs.pvalues[1:])
    assert ours.intervals == pytest.approx(np.exp(theirs.conf_int()[1:]), rel=1e-5)


@pytest.mark.parametrize(
    ("columns", "problem"),
    [
        ([1, 2, 3, 4, 5, 6], logistic.SEPARATION),
        ([0, 0, 0, 0, 1, 1], logistic.SEPARATION),
        ([0.1] * 6, logistic.COLLINEARITY),
        (np.outer([1, 5, 2, 4, 3, 6], [1, 3]), logistic.COLLINEARITY),
        ([1, 5, np.nan, 4, 3, 6], logistic.MISSING),
    ],
)
def test_a_logistic_fit_without_an_estimate_is_flagged(columns, problem):
    fit = logistic.fit_logistic(np.array(columns), np.arange(6) > 2)
    assert fit.problem == problem
    assert np.isnan([fit.odds_ratios, fit.p_values]).all()


@pytest.mark.parametrize("class_count", [2, 3])
def test_each_column_gets_the_test_that_scipy_gives_it_alone(random, class_count):
    outcomes = np.arange(90) % class_count
    values = np.c_[random.normal(size=(90, 6)), random.poisson(0.3, (90, 6)), np.full(90, 0.1), np.full(90, np.nan)]
    values[:7, [1, 8]] = np.nan
    expected, kinds = [], set()
    for column in values.T[:12]:
        groups = [column[(outcomes == index) & ~np.isnan(column)] for index in range(class_count)]
        kinds.add(normal := all(stats.normaltest(group).pvalue >= 0.05 for group in groups))
        if class_count == 2:
            test = stats.ttest_ind(*groups, equal_var=False) if normal else stats.mannwhitneyu(*groups)
        else:
            test = stats.f_oneway(*groups) if normal else stats.kruskal(*groups)
        expected.append(test.pvalue)
    assert kinds == {True, False}
    assert two_group_p(values, outcomes) == close([*expected, 1, 1])


def test_a_baseline_variable_gets_the_test_that_fits():
    normal = stats.norm.ppf(np.linspace(0.02, 0.98, 40))
    numbers = [[normal, normal + 1], [normal, np.exp(2 * normal)], [normal] * 3, [normal, normal, normal[:2]], [normal]]
    names = [baseline.compare_numbers(groups).test for groups in numbers]
    assert names == ["Welch's t", "Mann-Whitney", "ANOVA", "Kruskal-Wallis", ""]
    # By hand: chi-squared is 60 * 300**2 / 30**4, and 34 of the 70 ways to fill the second table are as extreme.
    assert baseline.compare_counts(np.array([[20, 10], [10, 20]]), 0).p == close(stats.chi2.sf(20 / 3, 1))
    assert baseline.compare_counts(np.array([[3, 1, 0], [1, 3, 0]]), 0).p == close(34 / 70)
    assert baseline.compare_counts(np.array([[2, 0, 0], [0, 1, 1]]), 0).p == pytest.approx(1 / 3, abs=0.02)


def test_what_the_data_leave_undefined_is_nan():
    outcomes, scores = np.arange(20) % 2, np.linspace(0.1, 0.9, 20)
    assert np.isnan(roc.auc(0 * outcomes, scores))
    assert np.isnan(delong.auc_interval(scores > 0.5, scores)).all()
    assert np.isnan(delong.compare_aucs(outcomes, scores, 2 * scores).p)
    constant = np.full(20, 0.3)
    assert np.isnan(calibration.calibration_line(outcomes, constant)["slope"])
    assert np.isnan(calibration.hosmer_lemeshow(calibration.risk_groups(outcomes, constant), False)["p"])


def test_the_smooth_fit_matches_statsmodels_and_survives_ties(random):
    from statsmodels.nonparametric.smoothers_lowess import lowess as their_lowess

    x, y = np.sort(random.normal(size=80)), random.normal(size=80)
    assert lowess(x, y, x) == pytest.approx(their_lowess(y, x, frac=0.5, it=0)[:, 1], abs=1e-6)
    x[:60] = -5
    assert lowess(x, y, x)[0] == close(y[:60].mean())
