"""`radiomics-assist study`, from set-up to the report."""

import json
import shutil
from pathlib import Path

from studies import SETTINGS, read


def test_a_study_goes_from_its_settings_to_its_statistics(cohort, tmp_path, fake, cli, answer, refused):
    paths = {key: str(cohort / SETTINGS[key]) for key in ("cases", "model")}
    (tmp_path / "study.yaml").write_text(json.dumps(SETTINGS | paths | {"margin": 0.05}))
    study = tmp_path / "study"
    assert "burned-in" in cli("study", "setup", tmp_path / "study.yaml", "--out", study)[2]
    assert "holds the truth" in refused("study", "issue", study, "--out", study / "packages")
    for package in answer("study", "issue", study)["packages"]:
        read(Path(package), fake, seconds=0.01)
    assert answer("study", "collect", study)["new_answers"] == 28
    assert "Ann  round 1 of 2  14 of 14 cases  Round 2 opens on" in cli("study", "status", study)[1]
    assert answer("study", "issue", study)["packages"] == []
    assert "override with a reason" in refused("study", "issue", study, "--reader", "Ann")
    assert "for one reader" in refused("study", "issue", study, "--override", "All at once")
    for reader in ("Ann", "Bo"):
        [package] = answer("study", "issue", study, "--reader", reader, "--override", "A rehearsal")["packages"]
        read(Path(package), fake, seconds=0.01)
    answer("study", "collect", study, tmp_path / "study-packages")

    summary = answer("study", "analyze", study)
    assert summary["mrmc"]["auc"]["aided"] >= summary["mrmc"]["auc"]["unaided"] > 0.7
    assert sum("A rehearsal" in text for text in summary["deviations"]) == 2
    assert "made by a script" in summary["simulated"]


def test_the_demonstration_can_be_read_and_analysed_and_says_that_it_is_synthetic(tmp_path, fake, answer, refused):
    state = answer("study", "demo", "--out", tmp_path / "demo")
    assert len(read(Path(state["packages"][0]), fake, seconds=0.01)) == 18
    answer("study", "collect", state["study"])
    summary = answer("study", "analyze", state["study"])
    assert "synthetic phantoms" in summary["simulated"]
    assert set(summary["mrmc"]["auc"]) == {"unaided", "aided"}
    assert "is not empty" in refused("study", "demo", "--out", tmp_path / "demo")


def test_a_half_read_study_of_format_1_can_be_finished_and_analysed(tmp_path, fake, answer):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "synthetic-study-format-1.zip", tmp_path)
    assert [reader["cases_read"] for reader in answer("study", "status", tmp_path / "study")["readers"]] == [6, 0]
    assert len(read(tmp_path / "study-packages" / "Bo-round-1", fake, seconds=0.01)) == 12 - 4
    assert answer("study", "collect", tmp_path / "study")["new_answers"] == 12
    # The scripted ratings, in the cases' order: 0, 67, 29, 51, 13, 35.
    assert answer("study", "analyze", tmp_path / "study")["mrmc"]["auc"] == {"unaided": 1, "aided": 1}
