"""SHAP plots, in percentage points of probability."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.canvas import LOWERS, MUTED, RAISES, color, fitted, label_rows, panels
from RadiomicsAssistLib.reports.cohort.results import Attributions
from RadiomicsAssistLib.stats.smoothing import lowess

_SHADES = 7
_LEAST_VALUES_TO_SMOOTH = 8


def strongest(strengths: Array, count: int) -> Array:
    return np.argsort(-np.abs(strengths), kind="stable")[:count]


def bar_plot(features: list[str], importance: Array, classes: list[str]) -> Figure:
    """`importance` is features x the classes named."""
    top, several = strongest(importance.sum(axis=1), 15), len(classes) > 1
    height = max(0.29 * len(top), 0.3 * len(classes)) + 0.2
    figure, (axes,) = panels(1, 1, (4.1, height), left=3.2, right=2.6 if several else 0.4)
    starts = importance[top].cumsum(axis=1) - importance[top]
    for index, name in enumerate(classes):
        widths = importance[top, index]
        axes.barh(range(len(top)), widths, 0.7, starts[:, index], color=color(index), label=fitted(name, 2))
    label_rows(axes, [features[index] for index in top], 3.2)
    axes.set_xlabel("Mean absolute SHAP value (points)")
    if several:
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    return figure


def _swarm(x: Array, span: float) -> Array:
    """Offsets that fan out the points of each bin, alternately up and down."""
    bins = np.floor(60 * x / span)
    place = rankdata(bins, "ordinal") - rankdata(bins, "min")
    offsets = np.ceil(place / 2) * (-1) ** place
    return np.asarray(0.38 * offsets / max(np.abs(offsets).max(), 4))


def beeswarm(attributions: Attributions, classes: dict[int, str]) -> Figure:
    rows, width, left = (15, 5.6, 3.2) if len(classes) == 1 else (5, 2.45, 2.3)
    rows = min(rows, len(attributions.features))
    figure, grid = panels(len(classes), 2, (width, 0.31 * rows + 0.2), left, footer=0.3)
    inks = [*colormaps["viridis"](np.linspace(0, 0.92, _SHADES)), MUTED]
    for axes, (index, name) in zip(grid, classes.items(), strict=True):
        top = strongest(np.abs(attributions.shap[:, :, index]).mean(axis=0), rows)
        x, values = 100 * attributions.shap[:, top, index], attributions.values[:, top]
        y = np.column_stack([row + _swarm(column, float(np.ptp(x)) or 1) for row, column in enumerate(x.T)])
        shares = (rankdata(values, axis=0, nan_policy="omit") - 0.5) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
        shades = np.nan_to_num(np.floor(_SHADES * shares), nan=_SHADES)
        # A few shades, each one set of markers, make a far smaller file than a colour for each point.
        dots = [
            axes.plot(x[shades == shade], y[shades == shade], "o", color=ink, markersize=3, markeredgewidth=0)[0]
            for shade, ink in enumerate(inks)
        ]
        axes.axvline(0, color=MUTED, linewidth=0.8, zorder=0)
        label_rows(axes, [attributions.features[feature] for feature in top], left)
        axes.set(title=fitted(name, width - 0.1), xlabel="SHAP value (points)")
    keys = {"Low feature value": 0, "Middle": _SHADES // 2, "High": _SHADES - 1, "Missing or no single value": _SHADES}
    figure.legend([dots[shade] for shade in keys.values()], list(keys), loc="lower center", ncols=4, markerscale=2)
    return figure


def dependence(attributions: Attributions, shown: list[tuple[int, int]], classes: list[str]) -> Figure:
    """A panel for each pair of a feature and a class."""
    figure, grid = panels(len(shown), 3, (2.45, 1.8), below=0.75)
    for axes, (feature, index) in zip(grid, shown, strict=True):
        known = np.isfinite(attributions.values[:, feature])
        x, y = attributions.values[known, feature].astype(float), 100 * attributions.shap[known, feature, index]
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.plot(x, y, "o", color=LOWERS, alpha=0.55, markersize=3, markeredgewidth=0)
        if len(np.unique(x)) >= _LEAST_VALUES_TO_SMOOTH:
            at = np.unique(np.quantile(x, np.linspace(0, 1, 50)))
            axes.plot(at, lowess(x, y, at), color=RAISES)
        axes.set(xlabel=fitted(attributions.features[feature], 2.5), ylabel="SHAP value (points)")
        axes.xaxis.set_major_formatter("{x:.5g}")
        axes.locator_params(axis="x", nbins=3)
        if len(classes) > 2:
            axes.set_title(fitted(classes[index], 2.3))
    return figure


def force_plots(attributions: Attributions, shown: list[tuple[int, int]], classes: list[str]) -> Figure:
    """A strip for each pair of a case and a class."""
    figure, grid = panels(len(shown), 1, (9.3, 1.35), left=0.3, below=0.45, right=0.3)
    for axes, (case, index) in zip(grid, shown, strict=True):
        pushes, baseline = 100 * attributions.shap[case, :, index], 100 * attributions.baselines[index]
        labels = [
            fitted(name, 1.5, lines=3) + ("" if np.isnan(value) else f"\n= {value:.4g}")
            for name, value in zip(attributions.features, attributions.values[case], strict=True)
        ]
        _draw_forces(axes, baseline, pushes, labels)
        outcome = f"P({fitted(classes[index], 3.5, 1)}) = {baseline + pushes.sum():z.1f}%"
        axes.set_title(f"{fitted(attributions.case_ids[case], 2.5, 1)}: {outcome}, from a baseline of {baseline:.1f}%")
    return figure


def _draw_forces(axes: Axes, baseline: float, pushes: Array, labels: list[str]) -> None:
    """Raising features push from the left and lowering ones from the right. They meet at the probability."""
    total, order = baseline + pushes.sum(), strongest(pushes, len(pushes))
    named = [feature for feature in order[:6] if pushes[feature]]
    middles: dict[int, float] = {}
    for sign, ink in (1, RAISES), (-1, LOWERS):
        own = order[sign * pushes[order] > 0]
        starts = total - pushes[own].cumsum()
        axes.broken_barh(list(zip(starts, pushes[own], strict=True)), (0.78, 0.16), facecolor=ink, edgecolor="white")
        middles |= dict(zip(own, starts + pushes[own] / 2, strict=True))
    # Labels take even slots, joined to their bars, so that they never overlap.
    for slot, feature in enumerate(sorted(named, key=middles.__getitem__)):
        ink = RAISES if pushes[feature] > 0 else LOWERS
        place, text = ((slot + 0.5) / len(named), 0.55), f"{pushes[feature]:+.1f} points\n{labels[feature]}"
        axes.text(*place, text, transform=axes.transAxes, ha="center", va="top", size=7.5)
        axes.annotate(
            "",
            (middles[feature], 0.78),
            place,
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": ink},
        )
    axes.plot([total, total], [0.72, 1], color="black")
    axes.plot([baseline, baseline], [0.72, 1], color="black", linestyle=":")
    axes.set(ylim=(0, 1), yticks=[])
    axes.xaxis.set_major_formatter("{x:.4g}%")
    axes.spines["left"].set_visible(False)
