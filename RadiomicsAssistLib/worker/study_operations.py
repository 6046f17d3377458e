"""What the Study tab can ask of the engine."""

from pathlib import Path
from typing import Any

from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.worker.server import Operation, Report


def study_columns(report: Report, cases: str, model: str) -> dict[str, Any]:
    from RadiomicsAssistLib.worker.table_choices import for_study

    return for_study(Path(cases), model)


def study_set_up(report: Report, settings: dict[str, Any] | str, out: str, withdraw: bool) -> dict[str, Any]:
    from RadiomicsAssistLib.study import coordination
    from RadiomicsAssistLib.study.settings import read_settings, settings_from

    def count(done: int, total: int) -> None:
        report(wording.progress("Preparing the cases", done, total))

    if isinstance(settings, str):
        return coordination.set_up(read_settings(Path(settings)), Path(settings).parent, Path(out), withdraw, count)
    return coordination.set_up(settings_from(settings), Path(), Path(out), withdraw, count)


def study_status(report: Report, study: str) -> dict[str, Any]:
    from RadiomicsAssistLib.study import coordination

    return coordination.status(Path(study))


def study_issue(report: Report, study: str, **choice: str) -> dict[str, Any]:
    from RadiomicsAssistLib.study import coordination

    return coordination.issue(Path(study), None, **choice)


def study_collect(report: Report, study: str, results: list[str]) -> dict[str, Any]:
    from RadiomicsAssistLib.study import coordination

    return coordination.collect(Path(study), list(map(Path, results)))


def study_demo(report: Report, out: str) -> dict[str, Any]:
    from RadiomicsAssistLib.study import coordination

    return coordination.demo(Path(out))


STUDY_OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation
    for operation in (study_columns, study_set_up, study_status, study_issue, study_collect, study_demo)
}
