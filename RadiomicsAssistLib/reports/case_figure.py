"""A picture of one result: the lesion's largest slice beside its waterfall."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistLib.reports.waterfall import axis_ticks, waterfall_rows


def save_case_figure(path: Path, image: Volume, roi: Volume, prediction: Prediction, caption: str) -> None:
    """`roi` must be on the image's grid."""
    figure = Figure(figsize=(12, 4.8), dpi=130, facecolor=colors.BACKGROUND, layout="constrained")
    left, right = figure.subplots(1, 2)
    _draw_slice(left, image, roi, prediction)
    _draw_waterfall(right, prediction)
    figure.suptitle("     ".join(wording.summary(prediction)), color=colors.TEXT, size=14)
    figure.supxlabel(f"{caption} {wording.RESEARCH_USE}", color=colors.MUTED, size=9)
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _draw_slice(axes: Axes, image: Volume, roi: Volume, prediction: Prediction) -> None:
    largest = int(roi.voxels.sum(axis=(1, 2)).argmax())
    pixels = image.voxels[roi.start[0] + largest]
    outline = np.zeros(pixels.shape)
    outline[roi.box.slices()[1:]] = roi.voxels[largest]
    axes.imshow(pixels, cmap="gray", aspect=image.grid.spacing[1] / image.grid.spacing[2])
    axes.contour(outline, [0.5], colors=[colors.probability_color(prediction.probability, prediction.pivot)])
    axes.set_axis_off()


def _draw_waterfall(axes: Axes, prediction: Prediction) -> None:
    rows = waterfall_rows(prediction, most_bars=10)
    for place, row in enumerate(rows):
        if row.start == row.end:
            axes.plot(row.end, place, "D", color=row.color)
        else:
            axes.barh(place, row.end - row.start, 0.6, row.start, color=row.color)
        anchor = (max(row.start, row.end), place)
        axes.annotate(row.note, anchor, (7, 0), textcoords="offset points", va="center", color=colors.TEXT, size=9)
    ticks = axis_ticks(rows, prediction.pivot)
    if prediction.threshold:
        axes.axvline(prediction.threshold, color=colors.MUTED, linestyle="--", linewidth=1, zorder=0)
    axes.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.set_yticks(range(len(rows)), [f"{row.label}  {row.value}".strip() for row in rows])
    axes.invert_yaxis()
    axes.set_facecolor(colors.BACKGROUND)
    axes.tick_params(colors=colors.TEXT, length=0)
    axes.spines[:].set_visible(False)
