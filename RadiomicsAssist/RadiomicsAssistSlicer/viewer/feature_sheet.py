"""What takes the waterfall's place when a bar is clicked: the case among the training cases, and the map's legend."""

from dataclasses import dataclass

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.result import Contribution
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistSlicer.viewer.canvas import CENTER, RIGHT, Canvas, qcolor


@dataclass(frozen=True)
class FeatureSheet:
    feature: str
    # Each class's 5th, 25th, 50th, 75th and 95th percentile.
    by_class: dict[str, list[float]]
    # The values at the ends of the map's colours; without a map, why there is none.
    scale: tuple[float, float] | None
    note: str = ""


def paint_sheet(canvas: Canvas, sheet: FeatureSheet, contribution: Contribution, top: float, bottom: float) -> None:
    em, right = canvas.em, canvas.width - canvas.em
    color = colors.RAISES if contribution.shap > 0 else colors.LOWERS
    points = _("{change} points").format(change=wording.points(contribution.shap))
    used = canvas.text(points, em, right, top + em, color, RIGHT, bold=True)
    name = f"{contribution.label}  {wording.quantity(contribution)}"
    canvas.text(name, em, right - used - em, top + em, colors.TEXT, bold=True)
    top = canvas.paragraph(contribution.meaning, top + 1.9 * em, colors.MUTED, 0.9) + 0.8 * em
    top = _paint_legend(canvas, sheet, top) + 0.8 * em
    if sheet.by_class and contribution.value is not None:
        _paint_classes(canvas, sheet.by_class, contribution.value, top, bottom)


def _paint_legend(canvas: Canvas, sheet: FeatureSheet, top: float) -> float:
    if sheet.scale is None:
        return canvas.paragraph(sheet.note, top, colors.TEXT, 0.9)
    em, left, right = canvas.em, 6 * canvas.em, canvas.width - 6 * canvas.em
    gradient = qt.QLinearGradient(left, 0, right, 0)
    for place, color in enumerate(colors.MAP_SCALE):
        gradient.setColorAt(place / (len(colors.MAP_SCALE) - 1), qcolor(color))
    canvas.painter.fillRect(qt.QRectF(left, top, right - left, 0.9 * em), qt.QBrush(gradient))
    low, high = map(wording.number, sheet.scale)
    canvas.text(f"≤ {low}", 0, left - em / 2, top + 0.45 * em, colors.TEXT, RIGHT, 0.9)
    canvas.text(f"≥ {high}", right + em / 2, canvas.width, top + 0.45 * em, colors.TEXT, scale=0.9)
    meaning = _("The colours show this feature in a small window around each voxel. They are not a map of disease.")
    return canvas.paragraph(meaning, top + 1.3 * em, colors.TEXT, 0.9)


def _paint_classes(canvas: Canvas, by_class: dict[str, list[float]], value: float, top: float, bottom: float) -> None:
    em, left, right = canvas.em, 0.34 * canvas.width, canvas.width - 3 * canvas.em
    low, high = min(value, *(own[0] for own in by_class.values())), max(value, *(own[-1] for own in by_class.values()))

    def x_of(number: float) -> float:
        return left + (right - left) * ((number - low) / (high - low) if high > low else 0.5)

    caption = _("Training cases: median, middle half, 5th to 95th percentile")
    canvas.text(caption, em, canvas.width - em, top + 0.5 * em, colors.MUTED, scale=0.85)
    top += 2.4 * em
    pitch = min((bottom - top - 1.4 * em) / len(by_class), 2.2 * em)
    for place, (name, own) in enumerate(by_class.items()):
        middle, (first, lower, median, upper, last) = top + (place + 0.5) * pitch, map(x_of, own)
        canvas.text(name, em, left - em / 2, middle, colors.TEXT, scale=min(0.95, 0.9 * pitch / em))
        canvas.line((first, middle), (last, middle), colors.MUTED, 1.5)
        canvas.box(lower, middle - 0.28 * pitch, upper - lower, 0.56 * pitch, colors.MUTED)
        canvas.line((median, middle - 0.28 * pitch), (median, middle + 0.28 * pitch), colors.BACKGROUND, 2)
    end, x = top + pitch * len(by_class), x_of(value)
    canvas.line((x, top - 0.2 * em), (x, end), colors.AT_THRESHOLD, 2)
    canvas.text(_("this case"), x - 3 * em, x + 3 * em, top - 0.8 * em, colors.AT_THRESHOLD, CENTER, 0.85)
    canvas.line((left, end), (right, end), colors.RULE)
    for tick in (low, (low + high) / 2, high):
        x = x_of(tick)
        canvas.text(wording.number(tick), x - 3 * em, x + 3 * em, end + 0.8 * em, colors.MUTED, CENTER, 0.85)
