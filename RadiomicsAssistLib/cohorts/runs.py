"""A table for a case list: resumable, parallel, and complete even when some cases fail."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from RadiomicsAssistLib.cohorts.case_list import ListedCase, ListOptions, read_cases
from RadiomicsAssistLib.cohorts.execution import compute
from RadiomicsAssistLib.cohorts.journal import Journal, fingerprint, state_of
from RadiomicsAssistLib.cohorts.summary import RunSummary
from RadiomicsAssistLib.cohorts.tasks import Outcome, Task
from RadiomicsAssistLib.errors import listed
from RadiomicsAssistLib.features.deep.encoding import pinned
from RadiomicsAssistLib.files import check_output
from RadiomicsAssistLib.tables.writing import Row, write_table


def run_cases(
    task: Task,
    case_list: Path,
    out: Path,
    report: Callable[[int, int], None],
    options: ListOptions | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> RunSummary:
    """`report` is told how many cases are done and how many there are."""
    intake, options = task.intake, options or ListOptions()
    listing = read_cases(case_list, intake, options)
    cases = listing.cases
    sources = [Path(str(source)) for case in cases for source in case.files.sources]
    check_output(out, [case_list, *filter(None, [options.clinical_table]), *sources])

    outcomes, reused = outcomes_of(task, cases, out.with_name(f"{out.name}.resume"), report, jobs, scheduler)
    write_table(out, result_rows(outcomes))
    failures = [f"{case_id}: {outcome.error}" for case_id, outcome in outcomes.items() if outcome.error]
    return RunSummary(len(cases), reused, listing.warnings + warnings_by_case(outcomes, len(cases)), failures)


def result_rows(outcomes: dict[str, Outcome]) -> list[Row]:
    return [
        {"case_id": case_id, **outcome.row, **({"error": outcome.error} if outcome.error else {})}
        for case_id, outcome in outcomes.items()
    ]


def outcomes_of(
    task: Task,
    cases: list[ListedCase],
    journal_path: Path,
    report: Callable[[int, int], None],
    jobs: int | None,
    scheduler: str | None,
) -> tuple[dict[str, Outcome], int]:
    """In the cases' order, with how many of them the journal already had."""
    identity, outline = task.identity(), task.intake.outline
    if outline and not all(case.files.has_mask for case in cases):
        from RadiomicsAssistLib.segmentation.library import find_segmenter

        identity += repr(state_of(find_segmenter(outline.segmenter).folder))
        # A network uses every core by itself, and several at once would exhaust the memory.
        jobs = jobs or 1
    if task.intake.encoders:
        identity += repr([pinned(encoder).sha256 for encoder in task.intake.encoders])
        jobs = jobs or 1
    # Taken before the work, so that a file that changes meanwhile is computed again next time.
    keys = {case.case_id: fingerprint(identity, case) for case in cases}
    with closing(Journal(journal_path)) as journal:
        outcomes = {case_id: outcome for case_id, key in keys.items() if (outcome := journal.get(key))}
        reused = len(outcomes)
        report(len(outcomes), len(cases))
        for case, outcome in compute(task, [case for case in cases if case.case_id not in outcomes], jobs, scheduler):
            journal.put(keys[case.case_id], outcome)
            outcomes[case.case_id] = outcome
            report(len(outcomes), len(cases))
    return {case.case_id: outcomes[case.case_id] for case in cases}, reused


def warnings_by_case(outcomes: dict[str, Outcome], most: int) -> list[str]:
    """Each warning once, after up to `most` of its cases."""
    warned = defaultdict(list)
    for case_id, outcome in outcomes.items():
        for warning in outcome.warnings:
            warned[warning].append(case_id)
    return [
        f"{'All cases' if len(ids) == len(outcomes) > 1 else listed(ids, most)}: {warning}"
        for warning, ids in warned.items()
    ]
