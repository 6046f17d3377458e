"""Automatic outlines: choosing a segmenter, getting what it needs, and running it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.segmentation.library import PUBLISHED, find_segmenter, installed_segmenters
from RadiomicsAssistLib.segmentation.published import published
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.image_row import IMAGE_TYPES
from RadiomicsAssistSlicer.panel.inputs_section import InputsSection
from RadiomicsAssistSlicer.panel.widgets import node_selector, select_data
from RadiomicsAssistSlicer.viewer.picker import Picker

_MOST_FURTHER_IMAGES = 3


class OutlineSection:
    def __init__(
        self,
        ui: Any,
        logic: RadiomicsAssistLogic,
        inputs: InputsSection,
        on_outlined: Callable[[Any, list[str], bool], None],
        offer_deep: Callable[[], None],
    ) -> None:
        """`on_outlined` gets the segmentation, its new segments, and whether they are what the model is for."""
        self._ui, self._logic, self._inputs, self._on_outlined = ui, logic, inputs, on_outlined
        self._picker, self._offer_deep = Picker(self._picked), offer_deep
        self._named: object = None
        self._is_present = self._needs_prompt = False
        self.further = [node_selector(IMAGE_TYPES, "", lambda _node: self.show()) for _ in range(_MOST_FURTHER_IMAGES)]
        for selector in self.further:
            ui.segmenterImages.layout().addWidget(selector)
        for name in installed_segmenters() | PUBLISHED:
            ui.segmenterSelector.addItem(name, name)
        ui.segmenterSelector.connect("currentIndexChanged(int)", self._chosen)
        ui.openSegmenterButton.connect("clicked()", self._browse)
        ui.outlineButton.connect("clicked()", self.run)
        self._chosen()

    @property
    def is_models_own(self) -> bool:
        outline = self._inputs.needs.outline
        return bool(outline and outline.segmenter == self._segmenter)

    @property
    def _segmenter(self) -> str:
        return str(self._ui.segmenterSelector.currentData)

    def choose(self, id_or_folder: str) -> None:
        self._named = self._inputs.needs.outline
        select_data(self._ui.segmenterSelector, id_or_folder, Path(id_or_folder).name)

    def run(self) -> None:
        if not self._is_present and published(self._segmenter):
            self._logic.preparation.download(self._segmenter, self._chosen)
        elif not self._logic.engine.has_deep:
            self._logic.jobs.drop(_("Automatic outlines need PyTorch and MONAI. Install them above."))
            self._offer_deep()
        elif not self._needs_prompt:
            self._outline(None)
        elif self._picker.is_active:
            self.stop_picking()
        else:
            self._ui.segmentEditor.setActiveEffect(None)
            self._picker.start()
            self._logic.jobs.drop(_("Click the lesion in a slice view, or drag a box around it."))

    def stop_picking(self) -> None:
        if self._picker.is_active:
            self._picker.stop()
            self._logic.jobs.drop()

    def show(self) -> None:
        ui, engine, needs = self._ui, self._logic.engine, self._inputs.needs
        if needs.outline != self._named:
            self._named = needs.outline
            self.choose(needs.outline.segmenter) if needs.outline else ui.segmenterSelector.setCurrentIndex(0)
        ui.segmenterLabel.visible = ui.segmenterRow.visible = needs.roi
        entry = published(self._segmenter)
        to_download = bool(entry) and not self._is_present
        ui.outlineButton.text = (
            _("Download") if to_download else _("Pick lesion") if self._needs_prompt else _("Outline")
        )
        ui.outlineButton.checked = self._picker.is_active
        ui.outlineButton.enabled = (
            engine.is_ready and not self._logic.jobs.is_running and (to_download or bool(self._inputs.images))
        )
        # A folder does not tell how many images it reads, so each that is chosen brings up another.
        names = entry.inputs[1:] if entry else [_("image")] * (1 + sum(bool(s.currentNode()) for s in self.further))
        is_asked = needs.roi and not self.is_models_own and not self._needs_prompt
        ui.segmenterImages.visible = is_asked and bool(names)
        for place, selector in enumerate(self.further):
            selector.visible = place < len(names)
            if place < len(names):
                selector.noneDisplay = _("Further input: {name}").format(name=names[place])

    def _chosen(self, *_index: int) -> None:
        self.stop_picking()
        for selector in self.further:
            selector.setCurrentNode(None)
        try:
            self._is_present, self._needs_prompt = True, find_segmenter(self._segmenter).needs_prompt
        except Refusal:
            self._is_present = self._needs_prompt = False
        self._logic.jobs.drop() if not self._logic.jobs.is_running else self.show()

    def _picked(self, points: Array | None) -> None:
        self._logic.jobs.drop() if points is None else self._outline(points)

    def _outline(self, prompt: Array | None) -> None:
        chosen, outline = self._inputs.images, self._inputs.needs.outline if self.is_models_own else None
        names = (outline and outline.inputs) or list(self._inputs.needs.inputs)[:1]
        if absent := [name for name in names if name not in chosen]:
            return self._logic.jobs.drop(_("The segmenter needs {name}. Choose that image.").format(name=absent[0]))
        further = [] if outline else list(filter(None, (selector.currentNode() for selector in self.further)))
        self._logic.preparation.outline(
            self._segmenter,
            [*map(chosen.get, names), *further],
            self._ui.segmentationSelector.currentNode(),
            lambda node, segment_ids: self._on_outlined(node, segment_ids, bool(outline) or prompt is not None),
            prompt,
            (outline.name, outline.segments) if outline else None,
        )

    def _browse(self) -> None:
        if name := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Open an Auto3DSeg model's folder")):
            self.choose(name)
