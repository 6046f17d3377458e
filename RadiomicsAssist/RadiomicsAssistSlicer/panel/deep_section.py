"""Offering PyTorch and MONAI, and a model's pretrained encoders. Nothing is downloaded without a click."""

from collections.abc import Callable
from typing import Any

from slicer.i18n import tr as _

from RadiomicsAssistLib.features.deep.library import download_question
from RadiomicsAssistLib.models.deep_needs import DeepNeeds
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic


class DeepSection:
    def __init__(self, ui: Any, logic: RadiomicsAssistLogic, on_ready: Callable[[], None]) -> None:
        self._ui, self._logic, self._on_ready = ui, logic, on_ready
        self._is_asked_for, self._had_deep = False, logic.engine.has_deep
        ui.deepBox.visible = ui.encoderBox.visible = False
        ui.installDeepButton.connect("clicked()", self._install)
        ui.downloadEncoderButton.connect("clicked()", self._download)

    def offer(self) -> None:
        """For something else than the chosen model."""
        self._is_asked_for = True

    def show(self, needs: DeepNeeds) -> None:
        ui, engine = self._ui, self._logic.engine
        ui.deepBox.visible = engine.is_ready and not engine.has_deep and (self._is_asked_for or needs.extra)
        ui.installDeepButton.enabled = not engine.is_setting_up
        if engine.has_deep and not self._had_deep:
            self._had_deep = True
            self._logic.worklist.retry()
        absent = [source for source in needs.downloads if source.needs_download]
        ui.encoderBox.visible = engine.has_deep and bool(absent)
        ui.encoderLabel.text = download_question(absent) * bool(absent)
        ui.downloadEncoderButton.enabled = not self._logic.jobs.is_running

    def _install(self) -> None:
        self._logic.jobs.drop()
        self._logic.engine.set_up_deep(with_gpu=self._ui.gpuCheckBox.checked)

    def _download(self) -> None:
        arguments = {"model": str(self._logic.analyses.selection.model)}
        self._logic.jobs.start(_("Downloading"), "download_encoders", lambda: arguments, self._downloaded)

    def _downloaded(self, _result: None) -> None:
        self._logic.worklist.retry()
        self._on_ready()
