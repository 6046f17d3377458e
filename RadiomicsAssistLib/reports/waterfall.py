"""The rows and the axis of a SHAP waterfall, for whatever draws it. Standard library only."""

import math
from dataclasses import dataclass

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors, wording

_NAMED_IN_FOLDED_ROW = 8


@dataclass(frozen=True)
class Row:
    """A bar from `start` to `end`. The first and the last row are marks, with no length."""

    label: str
    value: str
    start: float
    end: float
    note: str
    color: colors.Color
    meaning: str
    # Empty for a mark, and for the sum of the smaller bars.
    feature: str = ""


def waterfall_rows(prediction: Prediction, most_bars: int) -> list[Row]:
    """From the baseline through the largest contributions and the sum of the others to the probability."""
    if (position := prediction.baseline) is None:
        raise ValueError("The prediction has no explanation.")
    start = "The model's mean probability for typical training cases, before anything about this case is known."
    rows = [Row("Baseline", "", position, position, wording.percent(position), colors.MUTED, start)]

    shown = (
        prediction.contributions
        if len(prediction.contributions) <= most_bars
        else prediction.contributions[: most_bars - 1]
    )
    bars = [(c.label, wording.quantity(c), c.shap, f"{c.meaning}\n{c.feature}", c.feature) for c in shown]
    if folded := prediction.contributions[len(shown) :]:
        lines = [f"{c.label}: {wording.points(c.shap)}" for c in folded[:_NAMED_IN_FOLDED_ROW]]
        meaning = "\n".join(["The sum of the smaller contributions. The largest of them:", *lines])
        bars.append((f"{len(folded)} other features", "", sum(c.shap for c in folded), meaning, ""))
    for label, value, change, meaning, feature in bars:
        color = colors.RAISES if change > 0 else colors.LOWERS
        rows.append(Row(label, value, position, position + change, wording.points(change), color, meaning, feature))
        position += change

    probability = prediction.probability
    color = colors.probability_color(probability, prediction.pivot)
    end = "The baseline plus every bar above. Bars are in percentage points of this probability."
    return [*rows, Row("This case", "", probability, probability, wording.percent(probability), color, end)]


def axis_ticks(rows: list[Row], threshold: float) -> list[float]:
    """Round probabilities whose range holds every row and the threshold."""
    positions = [threshold, *(row.end for row in rows)]
    span = max(positions) - min(positions)
    step = 0.05 if span < 0.15 else 0.1 if span < 0.4 else 0.2
    first = math.floor(min(positions) / step)
    return [tick * step for tick in range(first, max(math.ceil(max(positions) / step), first + 1) + 1)]
