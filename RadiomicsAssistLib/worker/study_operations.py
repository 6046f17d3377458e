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


def study_report(report: Report, study: str) -> dict[str, Any]:
    from RadiomicsAssistLib.reports.study.report import write_study_report
    from RadiomicsAssistLib.reports.study.wording import headline
    from RadiomicsAssistLib.study.collected import readings_of

    summary = write_study_report(readings_of(Path(study)), out := Path(study, "report"))
    lines = [*headline(summary), *summary["warnings"], *summary["deviations"], f"Wrote report.html to {out}"]
    return {"lines": lines, "report": str(out / "report.html")}


def study_size(report: Report, pilot: str, effect: float, power: float) -> list[str]:
    from RadiomicsAssistLib.reports.study.sizing import sample_size
    from RadiomicsAssistLib.reports.study.wording import size_lines
    from RadiomicsAssistLib.study.reading_files import load_readings

    result = sample_size(load_readings(Path(pilot)), effect, power)
    return [*size_lines(result), *result["warnings"]]


STUDY_OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation
    for operation in (
        study_columns,
        study_set_up,
        study_status,
        study_issue,
        study_collect,
        study_demo,
        study_report,
        study_size,
    )
}
