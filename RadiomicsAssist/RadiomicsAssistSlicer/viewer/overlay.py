"""A coloured outline and a label for each analysed lesion, in every slice view that cuts through it.

They are actors of our own and no part of the scene. Slicer wipes its corner annotations whenever a slice moves, and
would save a segment's changed colour without the result that explains it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
import vtk
from slicer.util import VTKObservationMixin

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistSlicer.viewer.feature_map import FeatureMap
from RadiomicsAssistSlicer.viewer.lesion import Lesion

_GAP_PIXELS = 10
_OUTLINE_PIXELS = 3
# Between these, the text grows with the view.
_FONT_SIZES = (12, 26)

Rectangle = tuple[Array, Array]


@dataclass(frozen=True)
class Mark:
    lesion: Lesion
    lines: list[str]
    # None for a stale result, which gets no outline.
    color: colors.Color | None


class _Actors:
    def __init__(self, renderer: Any) -> None:
        self._renderer = renderer
        self.outline, self.label = vtk.vtkActor2D(), vtk.vtkTextActor()
        self.outline.SetMapper(vtk.vtkPolyDataMapper2D())
        self.outline.GetProperty().SetLineWidth(_OUTLINE_PIXELS)
        style = self.label.GetTextProperty()
        style.SetLineSpacing(1.25)
        style.SetColor(colors.TEXT)
        style.SetBackgroundColor(colors.BACKGROUND)
        style.SetBackgroundOpacity(0.85)
        style.SetFrame(True)
        style.SetFrameWidth(2)

    def draw(self, mark: Mark, slice_node: Any, box: Rectangle, taken: list[Rectangle]) -> Rectangle:
        """Returns the space that the label takes."""
        # Added anew each time, to stay above what Slicer has drawn since.
        for actor in (self.outline, self.label):
            self._renderer.GetViewProps().RemoveItem(actor)
            self._renderer.AddViewProp(actor)
        self.outline.SetVisibility(mark.color is not None)
        if mark.color:
            self.outline.GetMapper().SetInputData(mark.lesion.outline(slice_node, *box))
            self.outline.GetProperty().SetColor(mark.color)
        self.label.SetInput("\n".join(f" {line} " for line in mark.lines))
        self.label.GetTextProperty().SetFrameColor(mark.color or colors.MUTED)
        self.label.GetTextProperty().SetFontSize(int(np.clip(slice_node.GetDimensions()[0] / 38, *_FONT_SIZES)))
        size = [0.0, 0.0]
        self.label.GetSize(self._renderer, size)
        position = _place(box, np.array(size), np.array(slice_node.GetDimensions()[:2]), taken)
        self.label.SetPosition(*position.round())
        return position, position + size

    def remove(self) -> None:
        for actor in (self.outline, self.label):
            self._renderer.RemoveViewProp(actor)


def slice_views() -> list[Any]:
    manager = slicer.app.layoutManager()
    return [manager.sliceWidget(name).sliceView() for name in manager.sliceViewNames()]


class Overlay(VTKObservationMixin):
    def __init__(self) -> None:
        super().__init__()
        self._marks: list[Mark] = []
        self.feature_map: FeatureMap | None = None
        self.actors: dict[str, list[_Actors]] = {}  # By the view's name.

    def show(self, marks: list[Mark], feature_map: FeatureMap | None) -> None:
        earlier, self._marks, self.feature_map = self.feature_map, marks, feature_map
        if earlier and earlier is not feature_map:
            earlier.remove()
        self.removeObservers()
        if marks or feature_map:
            nodes = [slicer.app.layoutManager().layoutLogic().GetLayoutNode()]
            nodes += [view.mrmlSliceNode() for view in slice_views()] + [mark.lesion.display for mark in marks]
            for node in set(filter(None, nodes)):
                self.addObserver(node, vtk.vtkCommand.ModifiedEvent, self._moved, priority=-1)
        for view in slice_views():
            self._draw(view)
            if earlier:
                view.scheduleRender()

    def _moved(self, node: Any, _: str) -> None:
        if not node.IsA("vtkMRMLSliceNode"):
            self.show(self._marks, self.feature_map)
        elif widget := slicer.app.layoutManager().sliceWidget(node.GetLayoutName()):
            self._draw(widget.sliceView())

    def _draw(self, view: Any) -> None:
        node, renderer = view.mrmlSliceNode(), view.renderWindow().GetRenderers().GetFirstRenderer()
        spare = self.actors.pop(node.GetLayoutName(), [])
        in_sight = [
            (mark, box) for mark in self._marks if mark.lesion.is_visible(node) and (box := mark.lesion.view_box(node))
        ]
        has_changed = bool(spare or in_sight or self.feature_map)
        if self.feature_map:
            self.feature_map.draw(node, renderer)
        taken = [box for _, box in in_sight]
        for mark, box in in_sight:
            # Reusing actors keeps their rendered text while the user scrolls.
            actors = spare.pop(0) if spare else _Actors(renderer)
            taken.append(actors.draw(mark, node, box, taken))
            self.actors.setdefault(node.GetLayoutName(), []).append(actors)
        for actors in spare:
            actors.remove()
        # Last, because a render that is overdue happens at once.
        if has_changed:
            view.scheduleRender()


def _place(box: Rectangle, size: Array, view_size: Array, taken: list[Rectangle]) -> Array:
    """The side or corner of the lesion where the label, kept in view, covers least of the lesions and other labels."""
    low, high = box
    (right, above), (left, below) = high + _GAP_PIXELS, low - size - _GAP_PIXELS
    x, y = (low + high - size) / 2
    sides = [
        (right, y),
        (left, y),
        (x, above),
        (x, below),
        (right, above),
        (left, above),
        (right, below),
        (left, below),
    ]
    positions = np.clip(sides, 0, np.maximum(view_size - size, 0))
    covered = sum(
        (np.minimum(positions + size, stop) - np.maximum(positions, start)).clip(0).prod(axis=1)
        for start, stop in taken
    )
    return np.asarray(positions[np.argmin(covered)])
