"""A reader study's summary, report, files and commands."""

import csv
import json
import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import metrics

from RadiomicsAssistLib.cli.study_analysis_commands import add_commands
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports.blocks import Estimate, shown
from RadiomicsAssistLib.reports.study.report import write_study_report
from RadiomicsAssistLib.reports.study.summary import summarize_study
from RadiomicsAssistLib.reports.study.wording import headline
from RadiomicsAssistLib.study.reading_files import read_readings, write_readings
from RadiomicsAssistLib.study.readings import AIDED, UNAIDED, ModelCall, Read
from RadiomicsAssistLib.tables.writing import write_table
from reference import ROOT
from synthetic_readings import synthetic_readings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
ODD = ["=1+1 <b>&", r"_$\nope$, 肺", "truth", "-1"]
CLEAN = "reader,modality,case,truth,rating\n" + "".join(
    f"R{reader},{modality},c{case},{case % 2},{(case + reader) * (case + len(modality)) % 7 + case % 2}.5\n"
    for reader in (1, 2)
    for modality in (UNAIDED, AIDED)
    for case in range(8)
)


def changed(readings, where, **changes):
    return replace(readings, reads=[replace(read, **changes) if where(read) else read for read in readings.reads])


def unread(readings, where, status="missing"):
    return changed(readings, where, status=status, rating=None, diagnosis=None, seconds=None)


