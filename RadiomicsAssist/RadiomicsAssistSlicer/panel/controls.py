"""Which of the Analyze tab's own buttons and boxes show, and which can be used."""

from typing import Any

from slicer.i18n import tr as _

from RadiomicsAssistLib.models.needs import Needs
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic


def set_up_controls(ui: Any, logic: RadiomicsAssistLogic) -> None:
    ui.setUpButton.connect("clicked()", logic.engine.set_up)
    ui.cancelButton.connect("clicked()", logic.cancel)
    for label in (ui.setUpLabel, ui.deepLabel):
        label.text = label.text.format(folder=logic.engine.environment.home)
    ui.setUpBox.visible = ui.worklistBox.visible = ui.resultsTable.visible = False
    # They come and go with every stroke, which must not move the tools below them.
    for widget in (ui.progressBar, ui.cancelButton):
        (policy := widget.sizePolicy).setRetainSizeWhenHidden(True)
        widget.sizePolicy = policy


def show_controls(ui: Any, logic: RadiomicsAssistLogic, needs: Needs, *, has_choice: bool) -> None:
    engine, has_image = logic.engine, bool(ui.imageSelector.currentNode())
    ui.setUpBox.visible = not engine.is_ready
    ui.setUpButton.enabled = not engine.is_setting_up
    is_free = engine.is_ready and not logic.jobs.is_running
    ui.newLesionButton.enabled, ui.openOutlinesButton.enabled = has_image, has_image and is_free
    ui.analyzeButton.text = _("Outline and analyze") if needs.outline and not has_choice else _("Analyze")
    can_start = engine.is_ready and (has_image or not needs.inputs)
    ui.analyzeButton.enabled = can_start and (has_choice or (bool(needs.outline) and is_free))
    ui.analyzeAllButton.enabled = can_start and has_choice
    ui.analyzeAllButton.visible = ui.segmentEditor.visible = ui.featuresBox.visible = needs.roi
    ui.stretchHolder.visible = not needs.roi
    ui.progressBar.visible = ui.cancelButton.visible = logic.is_busy
