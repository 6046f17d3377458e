"""The waterfall, painted as vectors so that it is sharp at any size."""

import html
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistLib.reports.waterfall import Row, axis_ticks, waterfall_rows

_MOST_BARS = 14
_HEADING_EMS = 5
_LEFT, _RIGHT, _CENTER = qt.Qt.AlignLeft, qt.Qt.AlignRight, qt.Qt.AlignHCenter


def _qcolor(color: colors.Color) -> Any:
    return qt.QColor.fromRgbF(*color)


class WaterfallPane(qt.QWidget):
    """All lengths are multiples of `_em`, the text's height, which follows the pane's size."""

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)
        self.title, self.notice = "", ""
        self.prediction: Prediction | None = None
        self.rows: list[tuple[Row, float, float]] = []  # As last painted, each with its top and bottom.
        self.classes: dict[str, Any] = {}  # As last painted, each with its rectangle.
        self._chosen_class: str | None = None
        self._em = 12.0

    @property
    def shown(self) -> Prediction | None:
        """The prediction, explaining the class that was clicked."""
        if self.prediction and self._chosen_class is not None:
            return self.prediction.explaining(self._chosen_class)
        return self.prediction

    def display(self, title: str, prediction: Prediction | None, notice: str) -> None:
        """With a `notice`, the prediction is dimmed beneath it."""
        if (title, prediction, notice) != (self.title, self.prediction, self.notice):
            if prediction != self.prediction:
                self._chosen_class, self.classes = None, {}
            self.title, self.prediction, self.notice = title, prediction, notice
            self.update()

    def mousePressEvent(self, event: Any) -> None:
        if (name := self._class_at(event.pos())) is not None:
            self._chosen_class = name
            self.update()

    def mouseMoveEvent(self, event: Any) -> None:
        name = self._class_at(event.pos())
        self.setCursor(qt.QCursor(qt.Qt.ArrowCursor if name is None else qt.Qt.PointingHandCursor))
        row = next((row for row, top, bottom in self.rows if top <= event.pos().y() < bottom), None)
        text = ""
        if row:
            body = html.escape(row.meaning).replace("\n", "<br>")
            text = f"<b>{html.escape(row.label)}</b> {html.escape(row.value)}<br>{body}"
        elif name is not None:
            text = f"<b>{html.escape(name)}</b><br>{_('Click to show this class.')}"
        elif self.prediction and event.pos().y() < _HEADING_EMS * self._em:
            text = f"<p>{html.escape(' '.join(wording.reliability_meaning(self.prediction)))}</p>"
        if text != self.toolTip:
            self.setToolTip(text)
            if qt.QToolTip.isVisible():
                qt.QToolTip.showText(self.mapToGlobal(event.pos()), text, self)

    def _class_at(self, point: Any) -> str | None:
        return next((name for name, area in self.classes.items() if area.contains(qt.QPointF(point))), None)

    def paintEvent(self, event: Any) -> None:
        self._em = em = max(min(self.width / 38, self.height / 30), 10)
        self.rows, self.classes = [], {}
        painter = qt.QPainter(self)
        try:
            painter.setRenderHint(qt.QPainter.Antialiasing)
            painter.fillRect(self.rect, _qcolor(colors.BACKGROUND))
            footer = wording.RESEARCH_USE
            if prediction := self.shown:
                painter.setOpacity(0.2 if self.notice else 1.0)
                self._paint_heading(painter, prediction)
                top = self._paint_classes(painter, prediction, _HEADING_EMS * em)
                if prediction.baseline is not None:
                    self._paint_rows(painter, prediction, top=top + 1.4 * em, bottom=self.height - 3.9 * em)
                painter.setOpacity(1.0)
                footer += f"  {prediction.model} {prediction.model_version}"
            self._text(painter, self.title, em, self.width - em, 1.1 * em, colors.MUTED)
            self._text(painter, footer, em, self.width - em, self.height - em, colors.MUTED, scale=0.85)
            self._use_font(
                painter, 1.15, colors.AT_THRESHOLD if self.prediction else colors.TEXT, bold=bool(self.prediction)
            )
            area = qt.QRectF(2 * em, 0, self.width - 4 * em, self.height)
            painter.drawText(area, qt.Qt.AlignCenter | qt.Qt.TextWordWrap, self.notice)
        finally:
            painter.end()

    def _paint_heading(self, painter: Any, prediction: Prediction) -> None:
        em, right = self._em, self.width - self._em
        color = colors.probability_color(prediction.probability, prediction.pivot)
        used = self._text(painter, wording.headline(prediction), em, right, 2.7 * em, color, scale=1.4, bold=True)
        self._text(
            painter, "   ".join(wording.verdict(prediction)), 2 * em + used, right, 2.8 * em, colors.TEXT, _RIGHT, 0.95
        )
        is_doubtful = prediction.is_close_call or prediction.unusual
        color = colors.AT_THRESHOLD if is_doubtful else colors.MUTED
        self._text(painter, "   ".join(wording.reliability(prediction)), em, right, 4.2 * em, color, scale=0.95)

    def _paint_classes(self, painter: Any, prediction: Prediction, top: float) -> float:
        """The ranked classes, each filled as far as its probability. Returns where they end."""
        if len(prediction.probabilities) == 2:
            return top
        em, ranked = self._em, prediction.ranked
        columns = 2 if len(ranked) in (4, 7, 8) else 3 if len(ranked) <= 15 else 4
        width, pitch, gap = (self.width - 1.7 * em) / columns, 1.6 * em, 0.3 * em
        for place, name in enumerate(ranked):
            left, upper = em + place % columns * width, top + gap + place // columns * pitch
            area = self.classes[name] = qt.QRectF(left, upper, width - gap, pitch - gap)
            probability, is_shown = prediction.probabilities[name], name == prediction.explained_class
            filled = qt.QRectF(left, upper, probability * area.width(), area.height())
            painter.fillRect(filled, _qcolor(colors.RULE))
            painter.setBrush(qt.QBrush())
            painter.setPen(qt.QPen(_qcolor(colors.TEXT if is_shown else colors.RULE), em / 12))
            painter.drawRect(area)
            right, middle = area.right() - gap, area.center().y()
            used = self._text(painter, wording.percent(probability), left, right, middle, colors.TEXT, _RIGHT, 0.9)
            label = f"{place + 1}. {name}"
            self._text(painter, label, left + gap, right - used - gap, middle, colors.TEXT, _LEFT, 0.9, is_shown)
        return float(area.bottom() + gap)

    def _paint_rows(self, painter: Any, prediction: Prediction, top: float, bottom: float) -> None:
        em = self._em
        rows = waterfall_rows(prediction, max(min(int((bottom - top) / (1.55 * em)) - 2, _MOST_BARS), 2))
        pitch = min((bottom - top) / len(rows), 2.4 * em)
        bottom = top + pitch * len(rows)
        self._use_font(painter, 1, colors.TEXT)
        measure = qt.QFontMetricsF(painter.font()).horizontalAdvance
        value_width = max(measure(row.value) for row in rows)
        values_end = min(max(measure(f"{row.label}  {row.value}") for row in rows) + 2 * em, 0.58 * self.width)
        left, right = values_end + 1.2 * em, self.width - 5.2 * em
        ticks = axis_ticks(rows, prediction.pivot)

        def x_of(probability: float) -> float:
            return float(left + (right - left) * (probability - ticks[0]) / (ticks[-1] - ticks[0]))

        self._text(painter, _("points"), right, self.width - em, top - 0.7 * em, colors.MUTED, _RIGHT, 0.85)
        self._paint_axis(
            painter, prediction.pivot, {tick: x_of(tick) for tick in ticks}, x_of(prediction.pivot), top, bottom
        )
        for place, row in enumerate(rows):
            middle, is_mark = top + (place + 0.5) * pitch, place in (0, len(rows) - 1)
            used = self._text(
                painter, row.value, values_end - value_width - 1, values_end, middle, colors.MUTED, _RIGHT
            )
            self._text(painter, row.label, em, values_end - used - em / 2, middle, colors.TEXT, bold=is_mark)
            self._text(painter, row.note, right, self.width - em, middle, row.color, _RIGHT, bold=is_mark)
            start, end = x_of(row.start), x_of(row.end)
            if place:
                painter.setPen(qt.QPen(_qcolor(colors.MUTED), em / 14))
                painter.drawLine(qt.QLineF(start, middle - pitch, start, middle))
            painter.setPen(qt.QPen(qt.Qt.NoPen))
            painter.setBrush(qt.QBrush(_qcolor(row.color)))
            if is_mark:
                painter.drawEllipse(qt.QPointF(end, middle), 0.4 * em, 0.4 * em)
            else:
                painter.drawRect(
                    qt.QRectF(min(start, end), middle - 0.33 * pitch, max(abs(end - start), 1), 0.66 * pitch)
                )
            self.rows.append((row, middle - pitch / 2, middle + pitch / 2))

    def _paint_axis(
        self, painter: Any, threshold: float, ticks: dict[float, float], threshold_x: float, top: float, bottom: float
    ) -> None:
        """The axis doubles as the legend of the outline's colour."""
        em, left, right = self._em, min(ticks.values()), max(ticks.values())
        scale = qt.QLinearGradient(left, 0, right, 0)
        labelled_every = 1 if (right - left) / (len(ticks) - 1) > 2.8 * em else 2
        for number, (tick, x) in enumerate(ticks.items()):
            painter.setPen(qt.QPen(_qcolor(colors.RULE), em / 14))
            painter.drawLine(qt.QLineF(x, top, x, bottom))
            if number % labelled_every == 0:
                self._text(
                    painter, f"{tick:.0%}", x - 2 * em, x + 2 * em, bottom + 1.2 * em, colors.MUTED, _CENTER, 0.85
                )
        for probability, x in [*ticks.items(), (threshold, threshold_x)]:
            scale.setColorAt((x - left) / (right - left), _qcolor(colors.probability_color(probability, threshold)))
        painter.fillRect(qt.QRectF(left, bottom, right - left, 0.4 * em), qt.QBrush(scale))
        if not (self.prediction and self.prediction.threshold):
            return
        painter.setPen(qt.QPen(qt.QBrush(_qcolor(colors.AT_THRESHOLD)), em / 14, qt.Qt.DashLine))
        painter.drawLine(qt.QLineF(threshold_x, top, threshold_x, bottom))
        centre = min(threshold_x, right - 2.5 * em)
        self._text(
            painter, _("threshold"), centre - 4 * em, centre + 4 * em, top - 0.7 * em, colors.MUTED, _CENTER, 0.85
        )

    def _use_font(self, painter: Any, scale: float, color: colors.Color, bold: bool = False) -> None:
        font = qt.QFont(self.font)
        font.setPixelSize(round(self._em * scale))
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(_qcolor(color))

    def _text(
        self,
        painter: Any,
        text: str,
        left: float,
        right: float,
        middle: float,
        color: colors.Color,
        align: int = _LEFT,
        scale: float = 1,
        bold: bool = False,
    ) -> float:
        """Draws one line, shortened if it must be, and returns its width."""
        self._use_font(painter, scale, color, bold)
        metrics = qt.QFontMetricsF(painter.font())
        text = metrics.elidedText(text, qt.Qt.ElideRight, right - left)
        painter.drawText(
            qt.QRectF(left, middle - 2 * self._em, right - left, 4 * self._em), align | qt.Qt.AlignVCenter, text
        )
        return float(metrics.horizontalAdvance(text))
