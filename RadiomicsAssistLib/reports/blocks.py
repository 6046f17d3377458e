"""What a section is made of: paragraphs (plain strings), tables and pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from RadiomicsAssistLib.tables.writing import Row

DASH = "\N{EN DASH}"
MEASURE_NAMES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro-F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
}
CLASS_MEASURES = ["sensitivity", "specificity", "ppv", "npv", "f1"]
Cells = dict[str, Any]


class PValue(float):
    """Shown as "<0.001" rather than as zero."""


class Quantity(float):
    """Of any magnitude, so shown by significant digits."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Table:
    name: str  # Of its file, so never a user's text.
    caption: str
    rows: list[Cells]
    shown: bool = True  # Otherwise the page only names the file.

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def csv_rows(self) -> list[Row]:
        """Unrounded, with the limits of an interval in columns of their own."""
        return [{name: _stored(value) for cell in row.items() for name, value in _spread(*cell)} for row in self.rows]


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    figure: Figure


Blocks = Iterator[str | Table | Picture]


def _spread(column: str, cell: Any) -> list[tuple[str, Any]]:
    if isinstance(cell, Estimate):
        return [(column, cell.value), (f"{column} low", cell.low), (f"{column} high", cell.high)]
    return [(column, cell)]


def _stored(cell: Any) -> str | float:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else float(cell)
    return "" if cell is None else cell


def _limit(value: float) -> str:
    """Whether an interval holds zero must not be rounded away."""
    return f"{value:.4f}" if 1e-9 < abs(value) < 0.0005 and not isinstance(value, Quantity) else shown(value)


def shown(cell: Any) -> str:
    if isinstance(cell, Estimate):
        limits = f" ({_limit(cell.low)} to {_limit(cell.high)})".replace(" to ", "\xa0to\xa0")
        return shown(cell.value) + ("" if np.isnan([cell.value, cell.low]).any() else limits)
    if not isinstance(cell, float | np.floating):
        return DASH if cell is None else str(cell)
    if np.isnan(cell):
        return DASH
    if isinstance(cell, Quantity):
        return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e7 else f"{cell:.4g}"
    if isinstance(cell, PValue) and cell < 0.001:
        return "<0.001"
    return f"{cell:z.3f}" if abs(float(cell)) < 1e5 else f"{cell:.3g}"
