"""The Train tab: it passes a cohort and a protocol to the engine, and shows how the run goes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.features.deep.library import Source, download_question
from RadiomicsAssistLib.models.archive import MAIN_MODEL
from RadiomicsAssistLib.training.seeds import seed_protocols
from RadiomicsAssistSlicer import RESOURCES
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.widgets import chosen, confirm, offer, select_data


class TrainPanel:
    def __init__(
        self, logic: RadiomicsAssistLogic, use_model: Callable[[Path], None], offer_deep: Callable[[], None]
    ) -> None:
        self._logic, self._training, self._offer_deep = logic, logic.training, offer_deep
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / "Train.ui"))
        self.ui = ui = slicer.util.childWidgetVariables(self.widget)
        # The columns with few values, by the file that they are in.
        self._columns: dict[str, dict[str, list[str]]] = {}
        self._problem = ""
        for name in seed_protocols():
            ui.protocolSelector.addItem(name, name)
        ui.kindSelector.addItems([_("Images to measure"), _("Features")])
        for edit in (ui.sourcePath, ui.clinicalPath):
            edit.connect("currentPathChanged(QString)", self._file_chosen)
        for selector in (ui.outcomeSelector, ui.centreSelector):
            selector.connect("currentIndexChanged(int)", lambda _index: self._list_values())
        ui.outPath.connect("currentPathChanged(QString)", lambda _path: self._show())
        ui.openProtocolButton.connect("clicked()", self._browse)
        ui.trainButton.connect("clicked()", self._start)
        ui.cancelTrainingButton.connect("clicked()", self._training.cancel)
        ui.useModelButton.connect("clicked()", lambda: use_model(self._result(MAIN_MODEL)))
        ui.openReportButton.connect("clicked()", self._open_report)
        logic.listeners.append(self._show)
        self._list_columns()

    def add_protocol(self, path: Path) -> None:
        select_data(self.ui.protocolSelector, str(path), path.name)

    @property
    def _values(self) -> dict[str, list[str]]:
        paths = self.ui.sourcePath.currentPath, self.ui.clinicalPath.currentPath
        return {name: values for path in paths for name, values in self._columns.get(path, {}).items()}

    def _file_chosen(self, path: str) -> None:
        def received(result: dict[str, Any]) -> None:
            self._columns[path] = result["values"]
            if path == self.ui.sourcePath.currentPath:
                self.ui.kindSelector.setCurrentIndex(0 if result["has_images"] else 1)
                if not self.ui.outPath.currentPath:
                    self.ui.outPath.currentPath = str(Path(path).parent / "model")
            self._list_columns()

        def refused(message: str) -> None:
            self._problem = message
            self._show()

        self._problem = ""
        self._list_columns()
        if Path(path).is_file():
            self._logic.engine.request("table_columns", {"path": path}, Listener(received, refused, lambda _: None))

    def _list_columns(self) -> None:
        ui = self.ui
        for selector, none in (
            (ui.outcomeSelector, ""),
            (ui.cohortSelector, _("None")),
            (ui.centreSelector, _("None")),
        ):
            offer(selector, none, list(self._values))
        self._list_values()

    def _list_values(self) -> None:
        ui = self.ui
        classes = self._values.get(chosen(ui.outcomeSelector) or "", [])
        offer(ui.positiveSelector, _("Automatic"), classes if len(classes) == 2 else [])
        offer(ui.externalSelector, _("None"), self._values.get(chosen(ui.centreSelector) or "", []))
        self._show()

    def _start(self) -> None:
        ui, external = self.ui, chosen(self.ui.externalSelector)
        validation = {
            "test_fraction": ui.testShare.value / 100 if ui.testShare.value >= 0 else None,
            "cohort_column": chosen(ui.cohortSelector),
            "centre_column": chosen(ui.centreSelector),
            "external_centres": [external] if external else None,
        }
        overrides: dict[str, Any] = {
            "validation": {key: value for key, value in validation.items() if value is not None}
        }
        if ignored := [name.strip() for name in ui.ignoreEdit.text.split(";") if name.strip()]:
            overrides["ignore"] = ignored
        source = {
            "path": ui.sourcePath.currentPath,
            "is_table": ui.kindSelector.currentIndex == 1,
            "outcome": chosen(ui.outcomeSelector),
            "positive": chosen(ui.positiveSelector),
            "clinical_table": ui.clinicalPath.currentPath or None,
        }
        protocol, out = ui.protocolSelector.currentData, Path(ui.outPath.currentPath).absolute()
        self._with_deep_parts(protocol, lambda: self._training.train(protocol, overrides, source, out))

    def _with_deep_parts(self, protocol: str, train: Callable[[], None]) -> None:
        def received(needs: dict[str, Any]) -> None:
            if needs["extra"] and not self._logic.engine.has_deep:
                self._offer_deep()
                self._training.say(_("This protocol needs PyTorch and MONAI. Install them in the Analyze tab."))
            elif not needs["downloads"]:
                train()
            elif confirm(download_question([Source(**source) for source in needs["downloads"]])):
                self._training.start("download_encoders", {"protocol": protocol}, lambda _: train())

        self._training.folder = None
        self._training.start("protocol_deep_needs", {"protocol": protocol}, received)

    def _show(self) -> None:
        ui, training, is_ready = self.ui, self._training, self._logic.engine.is_ready
        is_complete = bool(chosen(ui.outcomeSelector) and ui.outPath.currentPath)
        ui.trainButton.enabled = is_ready and is_complete and not training.is_running
        ui.trainProgress.visible = ui.cancelTrainingButton.visible = training.is_running
        done, ui.trainProgress.maximum = training.progress
        ui.trainProgress.value = done
        ui.useModelButton.visible = ui.openReportButton.visible = bool(training.folder)
        waiting = (
            _("Choose a cohort and its outcome.") if is_ready else _("Set up the engine in the Analyze tab first.")
        )
        ui.trainStatus.text = self._problem or training.message or ("" if ui.trainButton.enabled else waiting)

    def _result(self, name: str) -> Path:
        return Path(self._training.folder or "", name)

    def _open_report(self) -> None:
        qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self._result("report.html"))))

    def _browse(self) -> None:
        kinds = f"{_('Protocols')} (*.yaml *.yml)"
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Open a protocol"), "", kinds):
            self.add_protocol(Path(name))
