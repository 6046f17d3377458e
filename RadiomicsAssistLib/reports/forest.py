"""Estimates with their intervals, a row each."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from RadiomicsAssistLib.reports.blocks import Estimate, shown
from RadiomicsAssistLib.reports.canvas import LOWERS, MUTED, label_rows, panels


def forest(rows: list[tuple[str, Estimate]], x_label: str, ratios: bool = False, differences: bool = False) -> Figure:
    """Of AUCs, of differences, or of ratios on a logarithmic axis."""
    figure, (axes,) = panels(1, 1, (4.2, 0.3 * len(rows) + 0.2), left=3.4, right=2.2)
    values, lows, highs = np.array([(row.value, row.low, row.high) for _, row in rows]).T
    if ratios:
        axes.set_xscale("log")
        # One wild limit must not squeeze the other rows into a line.
        low, high = max(min(lows.min(), 0.5) / 1.1, 1e-3), min(max(highs.max(), 2) * 1.1, 1e3)
        axes.set_xlim(low, high)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
    elif not differences:
        axes.set_xlim(np.nanmin([*lows, *values, 0.45]) - 0.03, 1.01)
    axes.hlines(range(len(rows)), lows, highs, color=LOWERS)
    axes.plot(values, range(len(rows)), "s", color=LOWERS)
    axes.axvline(1 if ratios else 0 if differences else 0.5, color=MUTED, linestyle=":")
    for place, (_, row) in enumerate(rows):
        axes.text(1.03, place, shown(row), transform=axes.get_yaxis_transform(), va="center", size=8)
    label_rows(axes, [label for label, _ in rows], 3.4)
    axes.set_xlabel(x_label)
    return figure
