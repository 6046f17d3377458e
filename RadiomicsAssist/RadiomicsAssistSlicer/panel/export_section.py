"""Exporting the chosen result: as a one-page report, or as DICOM."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistSlicer.analyses import State
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.widgets import ask_where_to_save
from RadiomicsAssistSlicer.scene.voxels import segment_name
from RadiomicsAssistSlicer.selection import SegmentKey


class ExportSection:
    def __init__(self, ui: Any, logic: RadiomicsAssistLogic, chosen: Callable[[], SegmentKey | None]) -> None:
        self._ui, self._logic, self._chosen = ui, logic, chosen
        ui.exportResultButton.setMenu(menu := qt.QMenu(ui.exportResultButton))
        menu.addAction(_("Case report…")).connect("triggered()", self._browse_report)
        menu.addAction(_("DICOM SEG and structured report…")).connect("triggered()", self._browse_dicom)

    @property
    def _key(self) -> SegmentKey | None:
        analysis = (key := self._chosen()) and self._logic.analyses.by_segment.get(key)
        return key if analysis and analysis.state is State.CURRENT else None

    @property
    def _title(self) -> str:
        image = self._ui.imageSelector.currentNode() if self._logic.analyses.selection.images else None
        return ", ".join(filter(None, [image and image.GetName(), self._key and segment_name(self._key)]))

    def write_report(self, path: Path) -> None:
        """The dialog has asked about replacing it."""
        self._export("case_report", out=str(path), title=self._title, overwrite=True)

    def write_dicom(self, folder: Path) -> None:
        self._export("export_dicom", out=str(folder), label=self._key and segment_name(self._key))

    def show(self) -> None:
        self._ui.exportResultButton.enabled = bool(self._key) and self._logic.engine.is_ready

    def _export(self, operation: str, **arguments: Any) -> None:
        if key := self._key:
            self._logic.jobs.drop(_("Exporting…"))
            self._logic.analyses.export(key, operation, self._logic.jobs.drop, **arguments)

    def _browse_report(self) -> None:
        suggestion = re.sub(r"[^\w-]+", "-", self._title) + ".pdf"
        if path := ask_where_to_save(_("Save the case report"), suggestion, "PDF (*.pdf);;PNG (*.png)"):
            self.write_report(path)

    def _browse_dicom(self) -> None:
        if name := qt.QFileDialog.getExistingDirectory(
            slicer.util.mainWindow(), _("Choose a folder for the DICOM files")
        ):
            self.write_dicom(Path(name))
