"""The case flow, the gap, confusion matrices and the t-SNE scatter."""

import numpy as np
from matplotlib.figure import Figure

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.canvas import (
    LINE_HEIGHT,
    LOWERS,
    MUTED,
    PAGE_WIDTH,
    color,
    fitted,
    footer_columns,
    label_rows,
    marker,
    panels,
)


def flow_chart(listed: str, exclusions: list[str], cohorts: list[list[str]]) -> Figure:
    """Each cohort is the lines of its box. Coordinates are inches from the top left."""
    excluded = "\n".join(fitted(line, 4.2, lines=3) for line in exclusions)
    cell = PAGE_WIDTH / max(len(cohorts), 2)
    boxes = ["\n".join(fitted(line, cell - 0.35) for line in lines) for lines in cohorts]
    fork = 0.95 + LINE_HEIGHT * (excluded.count("\n") + 1)
    height = fork + 0.55 + LINE_HEIGHT * max(box.count("\n") + 1 for box in boxes)
    figure = Figure(figsize=(PAGE_WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, PAGE_WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    frame, middle = {"boxstyle": "round,pad=0.6", "facecolor": "#EEF5FA", "edgecolor": LOWERS}, PAGE_WIDTH / 2
    axes.text(middle, 0.15, listed, ha="center", va="top", bbox=frame)
    side = (0.4 + fork) / 2
    axes.plot([middle, middle + 0.5], [side, side], color=MUTED)
    axes.text(middle + 0.5, side, excluded, va="center", bbox=frame | {"facecolor": "white", "edgecolor": MUTED})
    for place, box in enumerate(boxes):
        x = middle + cell * (place - (len(boxes) - 1) / 2)
        axes.plot([middle, middle, x, x], [0.3, fork, fork, fork + 0.3], color=MUTED)
        axes.text(x, fork + 0.3, box, ha="center", va="top", bbox=frame)
    return figure


def dot_plot(rows: list[str], series: dict[str, list[float]], x_label: str) -> Figure:
    labels = [fitted(name, 2.6) for name in series]
    columns, footer = footer_columns(labels, 8.5)
    figure, (axes,) = panels(1, 1, (5.7, 0.42 * len(rows) + 0.2), left=2.6, footer=footer)
    shifts = 0.1 * (np.arange(len(series)) - (len(series) - 1) / 2)
    dots = [
        axes.plot(values, np.arange(len(rows)) + shifts[index], marker(index), color=color(index), markersize=6)[0]
        for index, values in enumerate(series.values())
    ]
    label_rows(axes, rows, 2.6)
    axes.grid(axis="y", color="#E1E4E8")
    axes.set_xlabel(x_label)
    figure.legend(dots, labels, loc="lower center", ncols=columns)
    return figure


def confusion_panels(matrices: dict[str, Array], classes: list[str]) -> Figure:
    """Columns carry only the classes' numbers where their names would not fit."""
    count = len(classes)
    columns, side, left = (3 if len(matrices) != 4 else 2, 1.9, 1.2) if count == 2 else (2, 2.65, 2.1)
    figure, grid = panels(len(matrices), columns, (side, side), left, below=0.7)
    for axes, (title, matrix) in zip(grid, matrices.items(), strict=True):
        shares, edges = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1), np.arange(count + 1) - 0.5
        axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolor="white", linewidth=0.5)
        for row, column in np.argwhere((matrix > 0) | (count == 2)):
            ink = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, str(matrix[row, column]), ha="center", va="center", color=ink)
        numbered = [f"{name} ({index + 1})" for index, name in enumerate(classes)]
        label_rows(axes, classes if count == 2 else numbered, left)
        ticks = [fitted(name, 0.9) if count == 2 else str(index + 1) for index, name in enumerate(classes)]
        axes.set_xticks(range(count), ticks, size=8)
        axes.set(title=fitted(title, side - 0.1), xlabel="Called")
        axes.xaxis.set_label_coords(0.5, -0.4 / side)
        axes.spines[:].set_visible(False)
    return figure


def scatter(points: Array, outcomes: Array, classes: list[str]) -> Figure:
    figure, (axes,) = panels(1, 1, (4, 3.6), left=0.3, below=0.2, right=3.2)
    for index in np.unique(outcomes):
        own = points[outcomes == index].T
        axes.plot(*own, marker(index), color=color(index), alpha=0.8, label=fitted(classes[index], 2.5))
    axes.set(xticks=[], yticks=[])
    axes.legend(loc="upper left", bbox_to_anchor=(1.03, 1))
    return figure
