"""Where a segment is in the views."""

from functools import cached_property
from typing import Any

import numpy as np
import slicer
import vtk

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistSlicer.scene.conversions import ijk_to_ras, ras_points, resample_roi, to_vtk
from RadiomicsAssistSlicer.scene.voxels import segment_voxels
from RadiomicsAssistSlicer.selection import SegmentKey


class Lesion:
    """A snapshot of the segment's voxels and transform."""

    def __init__(self, key: SegmentKey) -> None:
        node = slicer.mrmlScene.GetNodeByID(key.segmentation_id)
        self._segment_id, self.display = key.segment_id, node.GetDisplayNode()
        self._roi, self._to_world = segment_voxels(key), vtk.vtkGeneralTransform()
        slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(node.GetParentTransformNode(), None, self._to_world)
        corners: Any = ras_points(self._roi.grid, self._roi.box.corners()) if self._roi.voxels.size else []
        self.corners: Array = np.array([self._to_world.TransformPoint(corner) for corner in corners]).reshape(-1, 3)

    def is_visible(self, slice_node: Any) -> bool:
        display = self.display
        return bool(
            display and display.GetVisibility(slice_node.GetID()) and display.GetSegmentVisibility(self._segment_id)
        )

    def view_box(self, slice_node: Any) -> tuple[Array, Array] | None:
        """The lowest and highest pixel of its box in a view, if the slice cuts through it within sight."""
        if not len(self.corners):
            return None
        to_view = np.linalg.inv(slicer.util.arrayFromVTKMatrix(slice_node.GetXYToRAS()))
        in_view = self.corners @ to_view[:3, :3].T + to_view[:3, 3]
        low, high = in_view.min(axis=0), in_view.max(axis=0)
        is_in_sight = (high >= 0).all() and (low <= [*slice_node.GetDimensions()[:2], 0]).all()
        return (low[:2], high[:2]) if is_in_sight else None

    def outline(self, slice_node: Any, low: Array, high: Array) -> Any:
        """Its border in the slice, as lines in the view's pixels."""
        # A warp can bulge beyond the box of the warped corners.
        margin = 2 + (high - low) / 4
        first, last = np.maximum(low - margin, -1), np.minimum(high + margin, slice_node.GetDimensions()[:2])
        to_ras, corners = ijk_to_ras(self._roi.grid), (np.append(first, 0), np.append(last, 0))
        contour = vtk.vtkFlyingEdges2D()
        contour.SetInputData(resample_roi(self._data, to_ras, self._to_world, slice_node.GetXYToRAS(), *corners))
        contour.SetValue(0, 0.5)
        contour.ComputeScalarsOff()
        contour.Update()
        return contour.GetOutput()

    @cached_property
    def _data(self) -> Any:
        return to_vtk(self._roi.voxels)
