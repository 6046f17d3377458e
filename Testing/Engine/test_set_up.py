"""The set-up's real pip on tiny wheels, and `doctor`. The whole set-up is tested in Slicer."""

import json
import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from piped_process import EventLoop
from RadiomicsAssistLib import doctor
from RadiomicsAssistLib.worker.packages import Packages, requirements
from RadiomicsAssistSlicer.engine.engine import UPDATED, Engine
from RadiomicsAssistSlicer.engine.environment import Environment
from reference import ROOT

DEEP = [name.partition(">")[0] for name in requirements("deep")]


def write_wheel(folder, name, version="99", needs=None):
    stem = f"{name.replace('-', '_')}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata + f"Requires-Dist: {needs}\n" * bool(needs))
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
        wheel.writestr(f"{name}.txt", "")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "engine é"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """pip's only index. Gives the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "index")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        for name in ("PIP_INDEX_URL", "RADIOMICS_ASSIST_TORCH_INDEX"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
        yield asked
        server.shutdown()


def set_up_deep(home, with_gpu=False):
    """The problem, or nothing; and the folder's state."""
    loop = EventLoop()
    engine = Engine(Environment(sys.executable, home), loop.spawn, lambda: None)
    engine.set_up_deep(with_gpu=with_gpu)
    loop.run_until(lambda: not engine.is_setting_up)
    problem = engine.problem
    engine.stop()
    return problem, engine.environment.deep


def test_a_folder_of_wheels_replaces_the_index_and_what_an_interruption_left(home, index):
    (home / "wheels").mkdir(parents=True)
    assert "There are no wheels in" in set_up_deep(home)[0]
    write_wheel(home / "wheels", "torch")
    problem, packages = set_up_deep(home)
    assert f"{home / 'wheels'} has every wheel" in problem
    assert "monai" in problem
    assert not packages.is_ready

    (packages.folder / "half a file").touch()
    for name in DEEP:
        write_wheel(home / "wheels", name)
    assert set_up_deep(home) == ("", packages)
    left = {path.name for path in packages.folder.iterdir() if path.suffix != ".dist-info"}
    assert left == {"READY", *(f"{name}.txt" for name in DEEP)}
    assert index == []


@pytest.mark.parametrize(
    ("version", "needs", "large"), [("99", "nvidia-cublas", "nvidia_cublas-99"), ("99+cu128", None, "cu128")]
)
def test_a_cuda_build_is_fetched_only_when_asked_for(home, index, tmp_path, version, needs, large):
    for name in {*DEEP, "nvidia-cublas"} - {"torch"}:
        write_wheel(tmp_path / "index" / name, name)
    write_wheel(tmp_path / "index" / "torch", "torch", version, needs)
    problem, packages = set_up_deep(home)
    assert "CUDA build" in problem
    assert not packages.is_ready
    if needs:
        assert not any(large in path for path in index)
    assert set_up_deep(home, with_gpu=True)[0] == ""
    assert any(large in path.name for path in packages.folder.iterdir())


def test_packages_of_an_earlier_version_are_not_used_and_the_user_is_told_why(home):
    def engine():
        return Engine(Environment(sys.executable, home), EventLoop().spawn, lambda: None)

    (earlier := home / "engine-earlier").mkdir(parents=True)
    assert engine().problem == ""
    Packages(earlier).mark_ready()
    assert (engine().is_ready, engine().problem) == (False, UPDATED)


def test_the_doctor_finds_a_working_engine_and_an_unfinished_set_up(answer, home, monkeypatch):
    monkeypatch.setenv("RADIOMICS_ASSIST_HOME", str(home))
    (home / "engine-cut").mkdir(parents=True)
    report = answer("doctor")
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"]
    assert {checks[name]["state"] for name in ("packages", "deep", "models", "prediction")} == {"ok"}
    assert checks["slicer"]["state"] == "absent"
    assert "engine-cut is unfinished" in checks["slicer"]["detail"]


def test_the_doctor_names_missing_and_outdated_packages(cli, monkeypatch):
    monkeypatch.setattr(doctor, "requirements", lambda extra: ["absent-extra"] if extra else ["numpy>=99", "lost"])
    status, out, err = cli("doctor")
    assert status == 1
    assert "lost is not installed. numpy is" in out
    assert "deep        absent" in out
    assert "These checks failed: packages." in err


def test_without_any_package_commands_point_to_the_doctor_and_it_still_reports():
    def run(*arguments):
        command = [sys.executable, "-S", "-m", "RadiomicsAssistLib.cli", *arguments, "--json"]
        process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert process.returncode == 1
        assert "Traceback" not in process.stderr
        return process

    assert "Run radiomics-assist doctor" in run("extract", "--image", "ct.nrrd").stderr
    assert not json.loads(run("doctor").stdout)["ok"]


def test_help_imports_no_package_and_a_prediction_does_not_ready_numbas_compiler(nodule, save):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "RadiomicsAssistLib.cli", *map(str, arguments)]
        lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    assert not imported("--help") & {"numpy", "pydantic", "SimpleITK"}
    case = ["--model", "lung-nodule-ct", "--image", save(nodule[0], "i.nrrd"), "--mask", save(nodule[1], "m.nrrd")]
    # The first may have to compile.
    imported("predict", *case)
    assert imported("predict", *case) & {"numba", "scipy.linalg", "sklearn", "torch"} == {"numba"}
