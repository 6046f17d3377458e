"""Multi-reader statistics against R's results in expected.json, other libraries, brute force and simulation."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats import contingency_tables, inter_rater, proportion

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports.study.sizing import sample_size
from RadiomicsAssistLib.reports.study.summary import summarize_study
from RadiomicsAssistLib.stats import delong, mrmc
from RadiomicsAssistLib.stats.kappa import cohen_kappa, fleiss_kappa
from RadiomicsAssistLib.stats.performance import DELONG, aucs, means
from RadiomicsAssistLib.stats.proportions import mcnemar, wilson_interval
from RadiomicsAssistLib.study.reading_classes import with_threshold
from RadiomicsAssistLib.study.reading_files import read_readings
from reference import data
from synthetic_readings import refitted_aucs, roe_metz, synthetic_readings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
COMPONENTS = {"reader": "reader", "interaction": "modality:reader", "error": "Error"}
COMPONENTS |= {"cov1": "Cov1", "cov2": "Cov2", "cov3": "Cov3"}


@cache
def published(name):
    block = json.loads(data("statistics", "expected.json").read_text())[name]
    return block, read_readings(data("statistics", block["file"]))


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-10)


def assert_same_difference(found, expected):
    """R's is the first modality minus the second."""
    assert [found["estimate"], found["standard_error"]] == close([-expected["Estimate"], expected["StdErr"]])
    assert [*found["interval"], found["p"]] == close([-expected["ci_upper"], -expected["ci_lower"], expected["p"]])


def assert_same_analysis(found, expected):
    assert [found["f"], found["p"]] == close(
        [expected["global"].get("F") or expected["global"]["X2"], expected["global"]["p"]]
    )
    assert found["df2"] == (close(expected["global"]["df2"]) if "df2" in expected["global"] else None)
    assert_same_difference(found["differences"][0], expected["differences"][0])
    for mean, row in zip(found["means"].values(), expected["modality_means"], strict=True):
        assert [mean["estimate"], *mean["interval"]] == close([row["Estimate"], row["ci_lower"], row["ci_upper"]])


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("covariance", ["jackknife", "DeLong"])
@pytest.mark.parametrize("name", ["vandyke", "franken"])
def test_aucs_match_mrmcaov(name, covariance):
    block, readings = published(name)
    summary = summarize_study(readings, covariance=covariance)
    found, expected = summary["comparisons"]["auc"], block[covariance]["random_readers_random_cases"]
    assert_same_analysis(found["random"], expected)
    assert_same_analysis(found["fixed"], block[covariance]["fixed_readers_random_cases"])
    assert {theirs: found["components"][ours] for ours, theirs in COMPONENTS.items()} == close(expected["components"])
    assert summary["mrmc"]["auc"] == close({key: np.mean(own) for key, own in block["reader_auc"].items()})
    assert [summary["mrmc"][key.lower()] for key in ("F", "df1", "df2", "p")] == close(
        [expected["global"][key] for key in ("F", "df1", "df2", "p")]
    )
    by_reader = block["DeLong"]["fixed_readers_random_cases"]["reader_differences"]
    for row, theirs in zip(summary["paired_tests"], by_reader, strict=True):
        assert_same_difference(row["auc"], theirs)


def test_calls_match_mrmcaov_and_psych():
    block, readings = published("vandyke")
    summary, expected = summarize_study(with_threshold(readings, 3)), block["rating_3_or_more"]
    for measure in "sensitivity", "specificity":
        assert_same_analysis(summary["comparisons"][measure]["random"], expected[measure])
    test = expected["mcnemar_accuracy_reader5"]
    assert summary["paired_tests"][4]["accuracy"] == close(
        {"gained": test["only_modality2_correct"], "lost": test["only_modality1_correct"], "p": test["p_exact"]}
    )
    kappa, theirs = summary["agreement"]["cohen"][0], expected["kappa_readers_1_2_modality1"]
    assert [kappa["estimate"], kappa["standard_error"] ** 2] == close([theirs["kappa"], theirs["variance"]])


def test_power_matches_rjafroc_and_the_size_is_the_least_that_reaches_it():
    block, readings = published("vandyke")

    def design(readers, **goal):
        return sample_size(readings, block["power"]["effect"], readers=readers, **goal)["designs"][0]

    for expected in block["power"]["designs"]:
        assert design(expected["readers"], cases=expected["cases"])["power"] == close(expected["power"])
    needed = design(6)
    assert design(6, cases=needed["cases"] - 1)["power"] < 0.8 <= needed["power"]
    assert design(2)["cases"] is None


def test_a_pilot_says_what_it_cannot_tell():
    assert "taken as zero" in sample_size(published("franken")[1], 0.05)["warnings"][0]


