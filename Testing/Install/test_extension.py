"""The extension's package, unpacked away from the checkout as the Extensions Manager would."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from launcher import ROOT


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    if not (slicer_build := os.environ.get("SLICER_BUILD")):
        pytest.skip("set SLICER_BUILD to a Slicer build tree (and CMAKE, if needed) to build the extension")
    cmake, build, unpacked = os.environ.get("CMAKE", "cmake"), *map(tmp_path_factory.mktemp, ("build", "extensions é"))
    options = [f"-DSlicer_DIR={slicer_build}", "-DCMAKE_BUILD_TYPE=Release"]
    for arguments in (["-S", ROOT, "-B", build, *options], ["--build", build, "--target", "package"]):
        subprocess.run([cmake, *arguments], check=True)
    [package] = [*build.glob("*.tar.gz"), *build.glob("*.zip")]
    shutil.unpack_archive(package, unpacked)
    shutil.rmtree(build)
    [entry] = unpacked.rglob("RadiomicsAssist.py")
    return entry.parent


def test_the_package_has_every_file_of_the_product(module):
    command = ["git", "ls-files", "RadiomicsAssist", "RadiomicsAssistLib", "Resources", "seeds"]
    files = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    missing = [file for file in files if not (module / file.removeprefix("RadiomicsAssist/")).exists()]
    assert missing == ["RadiomicsAssist/CMakeLists.txt"]


def test_the_slicer_tests_pass_on_the_package(module):
    environment = os.environ | {"RADIOMICS_ASSIST_MODULE": str(module)}
    assert subprocess.run([sys.executable, "-m", "pytest", "Testing/Slicer"], cwd=ROOT, env=environment).returncode == 0


def test_the_catalogue_entry_agrees_with_cmake():
    entry, cmake = json.loads((ROOT / "RadiomicsAssist.json").read_text()), (ROOT / "CMakeLists.txt").read_text()
    settings = dict(re.findall(r'set\(EXTENSION_(\w+) "(.*)"\)', cmake))
    assert "project(RadiomicsAssist)" in cmake
    assert entry["category"] == settings["CATEGORY"]
    assert (" ".join(entry["build_dependencies"]) or "NA") == settings["DEPENDS"]
