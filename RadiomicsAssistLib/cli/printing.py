"""Results go to standard output; progress and warnings to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from RadiomicsAssistLib.cohorts.summary import RunSummary
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.reports.waterfall import waterfall_rows


def note(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(unit: str = "case") -> Iterator[Callable[[int, int], None]]:
    """Drawn only on a terminal."""
    from tqdm import tqdm

    with tqdm(unit=unit, unit_scale=unit == "B", disable=None) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Drawn only on a terminal."""
    from tqdm import tqdm

    with tqdm(bar_format="{desc}", disable=None, leave=False) as line:
        yield line.set_description_str


def print_json(data: object) -> None:
    print(json.dumps(data, indent=1, allow_nan=False))


def print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def print_prediction(prediction: Prediction) -> None:
    print_warnings(prediction.warnings)
    print(*wording.summary(prediction), sep=". ", end=".\n\n")
    if len(prediction.probabilities) > 2:
        for one in map(prediction.explaining, prediction.ranked):
            _print_row(one.explained_class, wording.probability_range(one), wording.percent(one.probability))
        print()
    for row in waterfall_rows(prediction, most_bars=10):
        _print_row(row.label, row.value, row.note)
    print(f"\n{prediction.model} {prediction.model_version}. {wording.RESEARCH_USE}")


def _print_row(label: str, value: str, note: str) -> None:
    print(f"  {label:52}{value:>16}{note:>9}")


def print_summary(summary: RunSummary, out: Path, *, as_json: bool) -> None:
    print_warnings(summary.warnings)
    summary.raise_failures(out)
    if as_json:
        print_json({"out": str(out), "cases": summary.cases, "reused": summary.reused, "warnings": summary.warnings})
    else:
        print(f"Wrote {summary.cases} cases to {out}; {summary.reused} were finished earlier")
