"""The bars and the axis of the waterfall."""

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistLib.reports.waterfall import Row, axis_ticks, waterfall_rows
from RadiomicsAssistSlicer.viewer.canvas import CENTER, RIGHT, Canvas, qcolor

_MOST_BARS = 14


def paint_bars(canvas: Canvas, prediction: Prediction, top: float, bottom: float) -> list[tuple[Row, float, float]]:
    """Returns each row with its top and bottom."""
    em, painter, edge = canvas.em, canvas.painter, canvas.width - canvas.em
    rows = waterfall_rows(prediction, max(min(int((bottom - top) / (1.55 * em)) - 2, _MOST_BARS), 2))
    pitch = min((bottom - top) / len(rows), 2.4 * em)
    measure = canvas.metrics(1, colors.TEXT).horizontalAdvance
    value_width = max(measure(row.value) for row in rows)
    values_end = min(max(measure(f"{row.label}  {row.value}") for row in rows) + 2 * em, 0.58 * canvas.width)
    left, right = values_end + 1.2 * em, canvas.width - 5.2 * em
    ticks = axis_ticks(rows, prediction.pivot)

    def x_of(probability: float) -> float:
        return left + (right - left) * (probability - ticks[0]) / (ticks[-1] - ticks[0])

    canvas.text(_("points"), right, edge, top - 0.7 * em, colors.MUTED, RIGHT, 0.85)
    _paint_axis(
        canvas, prediction, {tick: x_of(tick) for tick in ticks}, x_of(prediction.pivot), top, top + pitch * len(rows)
    )
    for place, row in enumerate(rows):
        middle, is_mark = top + (place + 0.5) * pitch, place in (0, len(rows) - 1)
        used = canvas.text(row.value, values_end - value_width - 1, values_end, middle, colors.MUTED, RIGHT)
        canvas.text(row.label, em, values_end - used - em / 2, middle, colors.TEXT, bold=is_mark)
        canvas.text(row.note, right, edge, middle, row.color, RIGHT, bold=is_mark)
        start, end = x_of(row.start), x_of(row.end)
        if place:
            canvas.line((start, middle - pitch), (start, middle), colors.MUTED)
        if is_mark:
            painter.setPen(qt.QPen(qt.Qt.NoPen))
            painter.setBrush(qt.QBrush(qcolor(row.color)))
            painter.drawEllipse(qt.QPointF(end, middle), 0.4 * em, 0.4 * em)
        else:
            canvas.box(min(start, end), middle - 0.33 * pitch, abs(end - start), 0.66 * pitch, row.color)
    return [(row, top + place * pitch, top + (place + 1) * pitch) for place, row in enumerate(rows)]


def _paint_axis(
    canvas: Canvas, prediction: Prediction, ticks: dict[float, float], threshold_x: float, top: float, bottom: float
) -> None:
    """The axis doubles as the legend of the outline's colour."""
    em, painter, left, right = canvas.em, canvas.painter, min(ticks.values()), max(ticks.values())
    scale = qt.QLinearGradient(left, 0, right, 0)
    labelled_every = 1 if (right - left) / (len(ticks) - 1) > 2.8 * em else 2
    for number, (tick, x) in enumerate(ticks.items()):
        canvas.line((x, top), (x, bottom), colors.RULE)
        if number % labelled_every == 0:
            canvas.text(f"{tick:.0%}", x - 2 * em, x + 2 * em, bottom + 1.2 * em, colors.MUTED, CENTER, 0.85)
    for probability, x in [*ticks.items(), (prediction.pivot, threshold_x)]:
        scale.setColorAt((x - left) / (right - left), qcolor(colors.probability_color(probability, prediction.pivot)))
    painter.fillRect(qt.QRectF(left, bottom, right - left, 0.4 * em), qt.QBrush(scale))
    if prediction.threshold:
        painter.setPen(qt.QPen(qt.QBrush(qcolor(colors.AT_THRESHOLD)), em / 14, qt.Qt.DashLine))
        painter.drawLine(qt.QLineF(threshold_x, top, threshold_x, bottom))
        centre = min(threshold_x, right - 2.5 * em)
        canvas.text(_("threshold"), centre - 4 * em, centre + 4 * em, top - 0.7 * em, colors.MUTED, CENTER, 0.85)