def warned(summary, words):
    return any(words in warning for warning in summary["warnings"])


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def read_text(tmp_path):
    def read(text, name="reads.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_readings(tmp_path / name, **options)

    return read


@pytest.fixture
def study(capsys):
    parser = ArgumentParser()
    add_commands(parser.add_subparsers())

    def run(*words):
        arguments = parser.parse_args(list(map(str, words)))
        arguments.run(arguments)
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    readings = synthetic_readings(ODD, modalities=["2 <i>", "+1"], classes=["-", "<u>", "@x"])
    readings = unread(readings, lambda read: read.case == "c3" and read.reader == "truth", "unreadable")
    readings = changed(readings, lambda read: read.case == "c4", interrupted=True, details={"Rating": "=A1"})
    readings = replace(readings, title="N0: <script>", methods=["Twice."], deviations=["Early,\n<em>"])
    return readings, (folder := tmp_path_factory.mktemp("report")), write_study_report(readings, folder)


def test_the_report_keeps_text_as_text_and_says_everywhere_that_it_is_simulated(written):
    readings, folder, summary = written
    assert summary == summarize_study(readings) == json.loads(json.dumps(summary, allow_nan=False))
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert not any(tag in page for tag in ("<script", "<b>", "<i>", "<u>", "<em>", ">nan", "(nan"))
    assert all(text in page for text in ("=1+1 &lt;b&gt;&amp;", "Twice.", "Early,", "Reads marked unreadable: 2"))
    assert ODD[1] in "".join(ElementTree.parse(folder / "figures" / "roc.svg").getroot().itertext())
    assert {row["Reader"] for row in rows_of(folder / "tables" / "readers.csv")} >= {"'=1+1 <b>&", "'-1"}
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert len(files) > 20
    assert [path for path in files if readings.simulated not in path.read_text(encoding="utf-8")] == []
    assert readings.simulated in headline(summary)[0]


def test_the_reports_own_files_read_back(written):
    readings, folder, summary = written
    assert summarize_study(read_readings(folder / "reads.csv")) == summary
    again = summarize_study(read_readings(folder / "reads.imrmc"))
    assert (len(again["readers"]), again["simulated"]) == (len(ODD), readings.simulated)
    assert [again["mrmc"][key] for key in ("f", "df2")] == pytest.approx([summary["mrmc"][key] for key in ("f", "df2")])


def test_several_classes_are_the_target_against_the_rest_except_for_accuracy_and_kappa():
    readings = synthetic_readings(classes=["cyst", "fibroma", "carcinoma"])
    summary, reads = summarize_study(readings), readings.reads[:40]
    truth, calls = (np.array(own) for own in zip(*((readings.truth[r.case], r.diagnosis) for r in reads), strict=True))
    positive, called = truth == "carcinoma", calls == "carcinoma"
    expected = {
        "auc": metrics.roc_auc_score(positive, [read.rating for read in reads]),
        "accuracy": metrics.accuracy_score(truth, calls),
        "sensitivity": metrics.recall_score(positive, called),
        "specificity": metrics.recall_score(~positive, ~called),
        "ppv": metrics.precision_score(positive, called),
        "npv": metrics.precision_score(~positive, ~called),
        "f1": metrics.f1_score(positive, called),
    }
    assert {name: summary["per_reader"][0][name]["estimate"] for name in expected} == pytest.approx(expected)
    with_model = next(row for row in summary["agreement"]["cohen"] if row["second"] is None)
    of_model = [readings.model[read.case].diagnosis for read in reads]
    assert with_model["estimate"] == pytest.approx(metrics.cohen_kappa_score(calls, of_model))


def test_the_model_is_compared_as_a_modality_in_which_everyone_copies_it():
    readings = synthetic_readings()
    calls = readings.model
    copied = [
        r if r.modality == UNAIDED else replace(r, rating=calls[r.case].probability, diagnosis=calls[r.case].diagnosis)
        for r in readings.reads
    ]
    summary = summarize_study(replace(readings, reads=copied))
    found, expected = summary["model_against_readers"][0], summary["comparisons"]["auc"]["random"]["differences"][0]
    keys = ("estimate", "df", "p", "p_non_inferiority")
    assert [found[key] for key in keys] == pytest.approx([expected[key] for key in keys])
    bias = summary["automation_bias"]
    assert bias["followed_wrong"]["random"]["means"][AIDED]["estimate"] == 1
    assert bias["overrode_right"]["counts"][AIDED]["count"] == 0


def test_automation_bias_counts_changes_of_answer():
    # Truth, the model, the unaided answer and the aided one.
    cases = ["mbmb", "mbmm", "mbbb", "bbmb", "bbmm", "bbmm", "bbbm"]
    reads = [
        Read("R", arm, str(at), rating=at, diagnosis=case[2 + step])
        for at, case in enumerate(cases)
        for step, arm in enumerate([UNAIDED, AIDED])
    ]
    truth = {str(at): case[0] for at, case in enumerate(cases)}
    model = {str(at): ModelCall(0.2, case[1]) for at, case in enumerate(cases)}
    readings = replace(synthetic_readings(), classes=["b", "m"], target="m", truth=truth, reads=reads, model=model)
    bias = summarize_study(readings)["automation_bias"]
    assert bias["followed_wrong"]["counts"] == {UNAIDED: {"count": 1, "of": 3}, AIDED: {"count": 2, "of": 3}}
    assert bias["overrode_right"]["counts"][AIDED] == {"count": 3, "of": 4}
    assert [bias["changes"][0][key] for key in ("misled", "corrected")] == [
        {"count": 1, "of": 2},
        {"count": 1, "of": 3},
    ]


def test_seniors_are_set_against_juniors():
    summary = summarize_study(synthetic_readings())
    aucs = np.reshape([row["auc"]["estimate"] for row in summary["per_reader"]], (4, 2))
    unaided, aided = aucs[1::2].mean(axis=0) - aucs[::2].mean(axis=0)
    found = [row["estimate"] for row in summary["senior_against_junior"][:3]]
    assert found == pytest.approx([unaided, aided, aided - unaided])
    summary = summarize_study(replace(synthetic_readings(), seniority={"Reader 1": "junior", "Reader 2": "senior"}))
    assert summary["senior_against_junior"][0]["readers_taken_as"] == "fixed"
    assert warned(summary, "that comparison: Reader 3, Reader 4")


def test_an_interrupted_read_keeps_its_answer_and_loses_its_time():
    whole = synthetic_readings()
    summary = summarize_study(changed(whole, lambda read: read.case == "c0", interrupted=True))
    seconds = np.reshape([read.seconds for read in whole.reads], (2, 4, 40))[..., 1:]
    assert summary["mrmc"] == summarize_study(whole)["mrmc"]
    assert summary["time"]["random"]["differences"][0]["estimate"] == pytest.approx(np.mean(seconds[1] - seconds[0]))
    assert summary["time"]["ratios"][0]["estimate"] == pytest.approx(np.exp(np.log(seconds[1] / seconds[0]).mean()))
    assert warned(summary, "Interrupted reads: 8")


@pytest.mark.parametrize("margin", [0.001, 0.3])
def test_non_inferiority_follows_the_interval_and_a_late_margin_is_a_deviation(margin):
    summary = summarize_study(synthetic_readings(), margin=margin)
    row = summary["comparisons"]["specificity"]["random"]["differences"][0]
    assert row["non_inferior"] == (row["interval"][0] > -margin) == (row["p_non_inferiority"] < 0.025) == (margin > 0.1)
    assert "the protocol's is 0.05" in summary["deviations"][0]


@pytest.mark.parametrize(
    ("missing", "warning", "tested"),
    [
        (lambda read: read.modality == AIDED, "no reads yet in aided", False),
        (lambda read: read.reader != "Reader 1", "for that reader alone", True),
        (lambda read: read.reader == "Reader 4" and read.modality == AIDED, "Left out: Reader 4", True),
        (lambda read: (int(read.case[1:]) < 20) == (read.modality == AIDED), "interim", True),
        (lambda read: (read.reader < "Reader 3") == (read.modality == AIDED), "not compared", False),
        (lambda read: read.case != "c0", "too few reads", False),
    ],
)
def test_a_study_part_way_gives_what_it_can_and_says_why(missing, warning, tested, tmp_path):
    readings = unread(synthetic_readings(), missing)
    # Drawing is slow, and it is the sparse studies that could break it.
    summary = summarize_study(readings) if tested else write_study_report(readings, tmp_path)
    assert warned(summary, warning)
    assert (summary["mrmc"]["p"] is not None) == tested
    assert sum(row["missing"] for row in summary["reads"]) == sum(map(missing, readings.reads))
    assert "nan" not in " ".join(headline(summary)).replace("malignant", "")


def test_a_limit_just_below_zero_keeps_its_sign():
    assert "(-0.0004" in shown(Estimate(0.0438, -0.00036, 0.088))


def test_no_variance_gives_no_interval():
    readings = synthetic_readings()
    truth = readings.truth
    reads = [replace(r, diagnosis=truth[r.case], rating=100.0 * (truth[r.case] == "malignant")) for r in readings.reads]
    summary = summarize_study(replace(readings, reads=reads))
    row = summary["comparisons"]["auc"]["random"]["differences"][0]
    assert (row["estimate"], row["interval"], row["p"], row["non_inferior"]) == (0, [None, None], None, None)
    assert warned(summary, "no variance")


@pytest.mark.parametrize(
    "text",
    [
        "My study\n\n" + CLEAN.replace(",", ";").replace(".5", ",5") + ";;;;\n",
        CLEAN.replace("reader,modality,case,truth,rating", "Reader ID,Arm,Case ID,Truth,Score"),
        CLEAN.replace("R2,aided,c3", "r2,Aided ,C3").replace("c1,1,", "c1,1.0,", 1).replace("c2,0,", "c2,,", 3),
        CLEAN.replace(".5", ".5 %"),
        "\n".join([CLEAN.splitlines()[0], *CLEAN.splitlines()[:0:-1]]),
    ],
)
def test_a_table_as_people_type_it_gives_the_same_result(text, read_text):
    assert summarize_study(read_text(text)) == summarize_study(read_text(CLEAN))


def test_a_workbook_and_named_classes_give_the_same_result(read_text, tmp_path):
    expected = summarize_study(read_text(CLEAN))
    assert warned(expected, "no diagnoses")
    write_table(tmp_path / "reads.xlsx", rows_of(tmp_path / "reads.csv"))
    assert summarize_study(read_readings(tmp_path / "reads.xlsx")) == expected
    for absent, present, target in ("normal", "cancer", None), ("2", "1", "1"):
        text = CLEAN.replace(",1,", f",{present},").replace(",0,", f",{absent},")
        assert summarize_study(read_text(text, target=target))["mrmc"] == expected["mrmc"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("rating", "mark"), "no column rating"),
        (CLEAN.replace("reader", "who"), "with the columns reader, modality"),
        (CLEAN + "R1,aided,c0,0,3\n", "Lines 10 and 34"),
        (CLEAN + "R3,aided,c0,1,3\n", "truth of case c0 is 0 on line 2 and 1 on line 34"),
        (CLEAN + "R3,aided,c9,,3\n", "no truth for case c9"),
        (CLEAN + ",aided,c0,0,3\n", "reader is empty on line 34"),
        (CLEAN + "R3,aided,c0,0,high\n", "line 34 .* 'high', which is not a number"),
        (CLEAN.replace(",0,", ",2,"), "--target"),
        (CLEAN.replace("rating", "rating,diagnosis") + "R3,aided,c0,0,3,yes\n", "'yes', which is none of 0, 1"),
        (CLEAN.replace("rating", "rating,status") + "R3,aided,c0,0,3,Unreadable\n", "unreadable but has an answer"),
        ("BEGIN DATA:\ntruth,c1,truth,0\nR1,c1,3\n", "Line 3"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(text, cause, read_text):
    with pytest.raises(Refusal, match=cause):
        read_text(text)


def test_the_commands_print_results_and_spare_other_files(study, tmp_path):
    (table := tmp_path / "table.csv").write_text(CLEAN)
    out = tmp_path / "out"
    summary = json.loads(study("analyze", table, "--json", "--threshold", 3, "--reference", "Aided", "--out", out))
    assert list(summary["mrmc"]["auc"]) == [AIDED, UNAIDED]
    assert (out / "tables" / "cohen-kappa.csv").exists()
    assert f"p = {summary['mrmc']['p']:.3f}" in study("analyze", table, "--out", out)
    assert not (out / "tables" / "cohen-kappa.csv").exists()
    assert "7 readers: 90 cases (45 positive)" in study("size", table, "--effect", 0.1, "--readers", 7, "--cases", 90)
    (tmp_path / "report.html").write_text("A training report")
    for words, cause in [
        ([out / "reads.csv", "--out", out], "one of the inputs"),
        ([table, "--out", tmp_path], "not a reader study's"),
        ([table, "--margin", 5], "such as 0.05"),
        ([table, "--threshold", 50], "same diagnosis"),
    ]:
        with pytest.raises(Refusal, match=cause):
            study("analyze", *words)


def test_the_summary_needs_no_matplotlib_and_its_wording_no_numpy(tmp_path):
    write_readings(synthetic_readings(), tmp_path / "reads.csv")
    script = """
import sys
from RadiomicsAssistLib.reports.study.wording import headline
assert "numpy" not in sys.modules
from RadiomicsAssistLib.reports.study.summary import summarize_study
from RadiomicsAssistLib.study.reading_files import read_readings
print(*headline(summarize_study(read_readings(sys.argv[1]))), "matplotlib" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "reads.csv"], cwd=ROOT, text=True)
    assert (output.split()[0], output.split()[-1]) == ("SIMULATED:", "False")
