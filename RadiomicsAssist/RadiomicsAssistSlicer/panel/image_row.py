"""The choice of one image: its selector, its declared unit, and a button that opens files through the engine."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.scene.origins import declare_unit, declared_unit
from RadiomicsAssistSlicer.viewer.layout import show_whole

IMAGE_TYPES = ["vtkMRMLScalarVolumeNode", "vtkMRMLVectorVolumeNode"]


class ImageRow:
    def __init__(self, selector: Any, layout: Any, logic: RadiomicsAssistLogic) -> None:
        """`layout` holds the selector, and gets the other two."""
        self.selector, self._logic = selector, logic
        self.series_dialog: Any = None
        self.unit, self.open_button = qt.QComboBox(), qt.QToolButton()
        for text, unit in ((_("Auto"), ""), ("SUV", "SUV"), ("HU", "HU"), (_("Stored"), "stored")):
            self.unit.addItem(text, unit)
        self.unit.toolTip = _(
            "The unit of the image's values. DICOM tells it, and PET is then converted to SUV unless you choose "
            "Stored. For other files, declare it here."
        )
        self.unit.connect("activated(int)", self._unit_chosen)
        self.open_button.text, self.open_button.popupMode = _("Open"), qt.QToolButton.InstantPopup
        self.menu = menu = qt.QMenu(self.open_button)
        self.open_button.setMenu(menu)
        menu.addAction(_("DICOM folder…")).connect("triggered()", self._browse_folder)
        menu.addAction(_("Image file…")).connect("triggered()", self._browse_file)
        layout.addWidget(self.unit)
        layout.addWidget(self.open_button)

    @property
    def node(self) -> Any:
        return self.selector.currentNode()

    def show(self) -> None:
        self.unit.enabled = bool(self.node)
        self.unit.setCurrentIndex(max(self.unit.findData(declared_unit(self.node) if self.node else ""), 0))
        self.open_button.enabled = self._logic.engine.is_ready and not self._logic.jobs.is_running

    def open(self, path: Path) -> None:
        def read(series: dict[str, str] | None) -> None:
            name = f"{series['modality']} {series['description']}".strip() if series else path.name.split(".")[0]
            self._logic.preparation.open_image(path, series["series"] if series else None, name, self._opened)

        if path.is_dir():
            self._logic.preparation.list_contents(path, lambda contents: self._choose(contents["series"], read))
        else:
            read(None)

    def _opened(self, node: Any) -> None:
        self.selector.setCurrentNode(node)
        show_whole(node)

    def _choose(self, found: list[dict[str, str]], read: Callable[[dict[str, str] | None], None]) -> None:
        if len(found) < 2:
            return read(found[0] if found else None)
        summaries = [series["summary"] for series in found]
        dialog = self.series_dialog = qt.QInputDialog(slicer.util.mainWindow())
        dialog.setWindowTitle(_("Choose a series"))
        dialog.setLabelText(_("The folder holds several series:"))
        dialog.setOption(qt.QInputDialog.UseListViewForComboBoxItems)
        dialog.setComboBoxItems(summaries)
        dialog.resize(520, 320)
        dialog.connect("textValueSelected(QString)", lambda text: read(found[summaries.index(text)]))
        dialog.open()

    def _unit_chosen(self, index: int) -> None:
        declare_unit(self.node, self.unit.itemData(index))

    def _browse_folder(self) -> None:
        if name := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Open a DICOM folder")):
            self.open(Path(name))

    def _browse_file(self) -> None:
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Open an image")):
            self.open(Path(name))
