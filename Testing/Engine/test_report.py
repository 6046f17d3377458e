"""The training report and its summary, from synthetic results."""

import csv
import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from html import escape
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from RadiomicsAssistLib.reports.cohort.metrics import summarize
from RadiomicsAssistLib.reports.cohort.report import write_report
from RadiomicsAssistLib.reports.cohort.results import CROSS_VALIDATION, Scores
from RadiomicsAssistLib.reports.cohort.sections.odds_ratios import odds_ratios
from reference import ROOT
from synthetic_results import EIGHT_CLASSES, synthetic_result

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
ODD = ["=1+1 <b>&", r"_$\nope$ ../肺", '<script>"x"</script>\x01']


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def page(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def with_cohort(result, name, **changes):
    return replace(result, cohorts=result.cohorts | {name: replace(result.cohorts[name], **changes)})


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Two classes, with awkward text wherever a user's text can be."""
    result = synthetic_result(ODD[:2], 80, ODD[1:2], ODD[1:], classifiers=2, features=ODD, embedded=True)
    clinical = result.cohorts["training"].clinical | {ODD[2]: np.array(ODD[:2] * 40, dtype=object)}
    result = replace(with_cohort(result, "training", clinical=clinical), title=ODD[2], findings=ODD, protocol=ODD[2])
    folder = tmp_path_factory.mktemp("report")
    return result, folder, write_report(result, folder)


def test_the_page_holds_every_figure_and_loads_nothing(written):
    result, folder, summary = written
    figures = {path.stem: path.read_bytes() for path in (folder / "figures").iterdir()}
    assert set(figures) == {
        *("case-flow", "odds-ratios", "lasso-path", "rad-scores", "roc", "roc-classifiers", "confusion", "radar"),
        *("calibration", "decision-curves", "gap", "centres", "volume", "t-sne"),
        *("shap-bar", "shap-beeswarm", "shap-dependence", "shap-force"),
    }
    sources = re.findall(r'(?:src|href)="([^#][^"]*)"', text := page(folder))
    assert {b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in sources} == {*figures.values()}
    assert (
        text.index(escape(ODD[0])) < text.index("<h2>Summary") < text.index(f"{summary['cross_validation']['auc']:.3f}")
    )
    assert json.loads(json.dumps(summary, allow_nan=False)) == summarize(result)


def test_users_text_stays_text(written):
    _, folder, _ = written
    assert not re.search("<script|<b>", page(folder))
    assert all(re.fullmatch(r"[a-z0-9-]+\.(svg|csv)", path.name) for path in folder.glob("*/*"))
    texts = {path.stem: "".join(ElementTree.parse(path).getroot().itertext()) for path in folder.glob("figures/*")}
    assert all(name in texts[figure] for name in ODD[:2] for figure in ("shap-bar", "rad-scores", "t-sne"))
    assert {row["outcome"] for row in table(folder, "predictions")} == {f"'{ODD[0]}", ODD[1]}


def test_the_same_result_gives_the_same_bytes(written, tmp_path):
    result, folder, _ = written
    write_report(result, tmp_path)
    assert [
        path for path in folder.rglob("*.*") if path.read_bytes() != (tmp_path / path.relative_to(folder)).read_bytes()
    ] == []


def test_the_figures_follow_from_the_predictions_by_scikit_learn(written):
    _, folder, summary = written
    rows = [row for row in table(folder, "predictions") if (row["model"], row["cohort"]) == (ODD[1], CROSS_VALIDATION)]
    truth, called = (np.array([row[column] == ODD[1] for row in rows]) for column in ("outcome", "predicted"))
    risks, folds = (np.array([float(row[column]) for row in rows]) for column in (f"p_{ODD[1]}", "fold"))
    expected = {
        "auc": np.mean([metrics.roc_auc_score(truth[folds == fold], risks[folds == fold]) for fold in range(5)]),
        "pooled_auc": metrics.roc_auc_score(truth, risks),
        "specificity": metrics.recall_score(~truth, ~called),
        "npv": metrics.precision_score(~truth, ~called),
        "f1": metrics.f1_score(truth, called),
        "brier": metrics.brier_score_loss(truth, risks),
    }
    assert {key: summary["cross_validation"][key] for key in expected} == pytest.approx(expected)
    assert float(table(folder, "summary")[0]["AUC"]) == pytest.approx(expected["auc"])
    assert [row["HL df"] for row in table(folder, "calibration")[::2]] == ["10", "10", "8"]
    centre, own = summary["centres"][0], np.array([row["centre"] == "training north" for row in rows])
    assert centre["auc"] == pytest.approx(metrics.roc_auc_score(truth[own], risks[own]))


def test_eight_classes_of_which_a_test_cohort_lacks_one(tmp_path):
    result = synthetic_result(EIGHT_CLASSES, 100, models=["first", "second"], classifiers=1, features=ODD[:1])
    found = write_report(result, tmp_path)["tests"]["external"]
    outcomes, probabilities = result.cohorts["external"].outcomes, result.models[0].scores["external"].probabilities
    aucs = [metrics.roc_auc_score(outcomes == index, probabilities[:, index]) for index in set(outcomes)]
    assert found["auc"] == pytest.approx(np.mean(aucs))
    assert found["by_class"][EIGHT_CLASSES[-1]]["pooled_auc"] is None
    assert "DeLong" not in "".join(table(tmp_path, "comparisons")[0])


def test_volume_keeps_the_direction_of_the_training_cohort():
    result = synthetic_result(cases=80, models=["only"], classifiers=0)
    volumes = 100.0 + result.cohorts["external"].outcomes
    volumes[0] = np.nan
    result = with_cohort(result, "training", roi_volumes=100.0 - result.cohorts["training"].outcomes)
    alone = summarize(with_cohort(result, "external", roi_volumes=volumes))["volume_alone"]
    assert (alone["cross_validation"]["auc"], alone["tests"]["external"]["auc"]) == (1, 0)
    assert alone["comparisons"][-1]["cases"] == 39


def test_odds_ratios_are_the_cross_products_even_beside_a_category_with_one_outcome():
    grades = np.array(["a"] * 40 + ["b"] * 30 + ["c"] * 4 + [""] * 6, dtype=object)
    outcomes = np.repeat([1, 0, 1, 0, 1, 0], [10, 30, 20, 10, 4, 6])
    result = with_cohort(synthetic_result(cases=80), "training", outcomes=outcomes, clinical={"Grade": grades})
    first, second, third, _ = next(block for block in odds_ratios(result, {}) if hasattr(block, "rows")).rows
    assert (first["Term"], first["Odds ratio"].value) == ("b vs a", pytest.approx(6))
    assert first["p"] == pytest.approx(2 * stats.norm.sf(np.log(6) / np.sqrt(3 / 10 - 1 / 20 + 1 / 30)))
    assert (second["Note"], third["Analysis"]) == ("separation", "multivariate")


def test_degenerate_cohorts_give_dashes_and_reasons(tmp_path):
    result = synthetic_result(cases=40, models=["only"], classifiers=0, features=["one"], embedded=True)
    clinical = {"Constant": np.ones(40), "Empty": np.full(40, np.nan), "Blank": np.full(40, "", dtype=object)}
    result = with_cohort(with_cohort(result, "training", clinical=clinical), "external", outcomes=np.zeros(20, int))
    model = result.models[0]
    flat = {
        name: Scores(0 * own.probabilities + 0.5, 0 * own.predicted, own.folds) for name, own in model.scores.items()
    }
    unexplained = replace(
        model.attributions, shap=0 * model.attributions.shap, values=np.nan * model.attributions.values
    )
    emptied = replace(model.lasso, coefficients=0 * model.lasso.coefficients)
    model = replace(model, scores=flat, attributions=unexplained, lasso=emptied)
    summary = write_report(replace(result, models=[model]), tmp_path)
    validation, external = summary["cross_validation"], summary["tests"]["external"]
    assert (validation["auc"], validation["ppv"], validation["calibration"]["slope"]) == (0.5, None, None)
    assert (external["auc"], external["sensitivity"], external["specificity"]) == (None, None, 1)
    assert {row["p"] for row in table(tmp_path, "baseline-1")} == {""}
    assert "no ROC curve where only one class is present: external" in page(tmp_path)
    assert not re.search(r"\b(nan|None)\b", re.sub(r'base64,[^"]*', "", page(tmp_path)))


def test_a_bare_result_says_why_sections_are_left_out(tmp_path):
    result = synthetic_result(cases=40, tests=[], models=["only"], classifiers=0)
    result = with_cohort(result, "training", clinical={}, centres=None, roi_volumes=None)
    model = replace(result.models[0], lasso=None, attributions=None, search=[])
    summary = write_report(replace(result, models=[model], exclusions={}, findings=[]), tmp_path)
    assert (summary["tests"], summary["volume_alone"]) == ({}, None)
    assert page(tmp_path).count("<p>Left out: ") == 9


def test_the_summary_needs_no_matplotlib():
    code = "import sys, RadiomicsAssistLib.reports.cohort.metrics; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
