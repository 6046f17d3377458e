"""Writing a reader's package. It is built from what a read may show, so nothing else has to be taken out."""

import hmac
import os
import re
import secrets
from dataclasses import asdict
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import writing_into
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.study.clock import DAY
from RadiomicsAssistLib.study.folder import FrozenCase, Study, image_file
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.study.plan import CASES_FOLDER, READS_FILE, Form, Item, Plan, Question
from RadiomicsAssistLib.study.progress import RoundLog, progress_of
from RadiomicsAssistLib.study.readings import AIDED
from RadiomicsAssistLib.study.sealing import seal_all

_READ_ME = """This folder is your part of a reader study.

In 3D Slicer, open Quantification > RadiomicsAssist > Study, press "Open a package" and choose this folder.
Each answer is saved here at once. Read from this one copy, and send the folder back when you have finished.
"""
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


def issue_due(study: Study, out: Path | None = None) -> list[Path]:
    """The next package of every reader whose turn it is."""
    due = [reader for reader in study.settings.readers if progress_of(study, reader).can_issue]
    return [issue(study, reader, out) for reader in due]


def issue(study: Study, reader: str, out: Path | None = None, *, override: str | None = None) -> Path:
    """The next round. With the reason for an `override`, whatever is left of the last round or of its washout."""
    progress = progress_of(study, reader := study.reader_named(reader))
    if progress.round == progress.rounds:
        raise Refusal(f"{reader} has been issued every round.")
    if progress.can_issue:
        override = ""
    elif override is None:
        raise Refusal(f"{reader}: {progress.state} Collect the whole round and wait, or override with a reason.")
    else:
        override = _reason(override)
    return _write(study, reader, RoundLog(study, reader, progress.round + 1), out, override, "")


def replace_package(study: Study, reader: str, reason: str, out: Path | None = None) -> Path:
    """For a package that is lost or damaged: a new one with the reads of its round that have not been collected."""
    number = progress_of(study, reader := study.reader_named(reader)).round
    if not number or not (log := RoundLog(study, reader, number)).left:
        raise Refusal(f"{reader} has no package with reads left, so there is none to replace.")
    return _write(study, reader, log, out, log.packages[0].override, _reason(reason))


def _reason(text: str) -> str:
    if not text.strip():
        raise Refusal("Give a reason. It will stand in the report as a deviation from the protocol.")
    return text.strip()


def _write(study: Study, reader: str, log: RoundLog, out: Path | None, override: str, replacement: str) -> Path:
    settings, out = study.settings, (out or study.packages_folder).resolve()
    if out.is_relative_to(study.folder):
        raise Refusal("Packages must not lie in the study's folder, which holds the truth. Choose another place.")
    seen = RoundLog(study, reader, log.number - 1).last_seen if log.number > 1 and not override else {}
    items, cases = [], {}
    for number, arms in log.left:
        case, alias = study.cases[number], _alias(study, reader, log.number, number)
        opens = seen[number] + settings.washout_days * DAY if number in seen else 0
        items.append(Item(alias, arms, case.is_practice, opens, case.images, case.is_aligned))
        cases[alias] = case
    questions = [Question(**question.model_dump()) for question in settings.questions]
    plan = Plan(
        settings.title,
        settings.instructions,
        reader,
        log.number,
        len(study.rounds_of(reader)),
        settings.washout_days,
        Form(study.protocol["classes"], study.protocol["target"], questions, settings.lesion_mark),
        settings.layout,
        settings.window,
        secrets.token_hex(32),
        settings.simulated,
        items,
    )
    stem = re.sub(r"\W+", "-", f"{reader[:40]} round {log.number}").strip("-")
    place = next(path for copy in count(1) if not (path := out / (stem + f"-{copy}" * (copy > 1))).exists())
    with writing_into(out), TemporaryDirectory(prefix=".partial-", dir=out) as name:
        (scratch := Path(name, "package") / CASES_FOLDER).mkdir(parents=True)
        _write_cases(study, plan, cases, scratch)
        (scratch.parent / "README.txt").write_text(_READ_ME, encoding="utf-8")
        journal = Journal.create(scratch.parent / READS_FILE, [(study.clock.now(), "plan", asdict(plan))])
        # On record first: a package that the study does not know could be read, but never collected.
        study.record(
            "issued",
            {
                "reader": reader,
                "round": log.number,
                "identity": journal.entries[0].digest,
                "aliases": {alias: case.number for alias, case in cases.items()},
                # Windows has no path from one drive to another.
                "place": Path(
                    os.path.relpath(place, study.folder) if place.drive == study.folder.drive else place
                ).as_posix(),
                "override": override,
                "replacement": replacement,
            },
        )
        scratch.parent.rename(place)
    return place


def _write_cases(study: Study, plan: Plan, cases: dict[str, FrozenCase], folder: Path) -> None:
    """In the order of the aliases, so that the files' dates tell nothing of the list."""
    materials: dict[str, dict[str, Any]] = {}
    for item in sorted(plan.items, key=lambda item: item.alias):
        case = cases[item.alias]
        for place, (image, name) in enumerate(zip(item.images, item.image_files, strict=True)):
            (folder / name).write_bytes(image.packed_in(image_file(study.folder, case.number, place)))
        materials |= {item.sealed_file(arm): _material(study, case, arm) for arm in item.arms}
    for name, sealed in seal_all(materials, plan.key).items():
        (folder / name).write_bytes(sealed)


def _material(study: Study, case: FrozenCase, arm: str) -> dict[str, Any]:
    prediction = Prediction.from_json(case.prediction)
    shown = prediction if study.settings.aided.waterfall else prediction.unexplained()
    return {
        "clinical": case.clinical[arm],
        "rois": case.rois if arm in study.protocol["arms_with_roi"] else [],
        "prediction": asdict(shown) if arm == AIDED else None,
    }


def _alias(study: Study, reader: str, round_number: int, case: int) -> str:
    """Consonants only, so that it is neither a word nor a number that could be taken for an ID."""
    digest = hmac.digest(study.protocol["secret"].encode(), repr((reader, round_number, case)).encode(), "sha256")
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:10])
