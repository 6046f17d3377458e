"""The engine as users install it: into an empty environment, and used from another folder."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from launcher import MODULE, ROOT, SLICER, slicer_command, slicer_environment
from RadiomicsAssistLib.cli.main import main

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PIP = [sys.executable, "-m", "pip", "--quiet"]


def run(*command, **options):
    return subprocess.run(command, **{"env": CLEAN, **options}, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The phantom's folder with a case list, and the checkout's predictions for it."""
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    (folder / "cases.csv").write_text("case_id,image,mask,roi\nlarge,phantom.nrrd,phantom-label.nrrd,1")
    assert main(["predict", *map(str, predicting(folder, folder / "expected.csv"))]) == 0
    return folder


def predicting(demo, out):
    return ["--model", "lung-nodule-ct", "--cases", demo / "cases.csv", "--out", out]


def probability(table):
    return float(table.read_text().splitlines()[1].split(",")[3])


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}@{commit}"}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("version", ["3.11", "3.12"])
def test_a_new_environment_predicts_with_the_bundled_model(demo, sources, tmp_path, version, source):
    if not (python := shutil.which(f"python{version}")):
        pytest.skip(f"python{version} is not on PATH")
    run(python, "-m", "venv", environment := tmp_path / "venv")
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:", sources[source])
    run(scripts / "radiomics-assist", "predict", *predicting(demo, "out.csv"), cwd=tmp_path)
    assert probability(tmp_path / "out.csv") == pytest.approx(probability(demo / "expected.csv"), abs=1e-6)
    report = json.loads(run(scripts / "radiomics-assist", "doctor", "--json", cwd=tmp_path))
    checks = {check["name"]: check for check in report["checks"]}
    assert str(environment) in checks["engine"]["detail"]
    assert checks["python"]["detail"].startswith(version)
    assert checks["deep"]["state"] == "absent"
    assert not list(environment.rglob("nvidia*.dist-info"))
    shutil.rmtree(environment)


@pytest.mark.skipif(not SLICER or sys.platform != "linux", reason="needs Slicer, and Linux to take the network away")
def test_slicer_sets_up_from_a_folder_of_wheels_with_no_network(demo, tmp_path):
    home = tmp_path / "engine"
    run(*PIP, "download", "--only-binary", ":all:", "--python-version", "3.12", "--dest", home / "wheels", ROOT)
    arguments = [*predicting(demo, tmp_path / "out.csv"), "--set-up"]
    command = slicer_command(MODULE / "Scripts" / "batch.py", *arguments, window=False)
    run("unshare", "--map-root-user", "--net", *command, env=slicer_environment(window=False, engine_home=home))
    assert probability(tmp_path / "out.csv") == pytest.approx(probability(demo / "expected.csv"), abs=1e-6)
    shutil.rmtree(home)
