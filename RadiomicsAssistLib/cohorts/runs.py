"""A table for a case list: resumable, parallel, and complete even when some cases fail."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from RadiomicsAssistLib.cohorts.case_list import read_cases
from RadiomicsAssistLib.cohorts.execution import compute
from RadiomicsAssistLib.cohorts.journal import Journal, fingerprint
from RadiomicsAssistLib.cohorts.summary import RunSummary
from RadiomicsAssistLib.cohorts.tasks import Predict, Task
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import check_writable
from RadiomicsAssistLib.models.archive import find_model
from RadiomicsAssistLib.reports.tables import Row, write_table


def prediction_task(model: str) -> Predict:
    """Loads the model, so that a damaged one is refused once and not for each case."""
    from RadiomicsAssistLib.models.model import load_model

    load_model(model)
    return Predict(find_model(model).resolve())


def run_cases(
    task: Task,
    case_list: Path,
    out: Path,
    report: Callable[[int, int], None],
    roi: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> RunSummary:
    """`report` is told how many cases are done and how many there are."""
    cases = [replace(case, roi=case.roi or roi) for case in read_cases(case_list)]
    inputs = [case_list, *(path for case in cases for path in (case.image, case.mask) if path)]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise Refusal(f"The output {out} is one of the inputs. Choose another name for it.")
    check_writable(out)

    identity = task.identity()
    # Taken before the work, so that a file that changes meanwhile is computed again next time.
    keys = {case.case_id: fingerprint(identity, case) for case in cases}
    with closing(Journal(out)) as journal:
        outcomes = {case_id: outcome for case_id, key in keys.items() if (outcome := journal.get(key))}
        summary = RunSummary(len(cases), reused=len(outcomes))
        report(len(outcomes), len(cases))
        for case, outcome in compute(task, [case for case in cases if case.case_id not in outcomes], jobs, scheduler):
            journal.put(keys[case.case_id], outcome)
            outcomes[case.case_id] = outcome
            report(len(outcomes), len(cases))

    rows: list[Row] = []
    for case in cases:
        outcome = outcomes[case.case_id]
        summary.warnings += [f"{case.case_id}: {warning}" for warning in outcome.warnings]
        summary.failures += [f"{case.case_id}: {outcome.error}"] * bool(outcome.error)
        rows.append({"case_id": case.case_id, **outcome.row, **({"error": outcome.error} if outcome.error else {})})
    write_table(out, rows)
    return summary
