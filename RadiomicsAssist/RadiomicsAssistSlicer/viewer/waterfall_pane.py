"""The pane of the probability and its waterfall, painted as vectors so that it is sharp at any size."""

import html
from collections.abc import Callable
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistLib.reports.waterfall import Row
from RadiomicsAssistSlicer.viewer.canvas import LEFT, RIGHT, Canvas, qcolor
from RadiomicsAssistSlicer.viewer.feature_sheet import FeatureSheet, paint_sheet
from RadiomicsAssistSlicer.viewer.waterfall_bars import paint_bars

_HEADING_EMS = 5


class WaterfallPane(qt.QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)
        self.title, self.notice, self.banner = "", "", ""
        self.prediction: Prediction | None = None
        self.sheet: FeatureSheet | None = None
        # Where bars can be clicked, it is told the feature, and None for the way back.
        self.on_feature: Callable[[str | None], None] | None = None
        self.rows: list[tuple[Row, float, float]] = []  # As last painted, each with its top and bottom.
        self.classes: dict[str, Any] = {}  # As last painted, each with its rectangle.
        self._chosen_class: str | None = None
        self._em = 12.0

    @property
    def shown(self) -> Prediction | None:
        """The prediction, explaining the class that was clicked."""
        if self.prediction and self._chosen_class in self.prediction.probabilities:
            return self.prediction.explaining(str(self._chosen_class))
        return self.prediction

    def display(
        self,
        title: str,
        prediction: Prediction | None,
        notice: str,
        sheet: FeatureSheet | None = None,
        banner: str = "",
    ) -> None:
        """With a `notice`, the prediction is dimmed beneath it. A `banner` marks it as not the case's own."""
        if title != self.title or not prediction:
            self._chosen_class, self.classes = None, {}
        if (content := (title, prediction, notice, sheet, banner)) != self._content:
            self.title, self.prediction, self.notice, self.sheet, self.banner = content
            self.update()

    @property
    def _content(self) -> tuple[object, ...]:
        return self.title, self.prediction, self.notice, self.sheet, self.banner

    def mousePressEvent(self, event: Any) -> None:
        row = self._row_at(event.pos())
        if (name := self._class_at(event.pos())) is not None:
            self._chosen_class = name
            self.update()
        elif self.on_feature and (self.sheet or (row and row.feature)):
            self.on_feature(row.feature if row else None)

    def mouseMoveEvent(self, event: Any) -> None:
        name, row, text = self._class_at(event.pos()), self._row_at(event.pos()), ""
        opens_sheet = bool(self.on_feature and row and row.feature)
        is_link = name is not None or opens_sheet or self.sheet
        self.setCursor(qt.QCursor(qt.Qt.PointingHandCursor if is_link else qt.Qt.ArrowCursor))
        if row:
            body = html.escape(row.meaning).replace("\n", "<br>")
            text = f"<b>{html.escape(row.label)}</b> {html.escape(row.value)}<br>{body}"
            text += f"<br><i>{_('Click for its map, and the training cases.')}</i>" * opens_sheet
        elif name is not None:
            text = f"<b>{html.escape(name)}</b><br>{_('Click to show this class.')}"
        elif self.prediction and event.pos().y() < _HEADING_EMS * self._em:
            text = f"<p>{html.escape(' '.join(wording.reliability_meaning(self.prediction)))}</p>"
        if text != self.toolTip:
            self.setToolTip(text)
            if qt.QToolTip.isVisible():
                qt.QToolTip.showText(self.mapToGlobal(event.pos()), text, self)

    def _row_at(self, point: Any) -> Row | None:
        return next((row for row, top, bottom in self.rows if top <= point.y() < bottom), None)

    def _class_at(self, point: Any) -> str | None:
        return next((name for name, area in self.classes.items() if area.contains(qt.QPointF(point))), None)

    def paintEvent(self, event: Any) -> None:
        self._em = em = max(min(self.width / 38, self.height / 30, 30), 10)
        self.rows, self.classes = [], {}
        painter = qt.QPainter(self)
        try:
            canvas, right, footer = Canvas(painter, self.font, em, self.width), self.width - em, wording.RESEARCH_USE
            painter.setRenderHint(qt.QPainter.Antialiasing)
            painter.fillRect(self.rect, qcolor(colors.BACKGROUND))
            if prediction := self.shown:
                painter.setOpacity(0.2 if self.notice else 1.0)
                self._paint_heading(canvas, prediction)
                self._paint_body(canvas, prediction)
                painter.setOpacity(1.0)
                footer += f"  {prediction.model} {prediction.model_version}"
            if self.banner:
                canvas.box(0, 0, self.width, 1.8 * em, colors.AT_THRESHOLD)
                canvas.text(self.banner, em, right, 0.9 * em, colors.BACKGROUND, scale=0.95, bold=True)
            else:
                back = _("← All features") if self.sheet else ""
                used = canvas.text(back, em, right, 1.1 * em, colors.LOWERS, RIGHT)
                canvas.text(self.title, em, right - used - em, 1.1 * em, colors.MUTED)
            canvas.text(footer, em, right, self.height - em, colors.MUTED, scale=0.85)
            canvas.metrics(1.15, colors.AT_THRESHOLD if self.prediction else colors.TEXT, bold=bool(self.prediction))
            area = qt.QRectF(2 * em, 0, self.width - 4 * em, self.height)
            painter.drawText(area, qt.Qt.AlignCenter | qt.Qt.TextWordWrap, self.notice)
        finally:
            painter.end()

    def _paint_heading(self, canvas: Canvas, prediction: Prediction) -> None:
        em, right = self._em, self.width - self._em
        color = colors.probability_color(prediction.probability, prediction.pivot)
        used = canvas.text(wording.headline(prediction), em, right, 2.7 * em, color, scale=1.4, bold=True)
        canvas.text("   ".join(wording.verdict(prediction)), 2 * em + used, right, 2.8 * em, colors.TEXT, RIGHT, 0.95)
        color = colors.AT_THRESHOLD if prediction.is_close_call or prediction.unusual else colors.MUTED
        canvas.text("   ".join(wording.reliability(prediction)), em, right, 4.2 * em, color, scale=0.95)

    def _paint_body(self, canvas: Canvas, prediction: Prediction) -> None:
        em, top = self._em, _HEADING_EMS * self._em
        chosen = [one for one in prediction.contributions if self.sheet and one.feature == self.sheet.feature]
        if self.sheet and chosen:
            return paint_sheet(canvas, self.sheet, chosen[0], top, self.height - 2 * em)
        top = self._paint_classes(canvas, prediction, top)
        if prediction.baseline is not None:
            self.rows = paint_bars(canvas, prediction, top + 1.4 * em, self.height - 3.9 * em)

    def _paint_classes(self, canvas: Canvas, prediction: Prediction, top: float) -> float:
        """The ranked classes, each filled as far as its probability. Returns where they end."""
        if len(prediction.probabilities) == 2:
            return top
        em, painter, ranked = self._em, canvas.painter, prediction.ranked
        columns = 2 if len(ranked) in (4, 7, 8) else 3 if len(ranked) <= 15 else 4
        width, pitch, gap = (self.width - 1.7 * em) / columns, 1.6 * em, 0.3 * em
        for place, name in enumerate(ranked):
            left, upper = em + place % columns * width, top + gap + place // columns * pitch
            area = self.classes[name] = qt.QRectF(left, upper, width - gap, pitch - gap)
            probability, is_shown = prediction.probabilities[name], name == prediction.explained_class
            canvas.box(left, upper, probability * area.width(), area.height(), colors.RULE)
            painter.setBrush(qt.QBrush())
            painter.setPen(qt.QPen(qcolor(colors.TEXT if is_shown else colors.RULE), em / 12))
            painter.drawRect(area)
            right, middle = area.right() - gap, area.center().y()
            used = canvas.text(wording.percent(probability), left, right, middle, colors.TEXT, RIGHT, 0.9)
            canvas.text(
                f"{place + 1}. {name}", left + gap, right - used - gap, middle, colors.TEXT, LEFT, 0.9, is_shown
            )
        return float(area.bottom() + gap)
