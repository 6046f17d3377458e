"""Each file of checks runs in one real Slicer window; each check is one test here."""

import json
import os
import re
from functools import cache

import pytest

from launcher import INSIDE, run_slicer
from reference import DATA

CHECKS = [
    pytest.param(path.stem, name, id=name.removeprefix("check_"), marks=pytest.mark.xdist_group(path.stem))
    for path in sorted(INSIDE.glob("*_checks.py"))
    for name in re.findall(r"^def (check_\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.fixture(scope="session")
def outcomes(tmp_path_factory):
    @cache
    def of(module):
        scratch = tmp_path_factory.mktemp(module)
        os.environ["RADIOMICS_ASSIST_DATA"] = str(DATA.resolve())
        home = scratch / "engine é" if module == "set_up_checks" else None
        process = run_slicer(INSIDE / "run_checks.py", module, scratch, engine_home=home)
        file = scratch / "outcomes.json"
        return json.loads(file.read_text()) if file.exists() else {}, process

    return of


@pytest.mark.parametrize(("module", "name"), CHECKS)
def test_in_slicer(outcomes, module, name):
    results, process = outcomes(module)
    outcome, detail = results.get(name, ["failed", f"Slicer ended early:\n{process.stdout}\n{process.stderr}"])
    if outcome == "skipped":
        pytest.skip(detail)
    assert outcome == "passed", detail
    assert process.returncode == 0, process.stderr
