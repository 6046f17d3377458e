"""Calls back whenever an image or a segmentation may have changed."""

from collections.abc import Callable, Iterable
from typing import Any

import slicer
import vtk

_ANY_NODE = (vtk.vtkCommand.ModifiedEvent, slicer.vtkMRMLTransformableNode.TransformModifiedEvent)
_IMAGE = (slicer.vtkMRMLVolumeNode.ImageDataModifiedEvent,)
_SEGMENTATION = (
    slicer.vtkSegmentation.SourceRepresentationModified,
    slicer.vtkSegmentation.RepresentationModified,
    slicer.vtkSegmentation.SegmentAdded,
    slicer.vtkSegmentation.SegmentRemoved,
    slicer.vtkSegmentation.SegmentModified,
    slicer.vtkMRMLSegmentationNode.SegmentationChangedEvent,
)


class NodeWatcher:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._tags: dict[Any, list[int]] = {}

    def watch(self, node_ids: Iterable[str | None]) -> None:
        """Exactly these nodes from now on."""
        nodes = {slicer.mrmlScene.GetNodeByID(node_id) for node_id in node_ids if node_id} - {None}
        for node in self._tags.keys() - nodes:
            for tag in self._tags.pop(node):
                node.RemoveObserver(tag)
        for node in nodes - self._tags.keys():
            events = _ANY_NODE + (_SEGMENTATION if node.IsA("vtkMRMLSegmentationNode") else _IMAGE)
            self._tags[node] = [node.AddObserver(event, lambda *_: self._on_change()) for event in events]
