"""One slice view of the reading window."""

from typing import Any

import numpy as np
import qt
import slicer
import vtk

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistLib.study.hanging import View
from RadiomicsAssistSlicer.reading.volumes import CaseVolumes
from RadiomicsAssistSlicer.scene.conversions import RAS_TO_LPS

# Linked views and slice jumps stay within a group, so Slicer's own views are left alone.
_VIEW_GROUP = 7341
_OVERLAY_OPACITY = 0.5


class Viewport:
    def __init__(self, number: int, volumes: CaseVolumes, owner: Any) -> None:
        """`owner` is a node. Slicer's layout manager makes no widget for a view that has one."""
        self._volumes, self.view = volumes, View(0)
        # Only the scene gives it the orientations' presets.
        self.node = slicer.mrmlScene.CreateNodeByClass("vtkMRMLSliceNode")
        self.node.UnRegister(None)
        self.node.SetLayoutName(f"Reading{number}")
        self.node.SetName(f"Reading{number}")
        self.node.SetAndObserveParentLayoutNodeID(owner.GetID())
        self.node.SetViewGroup(_VIEW_GROUP)
        self.node = slicer.mrmlScene.AddNode(self.node)
        self.node.SetUseLabelOutline(True)
        self.widget = slicer.qMRMLSliceWidget()
        self.widget.setMRMLScene(slicer.mrmlScene)
        self.widget.setMRMLSliceNode(self.node)
        self.widget.sliceController().hide()
        self.widget.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Ignored)
        self.logic = self.widget.sliceLogic()
        slicer.app.applicationLogic().GetSliceLogics().AddItem(self.logic)
        self._layers = self.logic.GetSliceCompositeNode()
        self._layers.SetForegroundOpacity(_OVERLAY_OPACITY)
        self._layers.SetHotLinkedControl(True)
        self._corners = self.widget.sliceView().cornerAnnotation()
        self._corners.SetMaximumFontSize(15)
        self._corners.GetTextProperty().SetColor(*colors.MUTED)

    def clear(self) -> None:
        self._set_layers(None, None, None, is_linked=False)

    def show(self, *, with_outline: bool, is_linked: bool) -> None:
        view, volumes = self.view, self._volumes
        overlay = None if view.overlay is None else volumes.image_node(view.overlay, as_overlay=True)
        roi = volumes.roi_node(view.image) if with_outline else None
        self._set_layers(volumes.image_node(view.image), overlay, roi, is_linked=is_linked)

    def fit(self, plane: str) -> None:
        """The whole image, in its own plane that is nearest to this one, and through the lesion if that is shown."""
        image, volume = self._volumes.images[self.view.image], self._volumes.image_node(self.view.image)
        self.node.SetOrientation(plane)
        self.node.RotateToVolumePlane(volume)
        self.logic.FitSliceToVolume(volume, *self.node.GetDimensions()[:2])
        self.go_to_centre()
        self.node.SetRulerType(self.node.RulerTypeThin if image.length_unit == "mm" else self.node.RulerTypeNone)
        names = [
            self._volumes.images[place].name for place in (self.view.overlay, self.view.image) if place is not None
        ]
        self._corners.SetText(vtk.vtkCornerAnnotation.UpperLeft, " on ".join(names))
        # A picture's file does not say which side is which.
        axes = slicer.util.arrayFromVTKMatrix(self.node.GetSliceToRAS())[:3]
        sides = {vtk.vtkCornerAnnotation.LeftEdge: -axes[:, 0], vtk.vtkCornerAnnotation.UpperEdge: axes[:, 1]}
        for edge, direction in sides.items():
            self._corners.SetText(edge, _side(direction) if image.grid.dimensions == 3 else "")

    def go_to_centre(self) -> None:
        self.node.JumpSliceByOffsetting(*RAS_TO_LPS[:3, :3] @ self._volumes.centre(self.view.image))

    def scroll(self, slices: int) -> None:
        bounds = [0.0] * 6
        self.logic.GetLowestVolumeSliceBounds(bounds)
        offset = self.logic.GetSliceOffset() + slices * self.logic.GetLowestVolumeSliceSpacing()[2]
        if bounds[4] < offset < bounds[5]:
            self.logic.StartSliceOffsetInteraction()
            self.logic.SetSliceOffset(offset)
            self.logic.EndSliceOffsetInteraction()

    def zoom(self, factor: float, around: Array) -> None:
        """`around` is a pixel of the view, which stays where it is."""
        width, height, depth = self.node.GetFieldOfView()
        off_centre = (around / self.node.GetDimensions()[:2] - 0.5) * [width, height]
        origin = np.add(self.node.GetXYZOrigin(), [*off_centre * (1 - 1 / factor), 0])
        self.logic.StartSliceNodeInteraction(self.node.FieldOfViewFlag | self.node.XYZOriginFlag)
        self.node.SetXYZOrigin(*origin)
        self.node.SetFieldOfView(width / factor, height / factor, depth)
        self.logic.EndSliceNodeInteraction()

    def ras_at(self, pixel: Array) -> Array:
        return np.array(self.node.GetXYToRAS().MultiplyPoint([*pixel, 0, 1])[:3])

    def close(self) -> None:
        slicer.app.applicationLogic().GetSliceLogics().RemoveItem(self.logic)
        self.widget.setMRMLScene(None)
        self.widget.deleteLater()
        for node in (self._layers, self.node):
            slicer.mrmlScene.RemoveNode(node)

    def _set_layers(self, image: Any, overlay: Any, roi: Any, *, is_linked: bool) -> None:
        # All at once, for each change would cut the volumes anew.
        with slicer.util.NodeModify(self._layers):
            self._layers.SetLinkedControl(is_linked)
            self._layers.SetBackgroundVolumeID(image and image.GetID())
            self._layers.SetForegroundVolumeID(overlay and overlay.GetID())
            self._layers.SetLabelVolumeID(roi and roi.GetID())


def _side(direction: Array) -> str:
    axis = int(np.abs(direction).argmax())
    return ("RAS" if direction[axis] > 0 else "LPI")[axis]
