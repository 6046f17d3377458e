"""The readers' ROC curves, and each reader's figure from one modality to the next."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from RadiomicsAssistLib.reports.canvas import (
    LINE_HEIGHT,
    MUTED,
    RAISES,
    fitted,
    footer_columns,
    line_style,
    marker,
    panels,
)
from RadiomicsAssistLib.reports.curves import Curve, unit_square
from RadiomicsAssistLib.reports.study.analysis.grid import Answers, Grid
from RadiomicsAssistLib.stats.roc import roc_curve

MODEL = "The model"
# Beyond this, colours repeat and a legend tells nothing.
_MOST_NAMED = 6


def stamp(figure: Figure, notice: str) -> None:
    """A figure travels without its page."""
    width, height = figure.get_size_inches()
    figure.set_size_inches(width, taller := height + LINE_HEIGHT)
    for axes in figure.axes:
        left, bottom, across, up = axes.get_position().bounds
        axes.set_position((left, bottom * height / taller, across, up * height / taller))
    line = fitted(notice, 0.8 * width, lines=1)
    figure.text(0.05 / width, 1 - 0.03 / taller, line, va="top", color=RAISES, weight="bold", size=8)


def _reader_style(index: int, readers: list[str]) -> dict[str, Any]:
    return line_style(index) if len(readers) <= _MOST_NAMED else {"color": MUTED, "linewidth": 0.7}


def _reader_label(index: int, readers: list[str]) -> str:
    return readers[index] if len(readers) <= _MOST_NAMED else "Each reader"


def roc_panels(grid: Grid) -> Figure | None:
    """None if no reader has rated both classes."""

    def curve(label: str, answers: Answers, style: dict[str, Any]) -> list[Curve]:
        rated = ~np.isnan(answers.ratings)
        if len(set(positive := answers.positive[rated])) < 2:
            return []
        return [Curve(label, *roc_curve(positive, answers.ratings[rated]), style)]

    of_model = curve(MODEL, grid.model, {"color": "black", "linewidth": 2}) if grid.model else []
    curves = {}
    for place, modality in enumerate(grid.modalities):
        own = [
            found
            for at in range(len(grid.readers))
            for found in curve(
                _reader_label(at, grid.readers), grid.answers.at(place, at), _reader_style(at, grid.readers)
            )
        ]
        if own:
            curves[modality] = [*of_model, *(own if len(grid.readers) <= _MOST_NAMED else [_joined(own)])]
    return unit_square(curves, "1 - specificity", "Sensitivity") if curves else None


def _joined(curves: list[Curve]) -> Curve:
    """As one line with gaps, which has one entry in the legend."""
    x, y = (np.concatenate([np.r_[getattr(curve, axis), np.nan] for curve in curves]) for axis in "xy")
    return Curve(curves[0].label, x, y, curves[0].style)


def reader_lines(values: dict[str, dict[str, list[float]]], modalities: list[str]) -> Figure:
    """`values` is by panel and reader, with one for each modality."""
    readers = list(next(iter(values.values())))
    labels = list(dict.fromkeys(_reader_label(at, readers) for at in range(len(readers))))
    labels, width = [fitted(label, 2.4) for label in labels], max(3.4, 1.1 * len(modalities))
    across = 2 if len(modalities) < 4 else 1
    columns, footer = footer_columns(labels, (width + 0.85) * min(across, len(values)))
    figure, grid = panels(len(values), across, (width, 2.1), below=0.45, footer=footer)
    for axes, (title, own) in zip(grid, values.items(), strict=True):
        lines = [
            axes.plot(own[reader], **_reader_style(at, readers), marker=marker(at % len(labels)))[0]
            for at, reader in enumerate(readers)
        ]
        axes.set_xticks(range(len(modalities)), [fitted(name, width / len(modalities)) for name in modalities])
        axes.set(xlim=(-0.5, len(modalities) - 0.5), title=title)
    figure.legend(lines[: len(labels)], labels, loc="lower center", ncols=columns)
    return figure
