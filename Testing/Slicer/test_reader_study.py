import csv
import json
import time

import pytest

from launcher import INSIDE, run_slicer
from RadiomicsAssistLib.cli.main import main
from RadiomicsAssistLib.study.clock import DAY, Clock
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.issuing import issue_due
from RadiomicsAssistLib.study.reading_files import load_readings
from RadiomicsAssistLib.study.settings import Settings
from RadiomicsAssistLib.study.setup import set_up
from reference import data

PROTOCOL = """
title: held-out
classes: {0: benign, 1: malignant}
inputs: {image: {modality: CT, unit: HU, params: {featureClass: {shape: , firstorder: }}}}
steps: [scale, anova: {count: 6}]
classifiers: [logistic]
validation: {folds: 3}
"""


def prepare(folder):
    """A model of some patients, and a study of nine others that was issued 41 days ago."""
    with (source := data("lidc-nodules", "cases.csv")).open() as file:
        rows = [row | {key: source.parent / row[key] for key in ("image", "mask")} for row in csv.DictReader(file)]
    patients = list({row["patient_id"]: row for row in rows}.values())
    for name, part in (("training.csv", patients[::5]), ("cases.csv", patients[1::40][:9])):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([part[0], *(row.values() for row in part)])
    (folder / "protocol.yaml").write_text(PROTOCOL)
    arguments = [folder / "protocol.yaml", "--cases", folder / "training.csv", "--out", folder / "model", "--jobs", 1]
    assert main(["train", *map(str, arguments), "--outcome", "malignant"]) == 0
    then = Clock(now=lambda: time.time() - 41 * DAY)
    readers = {"Ann": 2, "Bo": 15}
    settings = Settings(cases="cases.csv", truth="malignant", model="model", readers=readers, practice=1, window="lung")
    set_up(settings, folder, folder / "study", clock=then)
    issue_due(Study(folder / "study", then))


def test_scripted_readers_go_through_a_study_of_nodules_across_a_kill_and_a_washout(tmp_path, monkeypatch):
    prepare(tmp_path)
    # The report is not opened in a browser.
    monkeypatch.setenv("BROWSER", "true")
    script, outcomes = INSIDE / "run_checks.py", tmp_path / "outcomes.json"
    run_slicer(script, "whole_study", tmp_path, "killed", engine_home=tmp_path / "no engine")
    assert not outcomes.exists(), outcomes.read_text()
    process = run_slicer(script, "whole_study", tmp_path, "report")
    assert json.loads(outcomes.read_text())["check_the_study_goes_on_to_its_report"] == ["passed", ""], process.stderr

    readings = load_readings(tmp_path / "study" / "report" / "reads.csv")
    assert [one.status for one in readings.reads] == ["read"] * 2 * 8 * 2
    assert [one.reader for one in readings.reads if one.interrupted] == ["Ann"]
    assert all(0 < one.seconds < 120 for one in readings.reads)
    # The script's unaided rating is a function of the image alone, so both readers must have seen the same ones.
    unaided = [
        {one.case: one.rating for one in readings.reads if (one.reader, one.modality) == (name, "unaided")}
        for name in ("Ann", "Bo")
    ]
    assert unaided[0] == pytest.approx(unaided[1])
    assert len(set(unaided[0].values())) > 4
    page = (tmp_path / "study" / "report" / "report.html").read_text(encoding="utf-8")
    for words in ("made by a script", "Moves abroad &lt;b&gt;", "Bo: 8 cases were read again within the washout"):
        assert words in page
