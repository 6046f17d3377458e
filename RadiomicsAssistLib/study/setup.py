"""From the coordinator's settings to a study's folder."""

import json
import secrets
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cohorts.case_list import located
from RadiomicsAssistLib.cohorts.execution import compute
from RadiomicsAssistLib.cohorts.runs import warnings_by_case
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import sha256_of, writing_into
from RadiomicsAssistLib.models.archive import bundled_models, find_model
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.study.clock import SYSTEM, Clock
from RadiomicsAssistLib.study.collecting import collect
from RadiomicsAssistLib.study.enrolment import enrol
from RadiomicsAssistLib.study.folder import IMAGES_FOLDER, MODEL_FILE, STUDY_FILE, Study
from RadiomicsAssistLib.study.freezing import Freeze
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.study.schedule import Slot, schedule
from RadiomicsAssistLib.study.settings import Settings

BURNED_IN = (
    "Tags are stripped, but text in the pixels is not. Look through the images for burned-in names and findings."
)
# The study's file comes last, so that a folder with it is whole.
_PARTS = (IMAGES_FOLDER, MODEL_FILE, STUDY_FILE)


def set_up(
    settings: Settings,
    home: Path,
    folder: Path,
    *,
    withdraw: bool = False,
    report: Callable[[int, int], None] = lambda done, total: None,
    jobs: int | None = None,
    clock: Clock = SYSTEM,
) -> list[str]:
    """Returns warnings. `home` is where the settings' paths start. `withdraw` gives up issued packages."""
    _check_unlocked(folder, withdraw, clock)
    source = find_model(settings.model if settings.model in bundled_models() else located(home, settings.model))
    model = load_model(source)
    enrolment = enrol(settings, model, home)
    for interrupted in folder.glob(".partial-*/"):
        shutil.rmtree(interrupted, ignore_errors=True)
    with writing_into(folder), TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        (scratch := Path(name).absolute()).joinpath(IMAGES_FOLDER).mkdir()
        shutil.copyfile(source, scratch / MODEL_FILE)
        task = Freeze(enrolment.shown, scratch / MODEL_FILE, scratch, settings.cases_are_unseen)
        done: dict[str, Outcome] = {}
        for case, outcome in compute(task, list(enrolment.cases), jobs, None):
            done[case.case_id] = outcome
            report(len(done), len(enrolment.cases))
        outcomes = {case.case_id: done[case.case_id] for case in enrolment.cases}
        errors = {key: replace(one, warnings=[one.error] * bool(one.error)) for key, one in outcomes.items()}
        if problems := warnings_by_case(errors, most=30):
            raise Refusal("\n".join(["The study was not set up.", *problems[:10]]))

        cases: list[dict[str, Any]] = [json.loads(str(outcome.row["case"])) for outcome in outcomes.values()]
        slots = [Slot(case["number"], case["truth"], case["group"], case["is_practice"]) for case in cases]
        protocol = {
            "settings": settings.model_dump(),
            "version": __version__,
            "model": f"{model.manifest.name} {model.manifest.version}",
            "model_sha256": sha256_of(scratch / MODEL_FILE),
            "classes": model.manifest.classes,
            "target": enrolment.target,
            "arms_with_roi": enrolment.arms_with_roi,
            "schedule": schedule(slots, settings),
            # Aliases and keys come from this and not from the seed, which is published.
            "secret": secrets.token_hex(32),
        }
        now = clock.now()
        Journal.create(scratch / STUDY_FILE, [(now, "protocol", protocol), *((now, "case", case) for case in cases)])
        _check_unlocked(folder, withdraw, clock)
        _put_aside(folder)
        for part in _PARTS:
            (scratch / part).rename(folder / part)
    return [*enrolment.warnings, *warnings_by_case(outcomes, most=10), BURNED_IN]


def _check_unlocked(folder: Path, withdraw: bool, clock: Clock) -> None:
    if not (folder / STUDY_FILE).exists():
        return
    collect(study := Study(folder, clock), [])
    if any(returned.entry.kind == "begun" for package in study.packages.values() for returned in package.returned):
        raise Refusal(
            f"Reading has begun, so the protocol in {folder} is locked. Set up a new study in another folder."
        )
    if study.packages and not withdraw:
        raise Refusal(
            f"Packages of the study in {folder} have been issued, and may be being read elsewhere. If nobody has "
            "begun, withdraw them: --withdraw, or the box in the panel."
        )


def _put_aside(folder: Path) -> None:
    """An earlier set-up stays whole, so that even a read of a withdrawn package can be collected."""
    if present := [part for part in reversed(_PARTS) if (folder / part).exists()]:
        place = next(path for number in count(1) if not (path := folder / f"superseded-{number}").exists())
        place.mkdir()
        for part in present:
            (folder / part).rename(place / part)
