"""One click, or one dragged box, in any slice view."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import qt
import slicer
import vtk

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistSlicer.viewer.overlay import slice_views

# A hand moves this far in a click.
_CLICK_PIXELS = 4
# Above that of Slicer's own tools, which must not see the same press.
_PRIORITY = 10.0


class Picker:
    def __init__(self, on_pick: Callable[[Array | None], None]) -> None:
        """`on_pick` gets RAS points: one for a click, the corners of a box, or None for Escape."""
        self._on_pick = on_pick
        self._tags: dict[tuple[Any, str], int] = {}
        self._start: tuple[int, int] | None = None
        self._band = vtk.vtkActor2D()
        self._band.SetMapper(vtk.vtkPolyDataMapper2D())
        self._band.GetProperty().SetColor(colors.AT_THRESHOLD)
        self._band.GetProperty().SetLineWidth(2)

    @property
    def is_active(self) -> bool:
        return bool(self._tags)

    def start(self) -> None:
        self.stop()
        for view in slice_views():
            view.setViewCursor(qt.QCursor(qt.Qt.CrossCursor))
            for event in ("LeftButtonPressEvent", "MouseMoveEvent", "LeftButtonReleaseEvent", "KeyPressEvent"):
                self._tags[view, event] = view.interactor().AddObserver(event, partial(self._handle, view), _PRIORITY)

    def stop(self) -> None:
        for (view, _event), tag in self._tags.items():
            view.interactor().RemoveObserver(tag)
            view.unsetViewCursor()
            view.renderWindow().GetRenderers().GetFirstRenderer().RemoveViewProp(self._band)
            view.scheduleRender()
        self._tags, self._start = {}, None

    def _handle(self, view: Any, interactor: Any, event: str) -> None:
        position = interactor.GetEventPosition()
        if event == "KeyPressEvent":
            return self._finish(None) if interactor.GetKeySym() == "Escape" else None
        if event == "LeftButtonPressEvent":
            self._start = position
            view.renderWindow().GetRenderers().GetFirstRenderer().AddViewProp(self._band)
        if self._start is None:
            return
        interactor.GetCommand(self._tags[view, event]).SetAbortFlag(1)
        (left, right), (bottom, top) = map(sorted, zip(self._start, position, strict=True))
        if event == "LeftButtonReleaseEvent":
            is_click = max(right - left, top - bottom) <= _CLICK_PIXELS
            pixels = [self._start] if is_click else list(product((left, right), (bottom, top)))
            to_ras = slicer.util.arrayFromVTKMatrix(view.mrmlSliceNode().GetXYToRAS())
            return self._finish((np.array([[*pixel, 0, 1] for pixel in pixels]) @ to_ras.T)[:, :3])
        box = vtk.vtkOutlineSource()
        box.SetBounds(left, right, bottom, top, 0, 0)
        self._band.GetMapper().SetInputConnection(box.GetOutputPort())
        view.scheduleRender()

    def _finish(self, points: Array | None) -> None:
        self.stop()
        self._on_pick(points)
