"""The pictures on a case's page."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import canvas, colors, wording
from RadiomicsAssistLib.reports.case.key_slice import KeySlice
from RadiomicsAssistLib.reports.waterfall import axis_ticks, waterfall_rows

_MOST_BARS = 10
# In inches.
LABEL_WIDTH = 3.1


def draw_slice(axes: Axes, shown: KeySlice, greys: tuple[float, float], unit: str, *, close_up: bool) -> None:
    """`axes` is square. `unit` is that of lengths."""
    height, width = np.multiply(shown.pixels.shape, shown.spacing)
    axes.imshow(shown.pixels, "gray", vmin=greys[0], vmax=greys[1], extent=(0, width, height, 0), aspect="auto")
    border = _border(shown.inside) * shown.spacing[::-1]
    axes.add_collection(LineCollection(list(border), colors=[colors.AT_THRESHOLD], linewidths=0.9 if close_up else 0.5))
    (x, y), side = (width / 2, height / 2), max(width, height)
    if close_up:
        low, high = border.min(axis=(0, 1)), border.max(axis=(0, 1))
        (x, y), side = (low + high) / 2, min(max(1.5 * (high - low).max(), 30 * max(shown.spacing)), side)
    axes.set(xlim=(x - side / 2, x + side / 2), ylim=(y + side / 2, y - side / 2), xticks=[], yticks=[])
    axes.set_facecolor("black")
    axes.spines[:].set_visible(False)

    def mark(across: float, up: float, text: str, align: str = "center") -> None:
        edge = [withStroke(linewidth=1.5, foreground="black")]
        axes.text(across, up, text, transform=axes.transAxes, color="w", ha=align, va="center", path_effects=edge)

    if shown.top_and_left:
        mark(0.5, 0.95, shown.top_and_left[0])
        mark(0.05, 0.5, shown.top_and_left[1])
    decade = 10 ** np.floor(np.log10(side / 3))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= side / 3)
    axes.plot([0.96 - length / side, 0.96], [0.04, 0.04], color="w", transform=axes.transAxes)
    mark(0.96, 0.1, f"{length:g} {unit}", "right")


def _border(inside: Array) -> Array:
    """The pixel edges between inside and outside, as pairs of x and y: what was measured, with no smoothing."""
    padded = np.pad(inside, 1)
    tops = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])[:, None, ::-1]
    lefts = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])[:, None, ::-1]
    return np.concatenate([np.add(tops, [(0, 0), (1, 0)]), np.add(lefts, [(0, 0), (0, 1)])])


def draw_probabilities(axes: Axes, prediction: Prediction, classes: list[str]) -> None:
    labels = []
    for place, one in enumerate(map(prediction.unexplained().explaining, classes)):
        if one.range:
            axes.barh(place, one.range[1] - one.range[0], 0.5, one.range[0], color=canvas.MUTED, alpha=0.45)
        axes.plot(one.probability, place, "D", color="black", clip_on=False)
        spread = f" ({wording.probability_range(one)})" * bool(one.range)
        labels.append((one.explained_class, wording.percent(one.probability) + spread))
    _finish(axes, labels, [0, 0.25, 0.5, 0.75, 1], prediction)


def draw_waterfall(axes: Axes, prediction: Prediction) -> None:
    rows = waterfall_rows(prediction, _MOST_BARS)
    for place, row in enumerate(rows):
        if place in (0, len(rows) - 1):
            axes.plot(row.end, place, "D", color="black", clip_on=False)
        else:
            color = canvas.RAISES if row.end > row.start else canvas.LOWERS
            axes.barh(place, row.end - row.start, 0.6, row.start, color=color)
        anchor, paper = (max(row.start, row.end), place), {"color": "white", "pad": 0.5}
        axes.annotate(row.note, anchor, (5, 0), textcoords="offset points", va="center", size=8, bbox=paper)
    _finish(axes, [(row.label, row.value) for row in rows], axis_ticks(rows, prediction.pivot), prediction)


def waterfall_length(prediction: Prediction) -> int:
    return len(waterfall_rows(prediction, _MOST_BARS))


def _finish(axes: Axes, labels: list[tuple[str, str]], ticks: list[float], prediction: Prediction) -> None:
    if prediction.threshold:
        axes.axvline(prediction.threshold, color=canvas.MUTED, linestyle="--", linewidth=1, zorder=0)
    axes.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks], size=8)
    # A long name is shortened, and never its value.
    values = [canvas.fitted(value, LABEL_WIDTH / 2, 1) for _, value in labels]
    names = [
        canvas.fitted(name, LABEL_WIDTH - canvas.LETTER_WIDTH * (len(value) + 1), 1)
        for (name, _), value in zip(labels, values, strict=True)
    ]
    axes.set_yticks(range(len(labels)), [f"{n}  {v}".rstrip() for n, v in zip(names, values, strict=True)], size=8)
    axes.set(xlim=(ticks[0], ticks[-1]), ylim=(len(labels) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0, pad=8)
    axes.spines["left"].set_visible(False)
