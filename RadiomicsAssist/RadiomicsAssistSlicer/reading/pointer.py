"""The pointer, moved by mouse or by keys, and what it gives: values, a ruler and the lesion's mark."""

from collections.abc import Callable
from typing import Any

import numpy as np
import qt
import slicer
from slicer.i18n import tr as _
from slicer.util import VTKObservationMixin

from RadiomicsAssistLib.images.scan import HU
from RadiomicsAssistSlicer.reading.viewport import Viewport
from RadiomicsAssistSlicer.reading.views import Views
from RadiomicsAssistSlicer.scene.conversions import RAS_TO_LPS

_STEP_PIXELS = 4


class Pointer(VTKObservationMixin):
    def __init__(self, ui: Any, views: Views, on_mark: Callable[[], None]) -> None:
        super().__init__()
        self._ui, self._views, self._on_mark = ui, views, on_mark
        self._place, self._pixel = 0, np.zeros(2)
        scene = slicer.mrmlScene
        self._crosshair = scene.GetFirstNodeByClass("vtkMRMLCrosshairNode")
        self._mouse = slicer.app.applicationLogic().GetInteractionNode()
        self.ruler = _markup("vtkMRMLMarkupsLineNode", "Ruler")
        self._mark = _markup("vtkMRMLMarkupsFiducialNode", "Mark")
        self.addObserver(self._crosshair, self._crosshair.CursorPositionModifiedEvent, self._hovered)
        self.addObserver(self.ruler, self.ruler.PointModifiedEvent, self._show_readout)
        for event in (self._mark.PointPositionDefinedEvent, self._mark.PointEndInteractionEvent):
            self.addObserver(self._mark, event, lambda *_event: self._on_mark())
        self.addObserver(self._mouse, self._mouse.EndPlacementEvent, self._placed)
        ui.rulerButton.connect("clicked()", lambda: self._await_clicks(self.ruler))
        ui.markButton.connect("clicked()", lambda: self._await_clicks(self._mark))

    @property
    def viewport(self) -> Viewport:
        return self._views.viewports[self._place]

    @property
    def mark(self) -> list[float] | None:
        if not self._mark.GetNumberOfDefinedControlPoints():
            return None
        return list((RAS_TO_LPS[:3, :3] @ self._mark.GetNthControlPointPositionWorld(0)).round(2).tolist())

    def reset(self) -> None:
        self._drag_for_contrast()
        self._crosshair.SetCrosshairMode(self._crosshair.NoCrosshair)
        self.ruler.RemoveAllControlPoints()
        self._mark.RemoveAllControlPoints()
        self._place, self._pixel = 0, np.array(self._views.viewports[0].node.GetDimensions()[:2]) / 2
        self._ui.readoutLabel.text = ""

    def move(self, right: int, up: int) -> None:
        moved = self._pixel + _STEP_PIXELS * np.array([right, up])
        self._pixel = moved.clip(0, self.viewport.node.GetDimensions()[:2])
        self._crosshair.SetCrosshairMode(self._crosshair.ShowSmallBasic)
        self._follow()

    def next_view(self) -> None:
        self._place = (self._place + 1) % len(self._views.viewports)
        self.move(0, 0)

    def scroll(self, slices: int) -> None:
        self.viewport.scroll(slices)
        self._follow()

    def zoom(self, factor: float) -> None:
        self.viewport.zoom(factor, self._pixel)

    def add_ruler_end(self) -> None:
        self._put(self.ruler, most=2)
        self._show_readout()

    def mark_here(self) -> None:
        if not self._ui.markButton.isHidden():
            self._put(self._mark, most=1)

    def close(self) -> None:
        self.removeObservers()
        self._crosshair.SetCrosshairMode(self._crosshair.NoCrosshair)
        self._mouse.SwitchToViewTransformMode()

    def _put(self, markup: Any, most: int) -> None:
        self._drag_for_contrast()
        if markup.GetNumberOfControlPoints() >= most:
            markup.RemoveAllControlPoints()
        markup.AddControlPointWorld(*self.viewport.ras_at(self._pixel))

    def _await_clicks(self, markup: Any) -> None:
        self._drag_for_contrast()
        markup.RemoveAllControlPoints()
        slicer.modules.markups.logic().SetActiveList(markup)
        self._mouse.SwitchToSinglePlaceMode()
        self._on_mark()

    def _placed(self, *_event: Any) -> None:
        # Slicer goes back to its own mode after this event.
        qt.QTimer.singleShot(0, self._drag_for_contrast)

    def _drag_for_contrast(self) -> None:
        self._mouse.SetCurrentInteractionMode(self._mouse.AdjustWindowLevel)

    def _hovered(self, *_event: Any) -> None:
        position = [0.0] * 3
        node, nodes = self._crosshair.GetCursorPositionXYZ(position), [one.node for one in self._views.viewports]
        if node in nodes:
            self._place, self._pixel = nodes.index(node), np.array(position[:2])
            self._show_readout()

    def _follow(self) -> None:
        self._crosshair.SetCrosshairRAS(*self.viewport.ras_at(self._pixel))
        self._show_readout()

    def _show_readout(self, *_event: Any) -> None:
        if not (images := (volumes := self._views.volumes).images):
            return
        point, parts = RAS_TO_LPS[:3, :3] @ self.viewport.ras_at(self._pixel), []
        if self.ruler.GetNumberOfControlPoints() == 2:
            length = self.ruler.GetLineLengthWorld()
            parts.append(f"{_('Ruler')} {length:.1f} {images[self.viewport.view.image].length_unit}")
        for place in range(len(images)) if self._views.is_aligned else [self.viewport.view.image]:
            if (value := volumes.value_at(place, point)) is not None:
                image = images[place]
                number = f"{value:.0f}" if image.unit == HU or value.is_integer() or value > 100 else f"{value:.2f}"
                parts.append(f"{image.name} {number} {image.unit}".strip())
        self._ui.readoutLabel.text = "      ".join(parts)


def _markup(node_class: str, name: str) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass(node_class, name)
    display = node.GetDisplayNode()
    # Slicer would give a length in pixels as millimetres.
    display.SetPropertiesLabelVisibility(False)
    display.SetPointLabelsVisibility(False)
    display.SetSelectedColor(0.85, 0.55, 0.95)
    display.SetGlyphType(display.Cross2D)
    return node
