"""The worklist: its table, and stepping from case to case."""

import html
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.widgets import fit_rows
from RadiomicsAssistSlicer.scene.listed_case import ListedCase
from RadiomicsAssistSlicer.scene.watcher import NodeWatcher

_MOST_VISIBLE_ROWS = 4
_QUIET_MS = 400


class WorklistSection:
    def __init__(
        self, ui: Any, logic: RadiomicsAssistLogic, on_case: Callable[[ListedCase, dict[str, str]], None]
    ) -> None:
        """`on_case` gets each case once it is in the scene, with its clinical values."""
        self._ui, self._logic, self._list, self._on_case = ui, logic, logic.worklist, on_case
        self.case: ListedCase | None = None
        self._shown: dict[str, object] = {}
        self._writing = qt.QTimer(ui.worklistBox)
        self._writing.setSingleShot(True)
        self._writing.connect("timeout()", self.write_edits)
        # Also while the module is closed, since the Segment Editor module edits the same outlines.
        self._watcher = NodeWatcher(lambda: self._writing.start(_QUIET_MS))
        ui.worklistTable.horizontalHeader().setSectionResizeMode(qt.QHeaderView.Stretch)
        ui.worklistTable.connect("cellClicked(int,int)", lambda row, _column: self.go_to(row))
        ui.openWorklistButton.connect("clicked()", self._browse)
        ui.closeWorklistButton.connect("clicked()", self.close)
        ui.previousCaseButton.connect("clicked()", lambda: self.go_to(self._place - 1))
        ui.nextCaseButton.connect("clicked()", lambda: self.go_to(self._place + 1))

    @property
    def _place(self) -> int:
        case_id = self._list.loading or (self.case and self.case.case_id)
        return self._list.case_ids.index(case_id) if case_id in self._list.case_ids else -1

    def open(self, path: Path, case: ListedCase | None = None, place: int = 0) -> None:
        """At `place`, unless one of its cases is in the scene already."""
        if (model := self._logic.analyses.selection.model) and self.write_edits():
            earlier, self._shown = self.case, {}
            self._take(case)
            self._list.open(path.absolute(), model, lambda: None if case else self.go_to(place))
            # Last, since the panel answers the removal by asking whether the list still fits the model.
            if earlier:
                earlier.remove()

    def follow_model(self) -> None:
        if self._list.path and self._list.model != self._logic.analyses.selection.model:
            self.open(self._list.path, place=max(self._place, 0))

    def close(self) -> None:
        """Its case stays in the scene, as any other."""
        if self.write_edits() or slicer.mrmlScene.IsClosing():
            self._take(None)
            self._list.close()

    def go_to(self, place: int) -> None:
        if 0 <= place < len(self._list.case_ids) and self.write_edits():
            case_id = self._list.case_ids[place]
            self._list.load(case_id, lambda loaded: self._show_case(case_id, loaded))

    def write_edits(self) -> bool:
        """Whether the case can be left with nothing lost."""
        try:
            if self.case and self.case.write_edits():
                self._list.renew(self.case.case_id)
        except Refusal as refusal:
            self._list.message = self._ui.worklistLabel.text = str(refusal)
            return False
        return True

    def _show_case(self, case_id: str, loaded: dict[str, Any]) -> None:
        # The outline may have been edited while the next case was read.
        if self._list.path and self.write_edits():
            with slicer.util.RenderBlocker():
                needs_roi = self._logic.analyses.selection.needs.roi
                case = ListedCase.add(self._list.path, case_id, loaded, needs_roi=needs_roi, replaced=self.case)
                self._take(case)
                self._on_case(case, loaded["clinical"])

    def _take(self, case: ListedCase | None) -> None:
        self.case = case
        self._watcher.watch([node.GetID() for node in case.outlines.values()] if case else [])

    def show(self) -> None:
        ui, table, case_ids, place = self._ui, self._ui.worklistTable, self._list.case_ids, self._place
        ui.openWorklistButton.enabled, ui.worklistBox.visible = self._logic.engine.is_ready, bool(self._list.path)
        ui.previousCaseButton.enabled, ui.nextCaseButton.enabled = place > 0, place + 1 < len(case_ids)
        ui.positionLabel.text = _("Case {number} of {total}").format(number=place + 1, total=len(case_ids)) * (
            place >= 0
        )
        ui.worklistLabel.text, ui.worklistLabel.visible = self._list.message, bool(self._list.message)
        table.setRowCount(len(case_ids))
        for number, case_id in enumerate(case_ids):
            if (row := self._list.rows.get(case_id)) is not self._shown.get(case_id, self):
                self._shown[case_id] = row
                for column, text in enumerate([case_id, *_cells(row)]):
                    item = qt.QTableWidgetItem(text)
                    item.setToolTip(f"<p>{html.escape((row or {}).get('error') or text)}</p>")
                    table.setItem(number, column, item)
        if table.currentRow() != place:
            table.selectRow(place)
        fit_rows(table, _MOST_VISIBLE_ROWS)

    def _browse(self) -> None:
        kinds = f"{_('Case lists')} (*.csv *.tsv *.txt *.xlsx)"
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Open a case list"), "", kinds):
            self.open(Path(name))


def _cells(row: dict[str, Any] | None) -> list[str]:
    if row is None:
        return ["…", "", ""]
    edited = _("edited") * bool(row["edited_outline"])
    if "error" in row:
        return ["", _("no result"), edited]
    # As in the viewer: of two classes the second, and of more the likeliest.
    probabilities = [value for column, value in row.items() if column.startswith("p_")]
    return [
        wording.percent(probabilities[1] if len(probabilities) == 2 else max(probabilities)),
        row["predicted"],
        edited,
    ]
