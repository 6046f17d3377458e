"""Extracting all features of chosen segments into a table, and exporting it."""

from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.presets import PRESETS
from RadiomicsAssistLib.tables.writing import write_csv
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.widgets import ask_where_to_save, select_data
from RadiomicsAssistSlicer.scene.feature_table import rows_by_segment


class FeaturesSection:
    def __init__(self, ui: Any, logic: RadiomicsAssistLogic) -> None:
        self._ui, self._logic = ui, logic
        self._listed: list[tuple[str, str]] = []
        for name in PRESETS:
            ui.paramsSelector.addItem(_("Preset: {name}").format(name=name), name)
        ui.paramsSelector.addItem(_("PyRadiomics defaults"), "")
        ui.openParamsButton.connect("clicked()", self._browse)
        ui.extractButton.connect("clicked()", self._extract)
        ui.exportButton.connect("clicked()", self._choose_export)

    def choose_params(self, preset_or_path: str | Path) -> None:
        select_data(self._ui.paramsSelector, str(preset_or_path), Path(preset_or_path).name)

    def export(self, path: Path) -> None:
        try:
            write_csv(path, rows_by_segment(self._logic.feature_table))
        except Refusal as refusal:
            self._ui.featuresLabel.text = str(refusal)
        else:
            self._ui.featuresLabel.text = _("Wrote {path}").format(path=path)

    def show(self) -> None:
        ui, run, table = self._ui, self._logic.extraction, self._logic.feature_table
        self._list_segments()
        is_running = bool(run and run.is_running)
        ui.extractButton.enabled = self._logic.engine.is_ready and bool(self._listed) and not is_running
        ui.exportButton.enabled = ui.featureTable.visible = bool(table)
        if ui.featureTable.mrmlTableNode() != table:
            ui.featureTable.setMRMLTableNode(table)
            ui.featureTable.setColumnWidth(0, ui.featureTable.width * 6 // 10)
        progress = (
            [_("Extracting: {done} of {total} done").format(done=len(run.results), total=run.total)]
            if run and is_running
            else []
        )
        ui.featuresLabel.text = "\n".join(progress + (run.messages if run else []))

    def _list_segments(self) -> None:
        node, items = self._ui.segmentationSelector.currentNode(), self._ui.segmentList
        segmentation = node and node.GetSegmentation()
        listed = [(key, segmentation.GetSegment(key).GetName()) for key in segmentation.GetSegmentIDs()] if node else []
        if listed != self._listed:
            unchecked = {key for key, _name in self._listed} - set(self._checked())
            self._listed = listed
            items.clear()
            for key, name in listed:
                items.addItem(name)
                items.item(items.count - 1).setCheckState(qt.Qt.Unchecked if key in unchecked else qt.Qt.Checked)
        items.setFixedHeight(min(max(items.count, 1), 5) * (items.fontMetrics().height() + 4) + 6)

    def _checked(self) -> list[str]:
        items = self._ui.segmentList
        return [key for row, (key, _name) in enumerate(self._listed) if items.item(row).checkState() == qt.Qt.Checked]

    def _extract(self) -> None:
        self._list_segments()
        if segment_ids := self._checked():
            params = self._ui.paramsSelector.currentData or None
            self._logic.extract(
                self._ui.imageSelector.currentNode(), self._ui.segmentationSelector.currentNode(), segment_ids, params
            )
        else:
            self._ui.featuresLabel.text = _("Tick at least one segment.")

    def _browse(self) -> None:
        kinds = f"{_('PyRadiomics parameter files')} (*.yaml *.yml *.json)"
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Open parameters"), "", kinds):
            self.choose_params(name)

    def _choose_export(self) -> None:
        if path := ask_where_to_save(_("Export features"), "features.csv", "CSV (*.csv)"):
            self.export(path)
