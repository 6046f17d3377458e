"""Text and lines for the waterfall's pane, at sizes that are multiples of `em`, the text's height."""

from typing import Any

import qt

from RadiomicsAssistLib.reports import colors

LEFT, RIGHT, CENTER = qt.Qt.AlignLeft, qt.Qt.AlignRight, qt.Qt.AlignHCenter


def qcolor(color: colors.Color) -> Any:
    return qt.QColor.fromRgbF(*color)


class Canvas:
    def __init__(self, painter: Any, font: Any, em: float, width: float) -> None:
        self.painter, self._font, self.em, self.width = painter, font, em, width

    def metrics(self, scale: float, color: colors.Color, bold: bool = False) -> Any:
        """Of the font that is used from now on."""
        font = qt.QFont(self._font)
        font.setPixelSize(round(self.em * scale))
        font.setBold(bold)
        self.painter.setFont(font)
        self.painter.setPen(qcolor(color))
        return qt.QFontMetricsF(font)

    def text(
        self,
        text: str,
        left: float,
        right: float,
        middle: float,
        color: colors.Color,
        align: int = LEFT,
        scale: float = 1,
        bold: bool = False,
    ) -> float:
        """Draws one line, shortened if it must be, and returns its width."""
        metrics = self.metrics(scale, color, bold)
        text = metrics.elidedText(text, qt.Qt.ElideRight, right - left)
        area = qt.QRectF(left, middle - 2 * self.em, right - left, 4 * self.em)
        self.painter.drawText(area, align | qt.Qt.AlignVCenter, text)
        return float(metrics.horizontalAdvance(text))

    def paragraph(self, text: str, top: float, color: colors.Color, scale: float = 1) -> float:
        """Across the pane. Returns where it ends."""
        area, flags = qt.QRectF(self.em, top, self.width - 2 * self.em, 20 * self.em), LEFT | qt.Qt.TextWordWrap
        height = self.metrics(scale, color).boundingRect(area, flags, text).height()
        self.painter.drawText(area, flags, text)
        return float(top + height)

    def line(
        self, start: tuple[float, float], end: tuple[float, float], color: colors.Color, weight: float = 1
    ) -> None:
        self.painter.setPen(qt.QPen(qcolor(color), weight * self.em / 14))
        self.painter.drawLine(qt.QLineF(*start, *end))

    def box(self, left: float, top: float, width: float, height: float, color: colors.Color) -> None:
        self.painter.fillRect(qt.QRectF(left, top, max(width, 1), height), qcolor(color))
