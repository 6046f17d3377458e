"""One image for each of the model's inputs, and its clinical fields."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
from slicer.i18n import tr as _

from RadiomicsAssistLib.models.needs import Needs
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic
from RadiomicsAssistSlicer.panel.clinical_form import ClinicalForm
from RadiomicsAssistSlicer.panel.image_row import IMAGE_TYPES, ImageRow
from RadiomicsAssistSlicer.panel.widgets import node_selector, plain_label
from RadiomicsAssistSlicer.scene.nodes import drawn_on
from RadiomicsAssistSlicer.scene.origins import patient_of
from RadiomicsAssistSlicer.selection import Selection


class FurtherInput:
    """The two rows of an input after the first. The .ui file leaves rows 2 to 99 free for them."""

    def __init__(self, grid: Any, place: int, logic: RadiomicsAssistLogic, on_change: Callable[[Any], None]) -> None:
        self.label, self._holder = plain_label(""), qt.QWidget()
        (layout := qt.QHBoxLayout(self._holder)).setContentsMargins(0, 0, 0, 0)
        layout.addWidget(selector := node_selector(IMAGE_TYPES, _("Choose an image"), on_change))
        self.image = ImageRow(selector, layout, logic)
        self.outlines = node_selector(["vtkMRMLSegmentationNode"], _("Outline carried over"), on_change)
        self.outlines.toolTip = _("Outlines of this image's own. Segments are paired with the chosen one by name.")
        grid.addWidget(self.label, 2 * place, 0)
        grid.addWidget(self._holder, 2 * place, 1)
        grid.addWidget(self.outlines, 2 * place + 1, 1)

    def stand_for(self, name: str | None, *, has_roi: bool) -> None:
        self.label.text = f"{name}:"
        self.label.visible = self._holder.visible = name is not None
        self.outlines.visible = name is not None and has_roi
        self.clear()

    def clear(self) -> None:
        self.image.selector.setCurrentNode(None)
        self.outlines.setCurrentNode(None)


class InputsSection:
    def __init__(self, ui: Any, logic: RadiomicsAssistLogic, on_change: Callable[[], None]) -> None:
        self._ui, self._logic, self._on_change = ui, logic, on_change
        self.needs = Needs()
        self.first = ImageRow(ui.imageSelector, ui.imageRow.layout(), logic)
        self.further: list[FurtherInput] = []
        self.form = ClinicalForm(ui, on_change)
        # The image that each input had when the form was last known to be its patient's.
        self._seen: dict[str, tuple[Any, str]] = {}
        self._is_rearranging = False
        # A model without images has no selector to tell by, so any new image may be another patient's.
        ui.imageSelector.connect(
            "nodeAdded(vtkMRMLNode*)", lambda _node: None if self.needs.inputs else self.form.clear()
        )
        ui.registerButton.connect("clicked()", self._register)

    @property
    def images(self) -> dict[str, Any]:
        rows = [self.first, *(further.image for further in self.further)]
        return {name: row.node for name, row in zip(self.needs.inputs, rows, strict=False) if row.node}

    def selection(self, model: Path | None) -> Selection:
        further = zip(list(self.needs.inputs)[1:], self.further, strict=False)
        outlines = {name: rows.outlines.currentNodeID for name, rows in further if rows.outlines.currentNode()}
        return Selection(model, {name: node.GetID() for name, node in self.images.items()}, outlines, self.form.values)

    def choose(self, images: dict[str, Any], outlines: dict[str, Any]) -> None:
        """All at once, as one patient's."""
        self._is_rearranging, self._seen, names = True, {}, list(self.needs.inputs)
        for name, rows in zip(names[1:], self.further, strict=False):
            rows.image.selector.setCurrentNode(images.get(name))
            rows.outlines.setCurrentNode(outlines.get(name))
        if names:
            self.first.selector.setCurrentNode(images.get(names[0]))
        self._is_rearranging = False

    def ask_for(self, needs: Needs) -> None:
        if needs == self.needs:
            return
        ui, names, self.needs = self._ui, list(needs.inputs), needs
        self._is_rearranging = True
        while len(self.further) < len(names) - 1:
            self.further.append(FurtherInput(ui.inputs.layout(), len(self.further) + 1, self._logic, self._chosen))
        for place, rows in enumerate(self.further, 1):
            name = names[place] if place < len(names) else None
            rows.stand_for(name, has_roi=name is not None and needs.inputs[name].region == "roi")
        ui.imageLabel.text = _("Image:") if names in ([], ["image"]) else f"{names[0]}:"
        self.form.ask_for(needs.clinical)
        self._is_rearranging = False

    def follow_patient(self) -> None:
        """Values and images that may be another patient's are never left in place."""
        now = {name: (node, patient_of(node)) for name, node in self.images.items()}
        # The first selector is followed whatever the model calls it.
        now[""] = self.first.node, patient_of(self.first.node) if self.first.node else ""
        before, self._seen = self._seen, now
        replaced = {
            name
            for name, (node, patient) in before.items()
            if node and name in now and now[name][0] != node and not patient == now[name][1] != ""
        }
        if replaced:
            self.form.clear()
        if "" in replaced:
            for rows in self.further:
                rows.clear()

    def forget_patient(self, *_event: Any) -> None:
        self._seen = {}
        self.form.clear()

    def show(self) -> None:
        ui, count = self._ui, len(self.needs.inputs)
        for row in (self.first, *(further.image for further in self.further)):
            row.show()
        ui.imageLabel.visible = ui.imageRow.visible = count > 0
        ui.segmentationLabel.visible = ui.segmentationRow.visible = self.needs.roi
        ui.registerButton.visible = count > 1 and self.needs.roi
        ui.registerButton.enabled = len(self.images) > 1 and self._logic.engine.is_ready and not self._logic.is_busy

    def _chosen(self, _node: Any) -> None:
        if not self._is_rearranging:
            self._on_change()

    def _register(self) -> None:
        images, segmentation = self.images, self._ui.segmentationSelector.currentNode()
        source = segmentation and drawn_on(segmentation)
        self._logic.preparation.register(images, next((n for n in images if images[n] == source), next(iter(images))))
