"""A scale from 0 to 100 that has no value until the reader gives one, so that nothing anchors the rating."""

from collections.abc import Callable
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.reports import colors

_INSET = 8


class RatingScale(qt.QWidget):
    def __init__(self, on_change: Callable[[bool], None]) -> None:
        """`on_change` is told whether the change only went on with a number that is being typed."""
        super().__init__()
        self._on_change, self._typed = on_change, ""
        self.rating: int | None = None
        self.setMinimumHeight(5 * self.fontMetrics().height())

    def clear(self) -> None:
        self._set(None, "")

    def type_digit(self, digit: str) -> None:
        goes_on = bool(self._typed) and int(self._typed + digit) <= 100
        typed = self._typed * goes_on + digit
        self._set(int(typed), typed)
        self._on_change(goes_on)

    def delete_digit(self) -> None:
        typed = "" if self.rating is None else str(self.rating)[:-1]
        self._set(int(typed) if typed else None, typed)
        self._on_change(False)

    def mousePressEvent(self, event: Any) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        self._set(min(max(round(100 * (event.pos().x() - _INSET) / (self.width - 2 * _INSET)), 0), 100), "")

    def mouseReleaseEvent(self, event: Any) -> None:
        self._on_change(False)

    def paintEvent(self, event: Any) -> None:
        painter, middle, length = qt.QPainter(self), 0.55 * self.height, self.width - 2 * _INSET
        try:
            painter.setRenderHint(qt.QPainter.Antialiasing)
            painter.setOpacity(1 if self.enabled else 0.35)
            painter.setPen(qt.QColor.fromRgbF(*colors.MUTED))
            painter.drawLine(qt.QLineF(_INSET, middle, _INSET + length, middle))
            for x in (_INSET + length * quarter / 4 for quarter in range(5)):
                painter.drawLine(qt.QLineF(x, middle - 4, x, middle + 4))
            painter.drawText(self.rect, qt.Qt.AlignLeft | qt.Qt.AlignBottom, _("0 surely absent"))
            painter.drawText(self.rect, qt.Qt.AlignRight | qt.Qt.AlignBottom, _("100 surely present"))
            if self.rating is None:
                painter.drawText(self.rect, qt.Qt.AlignHCenter | qt.Qt.AlignTop, _("Click, or type a number"))
                return
            font, bright = qt.QFont(self.font), qt.QColor.fromRgbF(*colors.TEXT)
            font.setPixelSize(round(0.33 * self.height))
            painter.setFont(font)
            painter.setPen(bright)
            painter.setBrush(qt.QBrush(bright))
            painter.drawText(self.rect, qt.Qt.AlignHCenter | qt.Qt.AlignTop, str(self.rating))
            painter.drawEllipse(qt.QPointF(_INSET + length * self.rating / 100, middle), 6, 6)
        finally:
            painter.end()

    def _set(self, rating: int | None, typed: str) -> None:
        self.rating, self._typed = rating, typed
        self.update()
