"""One row for each analysed segment."""

import html
from collections.abc import Callable
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.reports import wording
from RadiomicsAssistSlicer.analyses import Analysis, State
from RadiomicsAssistSlicer.panel.widgets import fit_rows
from RadiomicsAssistSlicer.scene.voxels import segment_name
from RadiomicsAssistSlicer.selection import SegmentKey

_MOST_VISIBLE_ROWS = 5


class ResultsTable:
    def __init__(self, table: Any, on_click: Callable[[SegmentKey], None]) -> None:
        self._table = table
        self._keys: list[SegmentKey] = []
        table.horizontalHeader().setSectionResizeMode(qt.QHeaderView.Stretch)
        table.connect("cellClicked(int,int)", lambda row, _column: on_click(self._keys[row]))

    def show(self, analyses: dict[SegmentKey, Analysis], chosen: SegmentKey | None) -> None:
        table = self._table
        self._keys = [key for key in analyses if segment_name(key) is not None]
        table.setVisible(bool(self._keys))
        table.setRowCount(len(self._keys))
        table.clearSelection()
        for row, key in enumerate(self._keys):
            cells, meaning = _cells(analyses[key])
            for column, text in enumerate([segment_name(key), *cells]):
                item = qt.QTableWidgetItem(text)
                item.setToolTip(f"<p>{html.escape(meaning)}</p>" if meaning else "")
                table.setItem(row, column, item)
            if key == chosen:
                table.selectRow(row)
        fit_rows(table, _MOST_VISIBLE_ROWS)


def _cells(analysis: Analysis) -> tuple[list[str], str]:
    """With the row's tool tip."""
    if analysis.state is State.CURRENT and (prediction := analysis.prediction):
        resemblance = "" if prediction.unusual is None else _("unusual") if prediction.unusual else _("typical")
        cells = [wording.percent(prediction.probability), prediction.predicted, wording.probability_range(prediction)]
        return [*cells, resemblance], " ".join(wording.reliability_meaning(prediction))
    states = {State.RUNNING: _("running"), State.STALE: _("stale"), State.FAILED: _("no result")}
    return ["", states[analysis.state], "", ""], analysis.message
