"""What a coordinator can do, for the command line and the panel alike. Each ends with the study's state, as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study import collecting, issuing
from RadiomicsAssistLib.study.conduct import simulation
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.progress import progress_of_all
from RadiomicsAssistLib.study.settings import Settings

State = dict[str, Any]


def _state(study: Study, lines: Sequence[str] = (), **further: Any) -> State:
    simulated = simulation(study)
    return {
        "study": str(study.folder),
        "title": study.settings.title,
        "simulated": simulated,
        "readers": list(map(asdict, progress_of_all(study))),
        "lines": [*lines, *[f"Simulated. {simulated}"] * bool(simulated)],
        "warnings": [],
        "refusals": [],
    } | further


def status(folder: Path) -> State:
    return _state(Study(folder))


def set_up(
    settings: Settings,
    home: Path,
    folder: Path,
    withdraw: bool,
    report: Callable[[int, int], None],
    jobs: int | None = None,
) -> State:
    from RadiomicsAssistLib.study import setup

    warnings = setup.set_up(settings, home, folder, withdraw=withdraw, report=report, jobs=jobs)
    return _state(Study(folder), [f"Set up the study in {folder}. Keep it from the readers."], warnings=warnings)


def issue(
    folder: Path, out: Path | None, reader: str | None = None, override: str | None = None, replace: str | None = None
) -> State:
    study = Study(folder)
    if reader is None and (override, replace) != (None, None):
        raise Refusal("An override or a replacement is for one reader. Say which.")
    # An override would otherwise close a round without the reads that lie ready.
    refusals = collecting.collect(study, []).refusals
    if reader is None:
        packages = issuing.issue_due(study, out)
    elif replace is not None:
        packages = [issuing.replace_package(study, reader, replace, out)]
    else:
        packages = [issuing.issue(study, reader, out, override=override)]
    lines = [f"Issued {package}" for package in packages] or ["No reader's next round is open."]
    return _state(study, lines, packages=list(map(str, packages)), warnings=refusals)


def collect(folder: Path, results: list[Path]) -> State:
    collection = collecting.collect(study := Study(folder), results)
    return _state(study, [f"Collected {collection.new_answers} new answers."], **asdict(collection))


def demo(folder: Path) -> State:
    from RadiomicsAssistLib.study.demo import make_demo

    study, package = make_demo(folder)
    lines = [f"In Slicer, press Study > Open a package, and choose {package}", f"Then collect and analyze {study}"]
    return _state(Study(study), lines, packages=[str(package)])
