"""Panels of curves: ROC, calibration, decision and radar plots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.canvas import (
    MUTED,
    PAGE_WIDTH,
    fitted,
    footer_columns,
    legend_height,
    line_style,
    panels,
)

REFERENCE = {"color": MUTED, "linestyle": ":", "linewidth": 1}


@dataclass(frozen=True)
class Curve:
    label: str
    x: Array
    y: Array
    style: dict[str, Any]


def _draw(curves: dict[str, list[Curve]], left: float = 0.65, below: float = 0.55) -> tuple[Figure, list[Axes]]:
    """A square panel for each title. If all have the same labels, they share one legend."""
    columns = {4: 2, 7: 4, 8: 4}.get(len(curves), 3)
    cell = PAGE_WIDTH / max(columns, 3)
    side = cell - left - 0.2
    labels = [[fitted(curve.label, cell - 0.6, lines=3) for curve in own] for own in curves.values()]
    shared = all(own == labels[0] for own in labels)
    legend_columns, footer = footer_columns(labels[0], cell * min(columns, len(curves))) if shared else (1, 0.0)
    room = 0 if shared else max(map(legend_height, labels))
    figure, grid = panels(len(curves), columns, (side, side), left, below + room, footer)
    for axes, (title, own), names in zip(grid, curves.items(), labels, strict=True):
        # Earlier curves lie on top, as the main model is the first.
        lines = [axes.plot(c.x, c.y, zorder=3 - place / 100, **c.style)[0] for place, c in enumerate(own)]
        axes.set_title(fitted(title, side - 0.1))
        if not shared:
            axes.legend(lines, names, loc="upper left", bbox_to_anchor=((0.15 - left) / side, -below / side))
    if shared:
        figure.legend(lines, labels[0], loc="lower center", ncols=legend_columns)
    return figure, grid


def unit_square(curves: dict[str, list[Curve]], x_label: str, y_label: str) -> Figure:
    figure, grid = _draw(curves)
    for axes in grid:
        axes.plot([0, 1], [0, 1], **REFERENCE)  # type: ignore[arg-type]
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x_label, ylabel=y_label)
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    return figure


def decision_panels(curves: dict[str, list[Curve]]) -> Figure:
    figure, grid = _draw(curves)
    for axes, own in zip(grid, curves.values(), strict=True):
        top = max(0.01, *(curve.y.max() for curve in own))
        axes.set(xlim=(0, 1), ylim=(-0.2 * top, 1.08 * top), xlabel="Threshold probability", ylabel="Net benefit")
        axes.set_xticks([0, 0.5, 1])
    return figure


def radar(spokes: list[str], values: dict[str, dict[str, list[float]]], models: list[str]) -> Figure:
    """`values` is by panel, then by model. An undefined value leaves a gap."""
    angles = 2 * np.pi * np.arange(len(spokes) + 1) / len(spokes)
    x, y = np.sin(angles), np.cos(angles)

    def outline(model: str, radii: list[float]) -> Curve:
        closed = np.r_[radii, radii[0]]
        return Curve(model, closed * x, closed * y, line_style(models.index(model)) | {"marker": "."})

    curves = {title: [outline(*item) for item in own.items()] for title, own in values.items()}
    figure, grid = _draw(curves, left=0.2, below=0.05)
    for axes in grid:
        rings = np.array([0.25, 0.5, 0.75, 1])
        axes.plot(np.outer(x, rings), np.outer(y, rings), [0 * x, x], [0 * y, y], color="#D5D9DE", linewidth=0.6)
        for spoke, across, up in zip(spokes, x, y, strict=False):
            axes.text(1.27 * across, 1.2 * up, spoke.replace(" ", "\n"), ha="center", va="center", size=7.5)
        for ring in 0.5, 1:
            axes.text(0.03, ring - 0.02, f"{ring:g}", va="top", size=6.5, color="#57606A")
        axes.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4))
        axes.set_axis_off()
    return figure
