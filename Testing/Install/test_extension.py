import json
import os
import subprocess

import pytest

from launcher import INSIDE, ROOT, run_slicer


def test_the_installed_extension_analyses_a_lesion_away_from_the_checkout(tmp_path):
    if not (slicer_build := os.environ.get("SLICER_BUILD")):
        pytest.skip("set SLICER_BUILD to a Slicer build tree (and CMAKE, if needed) to build and install the extension")
    cmake, build, prefix = os.environ.get("CMAKE", "cmake"), tmp_path / "build", tmp_path / "installed"
    options = [f"-DSlicer_DIR={slicer_build}", f"-DCMAKE_INSTALL_PREFIX={prefix}", "-DCMAKE_BUILD_TYPE=Release"]
    for arguments in (["-S", ROOT, "-B", build, *options], ["--build", build], ["--install", build]):
        subprocess.run([cmake, *arguments], check=True)
    [module] = prefix.rglob("RadiomicsAssist.py")

    for source in (ROOT / "RadiomicsAssist", ROOT / "RadiomicsAssistLib"):
        for file in source.rglob("*.py"):
            assert (module.parent / file.relative_to(source if source.name == "RadiomicsAssist" else ROOT)).exists()
    script, home = INSIDE / "run_checks.py", tmp_path / "engine"
    process = run_slicer(script, "set_up_checks", tmp_path, "one_click", module=module.parent, engine_home=home)
    _, outcome = json.loads((tmp_path / "outcomes.json").read_text()).values()
    assert outcome == ["passed", ""], process.stderr