def test_an_incomplete_pilot_counts_as_its_complete_cases():
    whole = synthetic_readings()
    holed = sample_size(replace(whole, reads=whole.reads[1:]), 0.05)
    smaller = sample_size(replace(whole, reads=[read for read in whole.reads if read.case != "c0"]), 0.05)
    assert (holed["designs"], holed["pilot"]["cases"]) == (smaller["designs"], 39)
    assert "incomplete" in holed["warnings"][0]


@pytest.mark.parametrize(
    ("pilot", "goal", "cause"),
    [
        ({"readers": 1}, {}, "two readers"),
        ({"modalities": ["CT"]}, {}, "only in CT"),
        ({}, {"effect": 5}, "such as 0.05"),
        ({}, {"power": 80}, "such as 0.05 and 0.8"),
        ({}, {"readers": 1}, "two or more readers"),
        ({}, {"cases": 0}, "too few"),
    ],
)
def test_a_size_that_cannot_be_found_is_refused(pilot, goal, cause):
    with pytest.raises(Refusal, match=cause):
        sample_size(synthetic_readings(**pilot), **{"effect": 0.05} | goal)


def test_the_closed_form_is_the_jackknife_with_ties_and_missing_reads(random):
    positive, ratings = roe_metz(random, 3, 31, gains=(0, 0.3, 0.6))
    ratings = np.where(random.random(ratings.shape) < 0.2, np.nan, ratings.round())
    found, expected = aucs(positive, ratings), refitted_aucs(positive, ratings)
    assert found.errors == close(expected.errors)
    rated = ~np.isnan(ratings[1, 2])
    assert found.values[1, 2] == close(metrics.roc_auc_score(positive[rated], ratings[1, 2, rated]))


def test_one_reader_gives_delongs_paired_test(random):
    positive, ratings = roe_metz(random, 1, 50, gains=(0, 0.5))
    found = mrmc.compare_modalities(aucs(positive, ratings, DELONG), random_readers=False)
    assert found.p == close(delong.compare_aucs(positive, *ratings[:, 0]).p)


def test_three_modalities_without_shared_cases_give_the_repeated_measures_anova(random):
    from pandas import DataFrame
    from statsmodels.stats.anova import AnovaRM

    scores = np.full((3, 4, 4, 5), np.nan)
    scores[:, range(4), range(4)] = random.normal(size=(3, 4, 5))
    table = means(scores.reshape(3, 4, 20))
    rows = DataFrame([(*at, value) for at, value in np.ndenumerate(table.values)], columns=["modality", "reader", "y"])
    expected = AnovaRM(rows, "y", "reader", ["modality"]).fit().anova_table.iloc[0]
    found = mrmc.compare_modalities(table, random_readers=True)
    assert [found.f, found.df1, found.df2, found.p] == close(list(expected))


def test_groups_without_shared_cases_give_welchs_test(random):
    from scipy.stats import ttest_ind

    scores = np.full((7, 7, 5), np.nan)
    scores[range(7), range(7)] = random.normal(size=(7, 5))
    table = means(scores.reshape(7, 35))
    found, expected = (
        mrmc.compare_groups(table[:3], table[3:], True),
        ttest_ind(*np.split(table.values, [3]), equal_var=False),
    )
    assert [found.df, found.p] == close([expected.df, expected.pvalue])


def test_the_type_one_error_is_near_five_percent(random):
    p_values = [mrmc.compare_modalities(aucs(*roe_metz(random, 5, 100)), True).p for _ in range(1000)]
    assert 0.03 < np.mean(np.less(p_values, 0.05)) < 0.07


def test_kappas_match_statsmodels(random):
    calls = np.where(random.random((4, 60)) < 0.5, random.integers(3, size=60), random.integers(3, size=(4, 60)))
    found, expected = cohen_kappa(*calls[:2], 3), inter_rater.cohens_kappa(metrics.confusion_matrix(*calls[:2]))
    assert [found.estimate, found.variance] == close([expected.kappa, expected.var_kappa])
    votes = inter_rater.aggregate_raters(calls.T)[0]
    left_out = [inter_rater.fleiss_kappa(np.delete(votes, case, axis=0)) for case in range(60)]
    # A case with one call holds no agreement.
    found = fleiss_kappa(np.column_stack([calls, [1, np.nan, np.nan, np.nan]]), 3)
    assert [found.estimate, found.variance] == close([inter_rater.fleiss_kappa(votes), 59 * np.var(left_out)])
    assert np.isnan(fleiss_kappa(np.ones((3, 9)), 2).estimate)


@pytest.mark.parametrize(("first", "second"), [(0, 12), (7, 3), (5, 5), (9, 0)])
def test_proportions_match_statsmodels(first, second):
    expected = proportion.proportion_confint(first, first + second, method="wilson")
    assert wilson_interval(first, first + second) == close(expected)
    scores = np.repeat([[1, 0, 1, np.nan], [0, 1, 1, 1]], [first, second, 4, 2], axis=1)
    assert mcnemar(*scores) == close((first, second, contingency_tables.mcnemar([[4, first], [second, 0]]).pvalue))
