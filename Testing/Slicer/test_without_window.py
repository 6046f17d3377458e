import os
import signal
import subprocess
import time

import pytest

from launcher import INSIDE, MODULE, run_slicer, slicer_command, slicer_environment
from RadiomicsAssistLib.cli.main import main
from reference import nodules

BATCH = MODULE / "Scripts" / "batch.py"


@pytest.fixture
def arguments(tmp_path):
    rows = [f"{number:03},{image},{mask}" for number, (image, mask) in enumerate(nodules()[::100])]
    (tmp_path / "cases.csv").write_text("\n".join(["case_id,image,mask", *rows]))
    return ["--model", "lung-nodule-ct", "--cases", str(tmp_path / "cases.csv"), "--out"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_batch_script_writes_the_command_lines_table(arguments, tmp_path, jobs):
    process = run_slicer(BATCH, *arguments, tmp_path / "slicer.csv", "--jobs", jobs, window=False)
    assert process.returncode == 0, process.stderr
    assert main(["predict", *arguments, str(tmp_path / "shell.csv")]) == 0
    assert (tmp_path / "slicer.csv").read_text() == (tmp_path / "shell.csv").read_text()


def test_the_batch_script_fails_for_a_failed_case_and_finishes_the_others(arguments, tmp_path):
    with (tmp_path / "cases.csv").open("a") as file:
        file.write("\nlost,absent.nrrd,absent.nrrd")
    process = run_slicer(BATCH, *arguments, tmp_path / "out.csv", window=False)
    assert process.returncode == 1
    assert "lost: The image" in process.stderr
    assert "Traceback" not in process.stdout + process.stderr
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 10


def test_the_batch_script_exits_on_wrong_arguments():
    assert run_slicer(BATCH, "--model", "lung-nodule-ct", window=False).returncode == 2


def test_the_batch_script_downloads_nothing_unasked(tmp_path):
    arguments = ["--model", "lung-nodule-ct", "--cases", "cases.csv", "--out", "out.csv"]
    process = run_slicer(BATCH, *arguments, window=False, engine_home=tmp_path / "engine")
    assert process.returncode == 1
    assert "--set-up" in process.stderr
    assert not (tmp_path / "engine").exists()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def eventually(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize("ending", ["quit", "wait"], ids=["quits", "is killed"])
def test_no_worker_is_left_when_slicer(tmp_path, ending):
    command = slicer_command(INSIDE / "hang.py", tmp_path / "ids", ending, window=False)
    with subprocess.Popen(command, env=slicer_environment(window=False)):
        assert eventually((tmp_path / "ids").exists, 120)
        slicer, *workers = map(int, (tmp_path / "ids").read_text().split())
        assert workers
        if ending == "wait":
            os.kill(slicer, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_running, workers)), 10)
