"""A label beside each analysed lesion, in every slice view that cuts through it.

The labels are text actors of our own, since Slicer wipes its corner annotations whenever a slice moves.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
import vtk
from slicer.util import VTKObservationMixin

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistSlicer.analyses import SegmentKey
from RadiomicsAssistSlicer.scene.voxels import ras_corners, segment_voxels
from RadiomicsAssistSlicer.viewer.outline_colors import display_node_of

_GAP_PIXELS = 10


@dataclass(frozen=True)
class Label:
    key: SegmentKey
    text: str
    color: colors.Color
    corners: Array  # Of the lesion's box, in world coordinates.


def world_corners(key: SegmentKey) -> Array:
    """The corners of the segment's box as the views show it; none if it is empty."""
    roi, to_world = segment_voxels(key), vtk.vtkGeneralTransform()
    parent = slicer.mrmlScene.GetNodeByID(key.segmentation_id).GetParentTransformNode()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(parent, None, to_world)
    return np.array([to_world.TransformPoint(corner) for corner in ras_corners(roi) if roi.voxels.size]).reshape(-1, 3)


def view_box(slice_node: Any, corners: Array) -> tuple[Array, Array] | None:
    """The lowest and highest pixel of a box in a view, if the slice cuts through it within sight."""
    if not len(corners):
        return None
    to_view = np.linalg.inv(slicer.util.arrayFromVTKMatrix(slice_node.GetXYToRAS()))
    in_view = corners @ to_view[:3, :3].T + to_view[:3, 3]
    low, high = in_view.min(axis=0), in_view.max(axis=0)
    return (low[:2], high[:2]) if (high >= 0).all() and (low <= [*slice_node.GetDimensions()[:2], 0]).all() else None


def slice_views() -> list[Any]:
    manager = slicer.app.layoutManager()
    return [manager.sliceWidget(name).sliceView() for name in manager.sliceViewNames()]


class LesionLabels(VTKObservationMixin):
    def __init__(self) -> None:
        super().__init__()
        self._labels: list[Label] = []
        self.actors: dict[str, list[Any]] = {}  # By the view's name.

    def show(self, labels: list[Label]) -> None:
        self._labels = labels
        self.removeObservers()
        if labels:
            nodes = [slicer.app.layoutManager().layoutLogic().GetLayoutNode()]
            nodes += [view.mrmlSliceNode() for view in slice_views()] + [display_node_of(label.key) for label in labels]
            for node in set(filter(None, nodes)):
                self.addObserver(node, vtk.vtkCommand.ModifiedEvent, self._moved, priority=-1)
        for view in slice_views():
            self._draw(view)

    def _moved(self, node: Any, _: str) -> None:
        if node.IsA("vtkMRMLSliceNode"):
            if widget := slicer.app.layoutManager().sliceWidget(node.GetLayoutName()):
                self._draw(widget.sliceView())
        else:
            self.show(self._labels)

    def _draw(self, view: Any) -> None:
        node, renderer = view.mrmlSliceNode(), view.renderWindow().GetRenderers().GetFirstRenderer()
        spare = self.actors.pop(node.GetLayoutName(), [])
        changed, drawn = bool(spare), []
        taken: list[tuple[Array, Array]] = []
        for label in self._labels:
            display = display_node_of(label.key)
            is_visible = (
                display and display.GetVisibility(node.GetID()) and display.GetSegmentVisibility(label.key.segment_id)
            )
            if is_visible and (box := view_box(node, label.corners)):
                # Reusing an actor keeps its rendered text while the user scrolls.
                actor = spare.pop(0) if spare else _new_actor(renderer)
                actor.SetInput(label.text)
                actor.GetTextProperty().SetFrameColor(label.color)
                size = [0.0, 0.0]
                actor.GetSize(renderer, size)
                position = _place(*box, np.array(size), np.array(node.GetDimensions()[:2]), taken)
                actor.SetPosition(*position.round())
                taken.append((position, position + size))
                drawn.append(actor)
        for actor in spare:
            renderer.RemoveViewProp(actor)
        if drawn:
            self.actors[node.GetLayoutName()] = drawn
        if changed or drawn:
            view.scheduleRender()


def _new_actor(renderer: Any) -> Any:
    actor = vtk.vtkTextActor()
    style = actor.GetTextProperty()
    style.SetFontSize(14)
    style.SetLineSpacing(1.2)
    style.SetColor(colors.TEXT)
    style.SetBackgroundColor(colors.BACKGROUND)
    style.SetBackgroundOpacity(0.85)
    style.SetFrame(True)
    style.SetFrameWidth(2)
    renderer.AddViewProp(actor)
    return actor


def _place(low: Array, high: Array, size: Array, view_size: Array, taken: list[tuple[Array, Array]]) -> Array:
    """The first side of the lesion where the label fits and covers no other; else the first, pushed into view."""
    centred, after, before = (low + high - size) / 2, high + _GAP_PIXELS, low - size - _GAP_PIXELS
    sides = np.array([(after[0], centred[1]), (before[0], centred[1]), (centred[0], after[1]), (centred[0], before[1])])
    positions = sides.clip(0, np.maximum(view_size - size, 0))
    for position in positions:
        if not any(
            (position < stop).all() and (position + size > start).all() for start, stop in [(low, high), *taken]
        ):
            return np.asarray(position)
    return np.asarray(positions[0])
