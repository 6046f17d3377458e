"""The reading window's views, hung for one case, with their windows and planes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import qt
import slicer

from RadiomicsAssistLib.images.planes import PLANES
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.study.hanging import View, hang, windows_for
from RadiomicsAssistLib.study.plan import Item, Plan
from RadiomicsAssistSlicer.panel.widgets import remove_rows
from RadiomicsAssistSlicer.reading.viewport import Viewport
from RadiomicsAssistSlicer.reading.volumes import CaseVolumes


class Views:
    def __init__(self, ui: Any, plan: Plan) -> None:
        self._ui, self._plan = ui, plan
        self._owner = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScriptedModuleNode", "Reading")
        self.volumes = CaseVolumes()
        self._all: list[Viewport] = []
        self._hung: list[View] = []
        self._window_selectors: dict[int, Any] = {}
        self._turns = 0
        self.is_aligned = False
        ui.outlineButton.connect("clicked(bool)", self._show_outline)
        ui.planeButton.connect("clicked()", lambda: self.fit(self._turns + 1))
        ui.resetButton.connect("clicked()", self.reset)

    @property
    def viewports(self) -> list[Viewport]:
        return self._all[: len(self._hung)]

    def arrange(self, item: Item) -> None:
        """Puts the views in their places. They have their sizes once Qt has laid them out."""
        hung, self.is_aligned = hang(item, self._plan.layout), item.is_aligned
        if hung == self._hung:
            return
        self.clear()
        self._hung, grid = hung, self._ui.viewsBox.layout()
        self._all += [Viewport(number, self.volumes, self._owner) for number in range(len(self._all), len(hung))]
        for viewport in self._all:
            grid.removeWidget(viewport.widget)
            viewport.widget.hide()
        cells = _cells(hung)
        for viewport, cell in zip(self.viewports, cells, strict=True):
            grid.addWidget(viewport.widget, *cell)
            viewport.widget.show()
        for column in range(grid.columnCount()):
            grid.setColumnStretch(column, any(left <= column < left + width for _, left, _, width in cells))
        for row in range(grid.rowCount()):
            grid.setRowStretch(row, any(top <= row < top + height for top, _, height, _ in cells))

    def clear(self) -> None:
        with self.undrawn():
            for viewport in self._all:
                viewport.clear()
            self.volumes.load([], [])

    def show(self, item: Item, voxels: list[Array], rois: list[Volume]) -> None:
        self.clear()
        self.volumes.load(item.images, voxels)
        self.volumes.set_rois(rois)
        for viewport, view in zip(self.viewports, self._hung, strict=True):
            viewport.view = view
        self._offer_windows()
        self._ui.planeButton.visible = all(min(image.grid.shape) > 1 for image in item.images)
        self.reset()

    def change_rois(self, rois: list[Volume]) -> None:
        """For the second look at a case. The views stay as the reader has set them, unless an ROI is new."""
        is_new = not self.volumes.rois
        self._show_outline(False)
        self.volumes.set_rois(rois)
        self._offer_outline()
        for viewport in self.viewports if is_new and rois else []:
            viewport.go_to_centre()

    def reset(self) -> None:
        # Views that are still empty are fitted at no cost.
        self.fit(0)
        for place, selector in self._window_selectors.items():
            selector.setCurrentIndex(0)
            self._apply_window(place)
        self._offer_outline()

    def fit(self, turns: int) -> None:
        self._turns = turns * (not self._ui.planeButton.isHidden())
        for viewport in self.viewports:
            viewport.fit(PLANES[(PLANES.index(viewport.view.plane) + self._turns) % len(PLANES)])
        if self.is_aligned:
            self._match_first_of_each_plane()

    def next_window(self, viewport: Viewport) -> None:
        place = viewport.view.image if viewport.view.overlay is None else viewport.view.overlay
        selector = self._window_selectors[place]
        selector.setCurrentIndex((selector.currentIndex + 1) % selector.count)
        self._apply_window(place)

    @contextmanager
    def undrawn(self) -> Iterator[None]:
        """A view would otherwise draw a case that is half set up."""
        views = [viewport.widget.sliceView() for viewport in self.viewports]
        for view in views:
            view.pauseRender()
        try:
            yield
        finally:
            for view in views:
                view.resumeRender()

    def draw(self) -> None:
        for viewport in self.viewports:
            viewport.widget.sliceView().forceRender()

    def close(self) -> None:
        self.clear()
        for viewport in self._all:
            viewport.close()
        self._all, self._hung = [], []

    def _match_first_of_each_plane(self) -> None:
        """Slicer scrolls views together only while their planes are parallel."""
        leaders: dict[str, Any] = {}
        for viewport in self.viewports:
            if (leader := leaders.setdefault(viewport.view.plane, viewport.node)) is not viewport.node:
                viewport.node.GetSliceToRAS().DeepCopy(leader.GetSliceToRAS())
                viewport.node.SetXYZOrigin(leader.GetXYZOrigin())
                pixel = leader.GetFieldOfView()[0] / leader.GetDimensions()[0]
                sizes = [pixel * count for count in viewport.node.GetDimensions()[:2]]
                viewport.node.SetFieldOfView(*sizes, leader.GetFieldOfView()[2])
                viewport.node.UpdateMatrices()

    def _offer_outline(self) -> None:
        self._ui.outlineButton.visible = bool(self.volumes.rois)
        self._ui.outlineButton.checked = True
        self._show_outline(True)

    def _show_outline(self, is_shown: bool) -> None:
        for viewport in self.viewports:
            viewport.show(with_outline=is_shown, is_linked=self.is_aligned)

    def _offer_windows(self) -> None:
        remove_rows(row := self._ui.windowsBox.layout())
        self._window_selectors = {}
        for place, image in enumerate(self.volumes.images):
            selector = self._window_selectors[place] = qt.QComboBox()
            selector.focusPolicy = qt.Qt.NoFocus
            selector.addItems([f"{image.name}: {name}" for name in windows_for(image, self._plan.window)])
            selector.connect("activated(int)", partial(self._apply_window, place))
            row.addWidget(selector)
            selector.visible = selector.count > 1

    def _apply_window(self, place: int, _index: int = 0) -> None:
        windows = list(windows_for(self.volumes.images[place], self._plan.window).values())
        self.volumes.set_window(place, *windows[self._window_selectors[place].currentIndex])


def _cells(views: list[View]) -> list[tuple[int, int, int, int]]:
    """Each view's row, column, height and width in the grid."""
    if [view.image for view in views] == [0] * len(PLANES):
        return [(0, 0, 2, 2), (0, 2, 1, 1), (1, 2, 1, 1)]
    columns = 2 if len(views) == 4 else 3
    return [(place // columns, place % columns, 1, 1) for place in range(len(views))]
