"""The embedded Segment Editor, reduced to what outlining a lesion takes."""

from collections.abc import Callable
from typing import Any

import slicer
import vtk
from slicer.i18n import tr as _
from slicer.util import VTKObservationMixin

from RadiomicsAssistSlicer.scene.nodes import drawn_on, unused_name
from RadiomicsAssistSlicer.selection import SegmentKey

_EFFECTS = ["Paint", "Draw", "Erase", "Level tracing", "Threshold", "Scissors", "Islands", "Smoothing", "Margin"]
# Makes the union of several segments.
_EFFECTS.append("Logical operators")


class Editor(VTKObservationMixin):
    def __init__(self, widget: Any, on_segment_chosen: Callable[[], None]) -> None:
        super().__init__()
        self.widget = widget
        widget.setEffectNameOrder(_EFFECTS)
        self._on_segment_chosen = on_segment_chosen
        self._chosen: SegmentKey | None = None

    @property
    def chosen(self) -> SegmentKey | None:
        if not self.widget.mrmlSegmentEditorNode():
            return None
        node, segment_id = self.widget.segmentationNode(), self.widget.currentSegmentID()
        return SegmentKey(node.GetID(), segment_id) if node and segment_id else None

    def attach(self, segmentation: Any, image: Any) -> None:
        if not self.widget.mrmlSegmentEditorNode():
            self.widget.setMRMLSegmentEditorNode(_editor_node())
            self.widget.installKeyboardShortcuts()
            # The widget's own signal covers clicks in its list, but not a segment chosen by code.
            self.addObserver(self.widget.mrmlSegmentEditorNode(), vtk.vtkCommand.ModifiedEvent, self._modified)
        # The editor refuses a source volume while it has no segmentation.
        self.widget.setSegmentationNode(segmentation)
        if segmentation:
            self.widget.setSourceVolumeNode(image)

    def detach(self) -> None:
        if self.widget.mrmlSegmentEditorNode():
            self.removeObservers()
            self.widget.setActiveEffect(None)
            self.widget.uninstallKeyboardShortcuts()
            self.widget.removeViewObservations()
            self.widget.setMRMLSegmentEditorNode(None)

    def begin_lesion(self) -> None:
        segmentation = self.widget.segmentationNode().GetSegmentation()
        name = unused_name(segmentation, _("Lesion"), always_numbered=True)
        self.widget.setCurrentSegmentID(segmentation.AddEmptySegment("", name))
        self.widget.setActiveEffectByName("Paint")

    def _modified(self, *_event: Any) -> None:
        if self.chosen != self._chosen:
            self._chosen = self.chosen
            self._on_segment_chosen()


def outlines_for(image: Any) -> Any:
    """The segmentation made for this image; else the scene's only one, unless it was made for another."""
    nodes = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
    own = [node for node in nodes if drawn_on(node) == image or (len(nodes) == 1 and not drawn_on(node))]
    return own[0] if own else None


def _editor_node() -> Any:
    node = slicer.mrmlScene.GetSingletonNode("RadiomicsAssist", "vtkMRMLSegmentEditorNode")
    if not node:
        node = slicer.vtkMRMLSegmentEditorNode()
        node.SetSingletonTag("RadiomicsAssist")
        node = slicer.mrmlScene.AddNode(node)
    if not node.GetSegmentationNode():
        # Painting one lesion must not eat into another.
        node.SetOverwriteMode(node.OverwriteNone)
    return node
