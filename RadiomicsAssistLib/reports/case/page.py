"""A case's result on one page."""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.models.traits import size_of
from RadiomicsAssistLib.reports import canvas, wording
from RadiomicsAssistLib.reports.case import drawing
from RadiomicsAssistLib.reports.case.analysis import Analysis, Outlined
from RadiomicsAssistLib.reports.case.key_slice import grey_range, key_slice

# In inches. The page is A4, and is longer only where its content would otherwise be cut.
_WIDTH, _HEIGHT, _MARGIN, _GAP, _ROW = 8.27, 11.69, 0.6, 0.1, 0.2
_TEXT_WIDTH = _WIDTH - 2 * _MARGIN
_MOST_CLASSES, _MOST_COLUMNS, _LARGEST_PICTURE = 8, 4, 3.0
# For names in scripts that matplotlib's own font lacks: those of Windows, macOS and Linux.
_OTHER_FONTS = ["Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP"]


class _Page:
    """Filled from the top. Places are in inches from the top left corner, so its height can be settled last."""

    def __init__(self) -> None:
        self.figure, self.down = Figure(figsize=(_WIDTH, _HEIGHT), dpi=150), _MARGIN
        self._texts: list[tuple[float, float, str, dict[str, Any]]] = []
        self._axes: dict[Axes, tuple[float, float, float, float]] = {}

    def text_at(self, left: float, width: float, text: str, size: float, lines: int, **style: Any) -> float:
        """Returns its height."""
        scale = size / 8.5
        wrapped = canvas.fitted(text, width / scale / (1.15 if "weight" in style else 1), lines)
        self._texts.append((left, self.down, wrapped, {"size": size, **style}))
        return canvas.LINE_HEIGHT * scale * (wrapped.count("\n") + 1)

    def write(self, text: str, size: float = 8.5, **style: Any) -> None:
        self.down += self.text_at(_MARGIN, _TEXT_WIDTH, text, size, 4, **style)

    def heading(self, text: str) -> None:
        self.down += 1.5 * _GAP
        self.write(text, 9.5, weight="bold")

    def axes_at(self, left: float, width: float, height: float) -> Axes:
        self._axes[axes := self.figure.add_axes((0, 0, 1, 1))] = left, self.down, width, height
        return axes

    def chart(self, rows: int) -> Axes:
        axes = self.axes_at(_MARGIN + drawing.LABEL_WIDTH, _TEXT_WIDTH - drawing.LABEL_WIDTH - 0.4, rows * _ROW)
        self.down += rows * _ROW + 0.25
        return axes

    def finished(self) -> Figure:
        self.figure.set_figheight(total := max(_HEIGHT, self.down + _MARGIN))
        for left, top, text, style in self._texts:
            self.figure.text(left / _WIDTH, 1 - top / total, text, va="top", linespacing=1.35, **style)
        for axes, (left, top, width, height) in self._axes.items():
            axes.set_position((left / _WIDTH, 1 - (top + height) / total, width / _WIDTH, height / total))
        return self.figure


def case_page(analysis: Analysis, title: str, file_format: str) -> bytes:
    prediction = analysis.prediction
    fonts = ["DejaVu Sans", *(name for name in _OTHER_FONTS if name in get_font_names())]
    # Type 42 keeps a PDF's text searchable.
    with canvas.report_style(), rc_context({"font.family": fonts, "pdf.fonttype": 42}):
        page = _Page()
        page.write(title, 14, weight="bold")
        page.write(f"Model {prediction.model}, version {prediction.model_version}. RadiomicsAssist {__version__}.")
        page.write(wording.RESEARCH_USE, weight="bold")
        page.down += 1.5 * _GAP
        page.write(wording.headline(prediction), 17, weight="bold")
        page.write(". ".join(wording.summary(prediction)[1:]) + ".", 10.5)
        _add_images(page, analysis)
        _add_charts(page, prediction)
        page.heading("How far to trust it")
        for line in dict.fromkeys([*wording.reliability_meaning(prediction), *prediction.warnings]):
            page.write(line, color=canvas.RAISES if line in prediction.warnings else "black")
        page.finished().savefig(content := BytesIO(), format=file_format)
    return content.getvalue()


def _add_images(page: _Page, analysis: Analysis) -> None:
    """Each whole, and beside it a close-up of its ROI."""
    pictures = sum(1 + bool(image.roi) for image in analysis.images.values())
    columns = min(max(pictures, 2), _MOST_COLUMNS)
    side, column, height = min((_TEXT_WIDTH + _GAP) / columns - _GAP, _LARGEST_PICTURE), 0, 0.0
    page.down += _GAP
    for name, image in analysis.images.items():
        views = [False, True] if image.roi else [False]
        if column + len(views) > columns:
            page.down, column = page.down + height + _GAP, 0
        shown, unit = key_slice(image), image.scan.facts.unit or analysis.model.intake.inputs[name].unit
        greys, left = grey_range(shown, unit), _MARGIN + column * (side + _GAP)
        parts = [name * (len(analysis.images) > 1), shown.plane, f"Grey {greys[0]:.4g} to {greys[1]:.4g} {unit}"]
        caption = ". ".join(filter(None, map(str.strip, [*parts, _extent(image)]))) + "."
        for place, close_up in enumerate(views):
            axes = page.axes_at(left + place * (side + _GAP), side, side)
            drawing.draw_slice(axes, shown, greys, image.scan.facts.length_unit, close_up=close_up)
        page.down += side + _GAP / 2
        height = max(height, side + _GAP / 2 + page.text_at(left, len(views) * side, caption, 8, 3))
        page.down -= side + _GAP / 2
        column += len(views)
    page.down += height


def _extent(image: Outlined) -> str:
    if not image.roi:
        return "The whole image was measured"
    grid = image.scan.volume.grid
    size = size_of(image.roi)
    if grid.dimensions == 2:
        return f"ROI {size:,.0f} {image.scan.facts.length_unit}²"
    return f"ROI {size:,.0f} mm³" if size < 10_000 else f"ROI {size / 1000:,.1f} ml"


def _add_charts(page: _Page, prediction: Prediction) -> None:
    is_binary, classes = prediction.threshold is not None, prediction.ranked[:_MOST_CLASSES]
    classes = [prediction.explained_class] if is_binary else classes
    some = f" of the {len(classes)} likeliest classes" * (len(prediction.ranked) > _MOST_CLASSES)
    page.heading(f"Probability{some}" + ", with its range" * bool(prediction.range) + "; threshold dashed" * is_binary)
    drawing.draw_probabilities(page.chart(len(classes)), prediction, classes)
    page.heading(f"What moved P({prediction.explained_class}), in percentage points")
    drawing.draw_waterfall(page.chart(drawing.waterfall_length(prediction)), prediction)
