"""A result under other clinical values than the patient's. It is never kept, exported or saved. Plain Python."""

from typing import NamedTuple

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistSlicer.analyses import Analyses, State
from RadiomicsAssistSlicer.selection import SegmentKey, parsed


class Hypothesis(NamedTuple):
    # Until there is an answer, the actual result under a notice.
    prediction: Prediction
    notice: str
    banner: str


def what_if(analyses: Analyses, key: SegmentKey, supposed: dict[str, str]) -> Hypothesis | None:
    """None while there is no current result to compare with, or no value differs."""
    analysis, typed = analyses.by_segment[key], analyses.selection.clinical
    if not (actual := analysis.prediction) or analysis.state is not State.CURRENT or supposed == typed:
        return None
    fields = analyses.selection.needs.clinical
    changes = [
        f"{fields[name].label or name} {text or 'unknown'}" for name, text in supposed.items() if text != typed[name]
    ]
    banner = f"HYPOTHETICAL. Actual: {wording.headline(actual)}. If {', '.join(changes)}:"
    try:
        answer = analyses.ask(key, "predict", clinical=parsed(fields, supposed))
    except Refusal as refusal:
        return Hypothesis(actual, str(refusal), banner)
    if answer and answer.result:
        return Hypothesis(Prediction.from_json(answer.result), "", banner)
    return Hypothesis(actual, (answer and answer.refusal) or "Updating…", banner)
