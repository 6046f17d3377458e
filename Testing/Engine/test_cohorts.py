import csv
import filecmp
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cohorts.runs import run_cases
from RadiomicsAssistLib.cohorts.tasks import Extract, Outcome
from RadiomicsAssistLib.models.archive import bundled_models
from reference import ROOT


@pytest.fixture
def cohort(nodule, save, tmp_path):
    """Writes a list of cases whose mean intensities differ by their numbers."""

    def write(count):
        save(nodule[1], "mask.nrrd")
        rows = [f"{number:03},{save(nodule[0] + number, f'{number}.nrrd').name},mask.nrrd" for number in range(count)]
        (tmp_path / "cases.csv").write_text("\n".join(["case_id,image,mask", *rows]))
        return ["--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv"]

    return write


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def assert_complete(path, count):
    means = [float(row["original_firstorder_Mean"]) for row in read_table(path)]
    assert [mean - means[0] for mean in means] == pytest.approx(range(count))


def finished(tmp_path):
    try:
        with closing(sqlite3.connect(f"file:{tmp_path / 'out.csv.resume'}?mode=ro", uri=True)) as journal:
            return journal.execute("SELECT count(*) FROM finished").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


@pytest.mark.parametrize("command", [["extract"], ["predict", "--model", "lung-nodule-ct"]], ids=["extract", "predict"])
def test_a_parallel_run_writes_the_serial_runs_table(cli, cohort, tmp_path, command):
    arguments = cohort(6)
    assert cli(*command, *arguments, "--jobs", 2)[0] == 0
    assert cli(*command, *arguments[:-1], tmp_path / "serial.csv", "--jobs", 1)[0] == 0
    assert filecmp.cmp(tmp_path / "out.csv", tmp_path / "serial.csv", shallow=False)


def test_a_killed_run_leaves_no_process_and_resumes_where_it_stopped(cli, cohort, tmp_path):
    arguments = [*cohort(120), "--params", "ct"]
    (tmp_path / "out.csv").write_text("earlier")
    process = subprocess.Popen(
        [sys.executable, "-m", "RadiomicsAssistLib.cli", "extract", *arguments, "--jobs", "2"], cwd=ROOT
    )
    while finished(tmp_path) < 10:
        assert process.poll() is None
        time.sleep(0.01)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    assert len(children) >= 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=5)[1])
    assert (tmp_path / "out.csv").read_text() == "earlier"

    reused = json.loads(cli("extract", *arguments, "--json")[1])["reused"]
    assert 10 <= reused < 120
    assert cli("extract", *arguments[:3], tmp_path / "fresh.csv", *arguments[4:], "--jobs", 1)[0] == 0
    assert filecmp.cmp(tmp_path / "out.csv", tmp_path / "fresh.csv", shallow=False)


def test_only_what_has_changed_is_computed_again(cli, cohort, nodule, save, tmp_path):
    arguments = cohort(3)

    def reused(*command):
        return json.loads(cli(*command, *arguments, "--json")[1])["reused"]

    assert [reused("extract"), reused("extract")] == [0, 3]
    before = (tmp_path / "1.nrrd").stat()
    os.utime(save(nodule[0] + 50, "1.nrrd"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert reused("extract") == 2
    expected = extract_features(nodule[0] + 50, nodule[1])["original_firstorder_Mean"]
    assert float(read_table(tmp_path / "out.csv")[1]["original_firstorder_Mean"]) == expected

    for width, expected_reused in ((10, 0), (10, 3), (11, 0)):
        (tmp_path / "p.yaml").write_text(f"setting: {{binWidth: {width}}}")
        assert reused("extract", "--params", tmp_path / "p.yaml") == expected_reused
    model = shutil.copy(bundled_models()["lung-nodule-ct"], tmp_path / "model.ramodel")
    assert [reused("predict", "--model", model), reused("predict", "--model", model)] == [0, 3]
    shutil.copy(ROOT / "Testing" / "Engine" / "stored" / "synthetic-format-1.ramodel", model)
    assert reused("predict", "--model", model) == 0


def test_new_voxels_behind_an_unchanged_header_are_noticed(cli, nodule, save, tmp_path):
    save(nodule[0], "scan.mhd")
    (tmp_path / "cases.csv").write_text("case_id,image\n1,scan.mhd\n")
    arguments = ["extract", "--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv"]
    assert "There is no mask" in cli(*arguments)[2]
    (tmp_path / "scan.raw").write_bytes(sitk.GetArrayFromImage(nodule[0] * 0 + 7).tobytes())
    cli(*arguments)
    assert read_table(tmp_path / "out.csv")[0]["original_firstorder_Mean"] == "7.0"


def test_a_damaged_journal_is_named(cli, cohort, tmp_path):
    (tmp_path / "out.csv.resume").write_text("not a database, but long enough to be looked at " * 9)
    assert "Delete it to start afresh" in cli("extract", *cohort(1))[2]


class CrashesOnOneCase:
    intake = Intake.of_params(None)

    def identity(self):
        return "crash"

    def __call__(self, case):
        if case.case_id == "003":
            os.kill(os.getpid(), signal.SIGKILL)
        return Outcome({"number": int(case.case_id)})


def test_a_case_that_kills_its_process_fails_alone(cohort, tmp_path):
    summary = run_cases(CrashesOnOneCase(), cohort(12)[1], tmp_path / "out.csv", lambda *_: None, jobs=2)
    assert [failure[:13] for failure in summary.failures] == ["003: It ended"]
    assert [row["number"] for row in read_table(tmp_path / "out.csv")] == [str(n) * (n != 3) for n in range(12)]


def test_a_dask_cluster_finishes_although_a_worker_is_killed_midway(cohort, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cases, out, killed = cohort(60)[1], tmp_path / "out.csv", []
    task = Extract(Intake.of_params({"imageType": {"Original": {}, "Wavelet": {}}}), "numba")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        pids = client.run(os.getpid)

        def kill_one(done, total):
            if done == 8:
                address = max(pids, key=lambda address: len(client.processing()[address]))
                killed.extend(client.processing()[address])
                os.kill(pids[address], signal.SIGKILL)

        summary = run_cases(task, cases, out, kill_one, scheduler=cluster.scheduler_address)
    assert killed, "the worker had nothing to lose"
    assert summary.failures == []
    assert_complete(out, 60)
