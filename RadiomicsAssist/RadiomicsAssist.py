"""The entry file that Slicer loads. Everything heavier waits until the module is first opened."""

from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleWidget

from RadiomicsAssistSlicer import RESOURCES, samples


class RadiomicsAssist(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = "RadiomicsAssist"
        parent.icon = qt.QIcon(str(RESOURCES / "Icons" / "RadiomicsAssist.png"))
        parent.categories = [translate("qSlicerAbstractCoreModule", "Quantification")]
        parent.dependencies = ["Segmentations", "SegmentEditor", "Volumes"]
        parent.contributors = ["RadiomicsAssist contributors"]
        parent.helpText = _(
            "Choose a model and an image, outline a lesion and press Analyze. The viewer shows the model's "
            "probability beside the lesion, and the reasons for it as a waterfall."
        )
        parent.acknowledgementText = _("Each model's card credits the data that it was trained on.")
        slicer.app.connect("startupCompleted()", samples.register)


class RadiomicsAssistWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
        from RadiomicsAssistSlicer.panel.analyze_panel import AnalyzePanel
        from RadiomicsAssistSlicer.panel.study_panel import StudyPanel
        from RadiomicsAssistSlicer.panel.train_panel import TrainPanel

        super().setup()
        self.logic = RadiomicsAssistLogic()
        self.panel = AnalyzePanel(self.logic)
        self.train_panel = TrainPanel(self.logic, self.use_model, self.panel.deep.offer)
        self.study_panel = StudyPanel(self.logic, self._set_reading)
        self.tabs = qt.QTabWidget()
        self.tabs.documentMode = True
        self.tabs.addTab(self.panel.widget, _("Analyze"))
        self.tabs.addTab(self.train_panel.widget, _("Train"))
        self.tabs.addTab(self.study_panel.widget, _("Study"))
        self.layout.addWidget(self.tabs)

    def use_model(self, path: Path) -> None:
        self.panel.models.add(path)
        self.tabs.setCurrentWidget(self.panel.widget)

    def _set_reading(self, is_reading: bool) -> None:
        self.logic.engine.is_locked, self.tabs.enabled = is_reading, not is_reading
        if is_reading:
            self.panel.exit()
        elif self.parent.isEntered:
            self.panel.enter()

    def enter(self) -> None:
        if not self.logic.engine.is_locked:
            self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.study_panel.reading.close()
        self.panel.worklist.write_edits()
        self.panel.exit()
        self.logic.cleanup()
