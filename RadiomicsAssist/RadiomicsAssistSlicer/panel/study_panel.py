"""The Study tab: it passes a coordinator's choices to the engine, and shows each reader's progress."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistSlicer import RESOURCES
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.read_section import ReadSection
from RadiomicsAssistSlicer.panel.study_form import StudyForm


class StudyPanel:
    def __init__(self, logic: RadiomicsAssistLogic, set_reading: Callable[[bool], None]) -> None:
        self._logic, self._work = logic, logic.coordination
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / "Study.ui"))
        self.ui = ui = slicer.util.childWidgetVariables(self.widget)
        # The study whose readers are in the table.
        self._study = ""
        self._readers: list[str] = []
        self.reading = ReadSection(ui, set_reading)
        self.form = StudyForm(
            ui, lambda request, then: self._work.start("study_columns", request, then), self._work.say
        )
        ui.readersTable.verticalHeader().hide()
        ui.readersTable.horizontalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        ui.readersTable.horizontalHeader().setSectionResizeMode(3, qt.QHeaderView.Stretch)
        ui.readersTable.verticalHeader().setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        ui.readersTable.connect("itemSelectionChanged()", self._show)
        ui.reasonEdit.connect("textChanged(QString)", lambda _text: self._show())
        ui.studyPath.connect("currentPathChanged(QString)", self._study_chosen)
        actions: dict[Any, Callable[[], None]] = {
            ui.demoButton: lambda: self._with_folder(_("Where to make the demonstration"), self.make_demo),
            ui.setUpStudyButton: self._set_up_from_form,
            ui.settingsFileButton: self._browse_settings,
            ui.issueButton: lambda: self._ask("study_issue"),
            ui.overrideButton: lambda: self._deviate("override"),
            ui.replaceButton: lambda: self._deviate("replace"),
            ui.collectButton: lambda: self._ask("study_collect", results=[]),
            ui.collectFromButton: lambda: self._with_folder(_("Collect from this folder"), self.collect_from),
            ui.reportButton: lambda: self._work.start("study_report", {"study": self._study}, self._reported),
            ui.sizeButton: self._size,
            ui.cancelStudyButton: self._work.cancel,
        }
        for button, action in actions.items():
            button.connect("clicked()", action)
        logic.listeners.append(self._show)
        self._show()

    def make_demo(self, parent: Path) -> None:
        def made(state: dict[str, Any]) -> None:
            self._show_state(state | {"lines": [_("When you have read it, press Collect, then Analyze.")]})
            self.reading.open(Path(state["packages"][0]))

        self._work.start("study_demo", {"out": str(parent / "reader-study-demo")}, made)

    def collect_from(self, folder: Path) -> None:
        self._ask("study_collect", results=[str(folder)])

    def set_up(self, settings: dict[str, Any] | str) -> None:
        """From settings, or the path of a file of them."""
        if not (out := self.ui.outPath.currentPath):
            return self._work.say(_("Choose a folder for the study."))
        request = {"settings": settings, "out": out, "withdraw": self.ui.withdrawCheck.checked}
        self.ui.withdrawCheck.checked = False
        self._work.start("study_set_up", request, self._show_state)

    def _set_up_from_form(self) -> None:
        try:
            self.set_up(self.form.settings())
        except Refusal as refusal:
            self._work.say(str(refusal))

    def _browse_settings(self) -> None:
        kinds = f"{_('Study settings')} (*.yaml *.yml)"
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Open a study's settings"), "", kinds):
            self.set_up(name)

    def _with_folder(self, title: str, then: Callable[[Path], None]) -> None:
        if name := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), title):
            then(Path(name))

    def _study_chosen(self, path: str) -> None:
        if path != self._study:
            self._study, self._readers, self.ui.readersTable.rowCount = "", [], 0
            self._work.say("")
            if path and Path(path).is_dir():
                self._work.start("study_status", {"study": path}, self._show_state)

    def _ask(self, operation: str, **arguments: Any) -> None:
        self._work.start(operation, {"study": self._study, **arguments}, self._show_state)

    def _deviate(self, kind: str) -> None:
        self._ask(
            "study_issue", reader=self._readers[self.ui.readersTable.currentRow()], **{kind: self.ui.reasonEdit.text}
        )
        self.ui.reasonEdit.clear()

    def _size(self) -> None:
        if not (ui := self.ui).pilotPath.currentPath:
            return self._work.say(_("Choose the pilot data."))
        request = {"pilot": ui.pilotPath.currentPath, "effect": ui.effectEdit.value, "power": ui.powerEdit.value / 100}
        self._work.start("study_size", request, lambda lines: self._work.say("\n".join(lines)))

    def _reported(self, result: dict[str, Any]) -> None:
        self._work.say("\n".join(result["lines"]))
        qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(result["report"]))

    def _show_state(self, state: dict[str, Any]) -> None:
        ui, rows = self.ui, state["readers"]
        self._study, self._readers = state["study"], [row["reader"] for row in rows]
        was_blocked = ui.studyPath.blockSignals(True)
        ui.studyPath.currentPath = self._study
        ui.studyPath.blockSignals(was_blocked)
        ui.setUpStudyBox.collapsed, ui.coordinateBox.collapsed, ui.readersTable.rowCount = True, False, len(rows)
        for place, row in enumerate(rows):
            counts = [f"{row['round']} / {row['rounds']}", f"{row['cases_read']} / {row['cases']}"]
            for column, text in enumerate([row["reader"], *counts, row["state"]]):
                ui.readersTable.setItem(place, column, qt.QTableWidgetItem(text))
        self._work.say("\n".join([*state["refusals"], *state["lines"], *state["warnings"]]))

    def _show(self) -> None:
        ui, work, is_ready = self.ui, self._work, self._logic.engine.is_ready
        is_free = is_ready and not work.is_running
        for button in (ui.demoButton, ui.setUpStudyButton, ui.settingsFileButton, ui.sizeButton):
            button.enabled = is_free
        for button in (ui.issueButton, ui.collectButton, ui.collectFromButton, ui.reportButton):
            button.enabled = is_free and bool(self._study)
        is_justified = bool(ui.readersTable.selectedItems() and ui.reasonEdit.text.strip())
        ui.overrideButton.enabled = ui.replaceButton.enabled = is_free and is_justified
        ui.setUpStudyBox.enabled = ui.coordinateBox.enabled = ui.sizeBox.enabled = is_ready
        ui.studyProgress.visible = ui.cancelStudyButton.visible = work.is_running
        done, ui.studyProgress.maximum = work.progress
        ui.studyProgress.value = done
        waiting = _("Reading needs nothing more. To coordinate a study, set up the engine in the Analyze tab.")
        ui.studyStatus.text = work.message if is_ready else waiting
