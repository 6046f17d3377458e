"""The figures' style, and panels placed by arithmetic: matplotlib's layout engines draw everything twice."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, with yellow last since it is faint on white.
_COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#C9B800"]
LOWERS, RAISES, MUTED = _COLORS[0], _COLORS[1], "#8A9099"
# In inches.
PAGE_WIDTH, LINE_HEIGHT, LETTER_WIDTH = 9.9, 0.165, 0.066
_STYLE = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.titlesize": 9.5,
    # A fixed place spares matplotlib measuring the whole axes for each title.
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.labelspacing": 0.3,
    "legend.borderaxespad": 0,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    # Users' text is never a formula, and stays text in the file, so that any script can be shown.
    "text.parse_math": False,
    "svg.fonttype": "none",
    # The IDs in an SVG are otherwise random.
    "svg.hashsalt": "report",
}


@contextmanager
def report_style() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The viewer's fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def svg_of(figure: Figure) -> bytes:
    figure.savefig(buffer := BytesIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return buffer.getvalue()


def color(index: int) -> str:
    return _COLORS[index % len(_COLORS)]


def marker(index: int) -> str:
    return "osD^vPX*"[index % 8]


def line_style(index: int) -> dict[str, Any]:
    """Dashes tell lines apart in grey print, and once the colours repeat."""
    return {"color": color(index), "linestyle": ["-", (0, (5, 1)), (0, (4, 1, 1, 1))][index % 3]}


def _wrapped(text: str, width: int) -> list[str]:
    """Breaks at spaces, and also between the parts of a feature's name."""
    lines = [""]
    for part in re.split(r"(?<=[ _…-])|(?<=[a-z])(?=[A-Z])", text):
        for start in range(0, len(part), width):
            piece = part[start : start + width]
            if len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def fitted(text: str, inches: float, lines: int = 2) -> str:
    """Wrapped to a width. What is too long loses its middle, as feature names differ at both ends."""
    width = int(inches / LETTER_WIDTH)
    # XML cannot hold control characters.
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    wrapped, kept = _wrapped(text, width), min(width * lines, len(text)) // 2
    while len(wrapped) > lines:
        kept -= 1
        wrapped = _wrapped(f"{text[:kept]}…{text[-kept:]}", width)
    # A legend drops a label that begins with an underscore.
    return " " * text.startswith("_") + "\n".join(wrapped)


def panels(
    count: int,
    columns: int,
    size: tuple[float, float],
    left: float = 0.65,
    below: float = 0.55,
    footer: float = 0.0,
    right: float = 0.2,
) -> tuple[Figure, list[Axes]]:
    """Each panel has `size`, with margins of its own. `footer` is room under them all. All in inches."""
    (width, height), above = size, 0.4
    columns, rows = min(columns, count), -(-count // columns)
    cell_width, cell_height = left + width + right, above + height + below
    across, down = columns * cell_width, rows * cell_height + footer
    figure, axes = Figure(figsize=(across, down)), []
    for index in range(count):
        row, column = divmod(index, columns)
        x, y = column * cell_width + left, down - row * cell_height - above - height
        axes.append(figure.add_axes((x / across, y / down, width / across, height / down)))
        # Fixed places again, which spare measuring the ticks.
        axes[-1].xaxis.set_label_coords(0.5, -0.27 / height)
        axes[-1].yaxis.set_label_coords(-0.48 / width, 0.5)
        axes[-1].locator_params(nbins=5)
    return figure, axes


def legend_height(labels: list[str]) -> float:
    return LINE_HEIGHT * sum(label.count("\n") + 1 for label in labels) + 0.1


def footer_columns(labels: list[str], inches: float) -> tuple[int, float]:
    """For a legend under a figure of that width: its columns and its height."""
    longest = max(len(line) for label in labels for line in label.split("\n"))
    columns = max(1, int(inches / (longest * LETTER_WIDTH + 0.6)))
    return columns, legend_height(sorted(labels, key=lambda label: -label.count("\n"))[: -(-len(labels) // columns)])


def label_rows(axes: Axes, labels: list[str], inches: float) -> None:
    """The first at the top."""
    axes.set_yticks(range(len(labels)), [fitted(label, inches - 0.15) for label in labels], size=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
