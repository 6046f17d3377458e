"""The LASSO's path, and the Rad-scores that it gives."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.canvas import (
    LOWERS,
    MUTED,
    PAGE_WIDTH,
    color,
    fitted,
    footer_columns,
    line_style,
    panels,
)
from RadiomicsAssistLib.reports.cohort.results import LassoPath

MOST_NAMED = 8


def path_plot(path: LassoPath) -> Figure:
    chosen = path.coefficients[path.chosen]
    named = [index for index in np.argsort(-np.abs(chosen), kind="stable")[:MOST_NAMED] if chosen[index]]
    labels = [fitted(path.features[index], 4.2) for index in named]
    columns, footer = footer_columns(labels, PAGE_WIDTH) if named else (1, 0.0)
    figure, (left, right) = panels(2, 2, (4.05, 2.6), left=0.7, footer=footer)
    x, folds = np.log10(path.penalties), path.errors.shape[1]
    means, errors = path.errors.mean(axis=1), path.errors.std(axis=1) / np.sqrt(max(folds - 1, 1))
    left.fill_between(x, means - errors, means + errors, color=LOWERS, alpha=0.2, linewidth=0)
    left.plot(x, means, color=LOWERS)
    left.set(title="Choice of the penalty", ylabel="Mean squared error")
    # One line broken by NaN is much faster than hundreds.
    others = np.delete(path.coefficients, named, axis=1)
    others = others[:, others.any(axis=0)]
    broken = np.vstack([others, np.full(others.shape[1], np.nan)]).T.ravel()
    right.plot(np.tile(np.r_[x, np.nan], others.shape[1]), broken, color="#C3C8CF", linewidth=0.6)
    lines = [right.plot(x, path.coefficients[:, index], **line_style(place))[0] for place, index in enumerate(named)]
    right.set(title="Coefficients", ylabel="Coefficient")
    for axes in left, right:
        axes.axvline(x[path.chosen], color=MUTED, linestyle=":")
        axes.set_xlabel("log10 of the penalty")
    if named:
        figure.legend(lines, labels, loc="lower center", ncols=columns)
    return figure


def rad_score_plot(cohorts: dict[str, tuple[Array, Array]], classes: list[str]) -> Figure:
    """Each cohort is its scores and outcomes. Bars stand on the training cohort's median, the first cohort's."""
    labels = [fitted(name, 2.6) for name in classes]
    columns, footer = footer_columns(labels, PAGE_WIDTH / 2 * min(len(cohorts), 2))
    figure, grid = panels(len(cohorts), 2, (4.05, 1.9), left=0.7, below=0.45, footer=footer)
    base = float(np.nanmedian(next(iter(cohorts.values()))[0]))
    for axes, (title, (scores, outcomes)) in zip(grid, cohorts.items(), strict=True):
        order = np.argsort(scores, kind="stable")
        for index in np.unique(outcomes):
            heights = np.where(outcomes[order] == index, scores[order], base).repeat(2)
            edges = np.arange(len(scores) + 1).repeat(2)[1:-1]
            axes.fill_between(edges, base, heights, color=color(index), linewidth=0)
        axes.set(title=fitted(title, 3.8), xticks=[], ylabel="Rad-score")
        axes.set_xlabel("Cases, by Rad-score")
        axes.xaxis.set_label_coords(0.5, -0.04)
    figure.legend(
        [Patch(color=color(index)) for index in range(len(classes))], labels, loc="lower center", ncols=columns
    )
    return figure
